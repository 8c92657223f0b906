import os
import signal
import time
from pathlib import Path

import onnx
from support.bags import MARKER, messages, refusal, trial_json
from support.stack import Stack

from rlco_bringup.resources import DEFAULT_POLICY
from rlco_msgs.msg import Marker

# The recorder promises 0.2 s. Unflushed, it would hold back over a second.
LOSS_ON_A_BUSY_MACHINE = 0.6


def test_a_trial_with_a_swap_and_a_fault_outlives_its_recorder(tmp_path, capsys):
    twin = onnx.load(DEFAULT_POLICY)
    twin.doc_string = "the same network in another file"
    onnx.save(twin, second := tmp_path / "second.onnx")

    with Stack("--record", tmp_path / "my trials") as stack:
        stack.wait_for(lambda: stack.status.recorder == "recording")
        stack.start_walking()
        stack.drive(0.5)
        for path in (second, DEFAULT_POLICY):
            assert stack.rlco("swap", path, "--sim").returncode == 0
        stack.wait_for(lambda: stack.node.count_subscribers("/rlco/marker"))
        stack.publish("/rlco/marker", Marker(source="test", text=MARKER))
        time.sleep(1)
        stack.inject(motor_fault=True)
        fault = stack.wait_for_mode("damp").fault
        time.sleep(LOSS_ON_A_BUSY_MACHINE + 0.2)
        os.kill(stack.pid("recorder"), signal.SIGKILL)
        killed_at = time.time()

        stack.inject(motor_fault=False)
        stack.set_down_level()
        stack.wait_for(lambda: stack.status.recorder == "the recorder is dead")
        stack.start_walking()
        stack.wait_for(lambda: stack.truth.twist.twist.linear.x > 0.3)

    [bag] = (tmp_path / "my trials").iterdir()
    assert "rlco trial repair" in refusal(capsys, "report", bag)
    repaired = trial_json(capsys, "repair", bag)["bag"]
    content = messages(repaired)
    recorded = [topic for topic, _, _ in content]
    assert killed_at - content[-1][1] / 1e9 < LOSS_ON_A_BUSY_MACHINE
    assert {"/lowstate", "/lowcmd", "/cmd_vel", "/rlco/command", "/rlco/proprioception", "/rlco/parameters"} <= {
        *recorded
    }
    assert recorded.count("/rlco/policy_file") == 2

    replay = trial_json(capsys, "replay", repaired)
    assert replay["steps"] > 80 and replay["max_difference"] <= 1e-5

    report = trial_json(capsys, "report", repaired)
    events = {(event["kind"], event["title"]) for event in report["events"]}
    assert {("mode", "walk"), ("policy", "swapped to second.onnx"), ("marker", MARKER), ("fault", fault)} <= events
    assert "Fault at" in Path(report["report"]).read_text()
