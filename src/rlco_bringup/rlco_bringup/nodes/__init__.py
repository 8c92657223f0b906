"""ROS 2 nodes, each runnable with `python -m`."""
