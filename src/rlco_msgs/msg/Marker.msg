# A moment that the operator wants to find again in the recording.
builtin_interfaces/Time stamp
string source
string text
