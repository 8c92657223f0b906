"""All that stands between a joint target and the motors, free of ROS. Time is an argument. See docs/safety.md."""
