import os
import signal

from rlco_bringup import network

# Whatever a test starts stays on loopback, off the robot's domain and off that of a `make walk` beside it.
network.apply(network.simulation_variables(os.environ | {"ROS_DOMAIN_ID": str(1 + os.getpid() % 40)}))

# A shell's background jobs ignore Ctrl-C, and the processes that tests interrupt would inherit that.
signal.signal(signal.SIGINT, signal.default_int_handler)
