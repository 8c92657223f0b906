<?xml version="1.0"?>
<package format="3">
  <name>rlco_training</name>
  <version>0.1.0</version>
  <description>Trains, scores and imports walking policies for the Go2</description>
  <maintainer email="maintainers@example.com">RLCO maintainers</maintainer>
  <license>Apache-2.0</license>
  <exec_depend>python3-numpy</exec_depend>
  <exec_depend>python3-tqdm</exec_depend>
  <exec_depend>rlco_policy</exec_depend>
  <exec_depend>rlco_sim</exec_depend>
  <export><build_type>ament_python</build_type></export>
</package>
