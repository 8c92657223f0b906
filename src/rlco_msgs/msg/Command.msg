# The velocity that teleop chose. The policy node limits it, and takes it as zero once it is 0.5 s old.
builtin_interfaces/Time stamp
string source  # remote, gamepad, keyboard, browser, cmd_vel or none
float32 age    # s since that source was last heard
float32 vx     # m/s forward
float32 vy     # m/s left
float32 wz     # rad/s anticlockwise
