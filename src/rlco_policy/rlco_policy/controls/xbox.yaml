# An Xbox pad, as joy_node reports it. To map another pad, copy this file and read `ros2 topic echo /joy`.
sticks: {forward: 1, left: 0, turn: 3}  # axes that are positive up and to the left
inverted: []  # any of forward, left and turn whose axis runs the other way
dead_zone: 0.1
buttons:
  A: 0
  B: 1
  Y: 3
  RB: 5
  Back: 6
  Start: 7
  LT: {axis: 2, towards: -1}
  Left: {axis: 6, towards: 1}
  Right: {axis: 6, towards: -1}
  Down: {axis: 7, towards: -1}
hold_to_drive: RB
actions:
  damp: [LT, B]
  stand: [LT, A]
  walk: [Start]
  lie_down: [LT, Down]
  next_policy: [LT, Right]
  rollback: [LT, Left]
  marker: [Y]
  hand_back: [Back]
