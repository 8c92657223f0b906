import os

from rlco_bringup import network

# Whatever a test starts stays on loopback, off the robot's domain and off that of a `make walk` beside it.
network.apply(network.simulation_variables(os.environ | {"ROS_DOMAIN_ID": str(1 + os.getpid() % 40)}))
