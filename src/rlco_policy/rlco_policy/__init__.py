"""The robot side: a ROS-free core, and thin nodes over it in `nodes`."""
