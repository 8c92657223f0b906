"""A process must end even if DDS is telling it of another node at that moment, as it does whenever a stack stops."""

import ctypes
import os
import subprocess
import sys
import threading
import time

import pytest
import rclpy
from rclpy.node import Node
from support.stack import free_domain, visiting_node

from rlco_policy.nodes import fast_dds
from rlco_policy.nodes.runner import Guardian, run, steady_timer, tool_node

discovering = threading.Event()


@ctypes.CFUNCTYPE(None)
def dawdle():
    if not discovering.is_set():
        discovering.set()
        time.sleep(1)


# In memory a C++ listener is a pointer to a table of methods for each of its three bases.
METHODS = (type(dawdle) * 64)(*[dawdle] * 64)
SLOW_LISTENER = (ctypes.c_void_p * 3)(*[ctypes.addressof(METHODS)] * 3)


def listen_slowly(node: Node):
    print("listening" if fast_dds.set_listener(node.context, ctypes.addressof(SLOW_LISTENER)) else "", flush=True)


class Leaver(Guardian):
    def __init__(self):
        super().__init__("leaver")
        self._begin = steady_timer(self, 0.01, self._listen)

    def _listen(self):
        self._begin.cancel()
        listen_slowly(self)
        self.finished = discovering.wait()


def leave_as_a_node():
    return run(Leaver)


def leave_as_a_command():
    with tool_node("leaver") as (node, _):
        listen_slowly(node)
        discovering.wait()


@pytest.mark.skipif(
    rclpy.get_rmw_implementation_identifier() != "rmw_fastrtps_cpp" or os.environ.get("ROS_DISTRO") == "humble",
    reason="the fault is in Fast DDS 2.14",
)
@pytest.mark.parametrize("leave", [leave_as_a_node, leave_as_a_command])
def test_a_process_ends_while_it_is_discovering_another(leave):
    domain = free_domain()
    environment = os.environ | {"ROS_DOMAIN_ID": domain, "PYTHONPATH": os.pathsep.join(sys.path)}
    command = [sys.executable, __file__, leave.__name__]
    with subprocess.Popen(command, env=environment, stdout=subprocess.PIPE, text=True) as process:
        try:
            assert process.stdout.readline() == "listening\n"
            with visiting_node(domain):
                assert process.wait(20) == 0
        finally:
            process.kill()


if __name__ == "__main__":
    sys.exit(globals()[sys.argv[1]]())
