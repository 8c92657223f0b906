# A policy file that runs, announced for the recorder.
builtin_interfaces/Time stamp
string id  # as in JointTarget.policy_id
string name
uint8[] data
