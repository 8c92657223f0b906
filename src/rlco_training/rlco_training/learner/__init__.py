"""RLCO: the networks, the losses and the update."""
