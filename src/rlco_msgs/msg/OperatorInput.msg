# From a keyboard or a browser. Repeat it at 10 Hz or more while driving: after 0.5 s of silence it counts as zero.
builtin_interfaces/Time stamp
string source  # keyboard or browser
float32 vx     # m/s forward
float32 vy     # m/s left
float32 wz     # rad/s anticlockwise
string action  # empty, or one press of: stop, stand, walk, lie_down, damp, next_policy, rollback, marker, hand_back
