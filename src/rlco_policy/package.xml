<?xml version="1.0"?>
<package format="3">
  <name>rlco_policy</name>
  <version>0.1.0</version>
  <description>Runs a walking policy on a Unitree Go2: estimator, policy, teleop, bridge and watchdog</description>
  <maintainer email="maintainers@example.com">RLCO maintainers</maintainer>
  <license>Apache-2.0</license>
  <exec_depend>diagnostic_msgs</exec_depend>
  <exec_depend>geometry_msgs</exec_depend>
  <exec_depend>nav_msgs</exec_depend>
  <exec_depend>python3-numpy</exec_depend>
  <exec_depend>python3-transforms3d</exec_depend>
  <exec_depend>rcl_interfaces</exec_depend>
  <exec_depend>rclpy</exec_depend>
  <exec_depend>rlco_msgs</exec_depend>
  <exec_depend>sensor_msgs</exec_depend>
  <exec_depend>std_msgs</exec_depend>
  <exec_depend>std_srvs</exec_depend>
  <exec_depend>tf2_msgs</exec_depend>
  <exec_depend>unitree_api</exec_depend>
  <exec_depend>unitree_go</exec_depend>
  <export><build_type>ament_python</build_type></export>
</package>
