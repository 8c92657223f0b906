# The bridge's view of the whole stack, sent on every change and several times a second.
builtin_interfaces/Time stamp
string mode                 # passive, standing_up, stand, walk, lying_down or damp
string reason               # why it is in that mode
bool simulated
bool listen_only
bool in_control             # the built-in controller is released, and /lowcmd is ours
uint32 walk_id              # changes at each entry to walk, whereupon the policy starts a fresh history
bool stopping               # in walk: the policy is to slow to rest, whatever the command
string fault                # the guard that latched damping, or empty
string[] warnings
string refusal              # why the latest mode request was refused, or empty
string command_source       # Command.source
float32 command_age         # s since that source was last heard
string policy_name
string policy_id
string recorder             # empty when not recording; else "recording", or what is wrong
float32 battery             # %
float32 motor_temperature   # of the hottest, in degrees C
float32 worst_state_age     # s: the longest wait for a /lowstate while in control
float32 worst_command_gap   # s: the longest pause in /lowcmd while in control
