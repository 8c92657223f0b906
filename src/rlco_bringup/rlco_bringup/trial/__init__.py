"""Recorded trials: writing, repairing, replaying and reporting on rosbag2 folders. Needs no ROS."""
