"""ROS 2 nodes: thin shells over the pure objects of `rlco_policy`. Each runs as `python -m`."""
