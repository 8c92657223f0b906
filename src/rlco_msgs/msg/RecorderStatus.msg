# The recorder's heartbeat.
builtin_interfaces/Time stamp
string path     # of the trial's folder
string problem  # empty while all is well
uint64 written  # messages
uint64 dropped  # messages
