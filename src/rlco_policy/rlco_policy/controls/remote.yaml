# Unitree's remote. The axes are forward, left and turn; the buttons are the bits of its key word.
sticks: {forward: 0, left: 1, turn: 2}
dead_zone: 0.1
buttons: {Start: 2, Select: 3, L2: 5, A: 8, B: 9, X: 10, Y: 11, Right: 13, Down: 14, Left: 15}
actions:
  damp: [L2, B]
  stand: [L2, A]
  walk: [Start]
  lie_down: [L2, Down]
  next_policy: [L2, Right]
  rollback: [L2, Left]
  marker: [Y]
  hand_back: [Select]
