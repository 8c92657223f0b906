# One checked /lowstate in every 20 ms. Fixed in size: rlco_policy.messages reads and writes its bytes.
builtin_interfaces/Time stamp
uint32 tick                  # of the /lowstate, in ms
uint32 sequence              # counts these messages, so a gap is a lost one
float32[3] angular_velocity  # body frame, rad/s
float32[3] gravity           # unit vector in the body frame; 0, 0, -1 upright
float32[12] joint_position   # rad, motor order
float32[12] joint_speed      # rad/s
uint32 bit_flag              # Unitree's health flags
uint8[40] wireless_remote    # Unitree's remote, as in /lowstate
