# The policy node's state, sent on every change and twice a second.
builtin_interfaces/Time stamp
string name         # of the policy in use
string id
string phase        # steady, or how far a swap has come: shadow, blend, probation
string waiting      # a published policy that waits for the operator's button, or empty
string event        # the latest swap, rollback or refusal, in words
uint32 event_count  # changes with each event
uint32 lost_steps   # frames that got no target while walking
