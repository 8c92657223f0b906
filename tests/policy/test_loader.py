"""The loader and the policy node alone, set up as for a real robot."""

import subprocess
import sys
import time
from contextlib import ExitStack

from std_srvs.srv import Trigger
from support.policies import policy_file

from rlco_msgs.msg import PolicyStatus
from rlco_policy.nodes.calls import call
from rlco_policy.nodes.qos import LATCHED
from rlco_policy.nodes.runner import tool_node


def test_on_a_real_robot_a_published_policy_waits_for_the_button(tmp_path):
    first, seen = policy_file(tmp_path / "first.onnx"), [PolicyStatus()]
    with ExitStack() as cleanup:
        for name in ("control", "loader"):
            arguments = ["--ros-args", "-p", f"policy:={first}", "-p", f"watch:={tmp_path}"]
            process = cleanup.enter_context(
                subprocess.Popen([sys.executable, "-m", f"rlco_policy.nodes.{name}", *arguments])
            )
            cleanup.callback(process.kill)
        node, executor = cleanup.enter_context(tool_node("test"))
        node.create_subscription(PolicyStatus, "/rlco/policy_status", lambda status: seen.append(status), LATCHED)
        button = node.create_client(Trigger, "/rlco/next_policy")

        def wait_for(condition):
            deadline = time.monotonic() + 30
            while not condition(seen[-1]):
                assert time.monotonic() < deadline, seen[-1]
                executor.spin_once(timeout_sec=0.05)

        wait_for(lambda status: status.name == "first.onnx" and button.service_is_ready())
        policy_file(tmp_path / "second.onnx", kp=[25] * 12)
        wait_for(lambda status: status.waiting == "second.onnx")
        assert {status.name for status in seen} == {"", "first.onnx"}

        policy_file(tmp_path / "broken.onnx", format=9)
        wait_for(lambda status: "refused broken.onnx" in status.event and status.waiting == "second.onnx")
        (tmp_path / "second.onnx").unlink()  # what was vetted is what runs
        assert call(button, Trigger.Request(), executor, 30).message == "swapped to second.onnx"
        wait_for(lambda status: (status.name, status.waiting) == ("second.onnx", ""))
