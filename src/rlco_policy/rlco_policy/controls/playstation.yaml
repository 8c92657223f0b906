# A DualShock 4 or DualSense, as joy_node reports it.
sticks: {forward: 1, left: 0, turn: 3}
dead_zone: 0.1
buttons:
  Cross: 0
  Circle: 1
  Triangle: 2
  R1: 5
  L2: 6
  Share: 8
  Options: 9
  Left: {axis: 6, towards: 1}
  Right: {axis: 6, towards: -1}
  Down: {axis: 7, towards: -1}
hold_to_drive: R1
actions:
  damp: [L2, Circle]
  stand: [L2, Cross]
  walk: [Options]
  lie_down: [L2, Down]
  next_policy: [L2, Right]
  rollback: [L2, Left]
  marker: [Triangle]
  hand_back: [Share]
