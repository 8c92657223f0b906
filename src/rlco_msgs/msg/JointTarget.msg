# One control step, with all that a replay needs. Fixed in size: rlco_policy.messages reads and writes its bytes.
builtin_interfaces/Time stamp
uint32 tick                  # of the /lowstate that this answers
uint32 walk_id               # the Status.walk_id that this serves
uint32 step                  # since walking began. At 0 the frame fills the history. The policy's clock is step / 50
float32[12] position         # rad, motor order: blend * policy + (1 - blend) * outgoing policy
float32[12] kp               # N m/rad
float32[12] kd               # N m s/rad
float32[45] frame            # what this step added to the history; it holds the limited velocity command
float32[3] base_velocity     # the policy's estimate in the body frame, m/s; NaN if it makes none
float32[4] foot_contact      # the policy's estimate; NaN if it makes none
float32 blend                # 1 except during a swap
float32 compute_time         # s that this step took
uint8[12] policy_id          # ASCII: the first 12 hex digits of the file's SHA-256
uint8[12] outgoing_id        # of the policy that is blending out; zeros when blend is 1
