"""The simulated Go2, free of ROS."""
