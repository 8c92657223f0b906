<?xml version="1.0"?>
<package format="3">
  <name>rlco_sim</name>
  <version>0.1.0</version>
  <description>The Go2's model, terrain and simulators</description>
  <maintainer email="maintainers@example.com">RLCO maintainers</maintainer>
  <license>Apache-2.0</license>
  <exec_depend>python3-jinja2</exec_depend>
  <exec_depend>python3-matplotlib</exec_depend>
  <exec_depend>python3-numpy</exec_depend>
  <exec_depend>python3-transforms3d</exec_depend>
  <exec_depend>rlco_policy</exec_depend>
  <export><build_type>ament_python</build_type></export>
</package>
