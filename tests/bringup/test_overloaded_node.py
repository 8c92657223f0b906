"""On a slow machine a node's work can outlast its timer's period, and then its executor is never idle."""

import os
import signal
import subprocess
import sys
import time

from support.stack import free_domain

from rlco_policy.nodes.runner import Guardian, run, steady_timer


class Overloaded(Guardian):
    def __init__(self):
        super().__init__("overloaded")
        steady_timer(self, 0.002, self._work)

    def _work(self):
        print("working", flush=True)
        time.sleep(0.01)

    def shut_down(self, urgent):
        self.finish()


def test_a_node_that_is_never_idle_still_heeds_a_signal():
    environment = os.environ | {"ROS_DOMAIN_ID": free_domain(), "PYTHONPATH": os.pathsep.join(sys.path)}
    with subprocess.Popen([sys.executable, __file__], env=environment, stdout=subprocess.PIPE, text=True) as process:
        try:
            assert process.stdout.readline() == "working\n"
            process.send_signal(signal.SIGTERM)
            assert process.wait(20) == 0
        finally:
            process.kill()


if __name__ == "__main__":
    sys.exit(run(Overloaded))
