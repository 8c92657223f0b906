<?xml version="1.0"?>
<package format="3">
  <name>rlco_bringup</name>
  <version>0.1.0</version>
  <description>What an operator runs: the launch file, the rlco command, the simulated Go2 and trial tools</description>
  <maintainer email="maintainers@example.com">RLCO maintainers</maintainer>
  <license>Apache-2.0</license>
  <exec_depend>ament_index_python</exec_depend>
  <exec_depend>geometry_msgs</exec_depend>
  <exec_depend>joy</exec_depend>
  <exec_depend>launch</exec_depend>
  <exec_depend>launch_ros</exec_depend>
  <exec_depend>nav_msgs</exec_depend>
  <exec_depend>python3-numpy</exec_depend>
  <exec_depend>python3-psutil</exec_depend>
  <exec_depend>rcl_interfaces</exec_depend>
  <exec_depend>rclpy</exec_depend>
  <exec_depend>rlco_msgs</exec_depend>
  <exec_depend>rlco_policy</exec_depend>
  <exec_depend>rlco_sim</exec_depend>
  <exec_depend>rmw_cyclonedds_cpp</exec_depend>
  <exec_depend>robot_state_publisher</exec_depend>
  <exec_depend>ros2launch</exec_depend>
  <exec_depend>rviz2</exec_depend>
  <exec_depend>std_srvs</exec_depend>
  <exec_depend>unitree_api</exec_depend>
  <exec_depend>unitree_go</exec_depend>
  <export><build_type>ament_python</build_type></export>
</package>
