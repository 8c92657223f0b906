"""Hot-swap through the real processes, while the robot walks."""

import array
import json
import os
import signal

import numpy as np
import pytest
from nav_msgs.msg import Odometry
from rclpy.qos import DurabilityPolicy, QoSProfile
from support.bad_policies import BAD_POLICIES, slow_policy
from support.policies import policy_bytes
from support.stack import Stack
from support.walker import retuned

from rlco_bringup.resources import DEFAULT_POLICY
from rlco_msgs.msg import JointTarget, PolicyFile, PolicyStatus
from rlco_msgs.srv import LoadPolicy
from rlco_policy import messages
from rlco_policy.nodes.qos import LATCHED
from rlco_policy.policy_format import policy_id

# Deep, so that a test that is kept from the processor loses nothing.
EVERY_TARGET = QoSProfile(depth=1000)
EVERY_FILE = QoSProfile(depth=10, durability=DurabilityPolicy.TRANSIENT_LOCAL)


@pytest.fixture(scope="module")
def watched(tmp_path_factory):
    return tmp_path_factory.mktemp("watched")


@pytest.fixture(scope="module")
def stack(watched):
    with Stack("--watch", watched) as stack:
        stack.policy_statuses = stack.listen(PolicyStatus, "/rlco/policy_status", qos=LATCHED)
        stack.targets = stack.listen(JointTarget, "/rlco/joint_target", raw=True, qos=EVERY_TARGET)
        stack.start_walking()
        stack.drive(0.5)
        yield stack
        assert stack.status.mode == "walk"


def load(stack, path="", data=b""):
    request = LoadPolicy.Request(path=str(path), data=array.array("B", data))
    return stack.call(LoadPolicy, "/rlco/load_policy", request, timeout=60)


def policy_status(stack):
    return stack.policy_statuses[-1][1]


def running(stack, wanted_id):
    """Waits until the blend is over too, since a swap is refused during another."""
    stack.wait_for(lambda: (status := policy_status(stack)).id == wanted_id and status.phase != "blend")


def targets_since(stack, start):
    return np.array([messages.decode(messages.JOINT_TARGET, raw) for _, raw in stack.targets[start:]])


def test_swaps_by_path_and_by_bytes_keep_the_robot_walking_and_announce_each_file(stack, tmp_path):
    files = stack.listen(PolicyFile, "/rlco/policy_file", qos=EVERY_FILE)
    truths = stack.listen(Odometry, "/sim/ground_truth")
    softer, stiffer, start = retuned(0.9), retuned(1.1), len(stack.targets)
    (tmp_path / "a softer one.onnx").write_bytes(softer)
    answers = [load(stack, tmp_path / "a softer one.onnx"), load(stack, "", stiffer), load(stack, DEFAULT_POLICY)]
    assert [(answer.success, answer.message) for answer in answers] == [
        (True, f"swapped to {name}") for name in ("a softer one.onnx", "uploaded policy", "default.onnx")
    ]
    targets = targets_since(stack, start)
    assert np.all(np.diff(targets["step"]) == 1)
    assert np.abs(np.diff(targets["kp"], axis=0)).max() < 0.01 * targets["kp"].max()
    assert np.mean([truth.twist.twist.linear.x for _, truth in truths[-25:]]) > 0.25
    ran = {key.decode() for key in targets["policy_id"]}
    assert len(ran) == 3
    stack.wait_for(lambda: {policy_id(message.data) for _, message in files} == ran)


def test_bad_files_are_refused_with_the_reason_and_the_running_policy_never_notices(stack, tmp_path):
    with (tmp_path / "big.onnx").open("wb") as big:
        big.truncate(65 * 2**20)
    start = len(stack.targets)
    refusals = [
        (load(stack), "either a path or"),
        (load(stack, tmp_path / "missing.onnx"), "no such file"),
        (load(stack, tmp_path / "big.onnx"), "64 MB"),
        (load(stack, "cut\n.onnx", BAD_POLICIES["truncated"][0]), "cut?.onnx: not a whole"),
        (load(stack, "slow.onnx", slow_policy()), "too slow"),
    ]
    for answer, reason in refusals:
        assert not answer.success and reason in answer.message
    stack.wait_for(lambda: "refused slow.onnx" in policy_status(stack).event)
    targets = targets_since(stack, start)
    assert np.all(np.diff(targets["step"]) == 1) and len(set(targets["policy_id"])) == 1


def test_a_newcomer_that_shakes_on_live_history_is_refused_in_the_shadow(stack):
    weights = np.zeros((45, 12))
    weights[21:33] = 20 * np.eye(12)  # it feeds joint speeds back: harmless at rest, and wild in any gait
    answer = load(stack, "shaky.onnx", policy_bytes(weights=weights))
    assert not answer.success and "refused shaky.onnx: in the shadow" in answer.message


def test_rlco_swap_swaps_and_rolls_back(stack, tmp_path):
    before = policy_status(stack).id
    (tmp_path / "new.onnx").write_bytes(new := retuned(1.05))
    swapped = stack.rlco("swap", tmp_path / "new.onnx", "--sim", "--json")
    assert json.loads(swapped.stdout) == {"success": True, "message": "swapped to new.onnx"}
    stack.wait_for(lambda: stack.status.policy_id == policy_id(new))
    assert stack.rlco("swap", "--rollback", "--sim").stdout.startswith("rolled back from new.onnx")
    stack.wait_for(lambda: stack.status.policy_id == before)
    running(stack, before)
    again = stack.trigger("/rlco/rollback")
    assert not again.success and "no earlier policy" in again.message


def test_in_simulation_a_published_policy_is_swapped_in_and_the_button_goes_on_round(stack, watched):
    (watched / "published.onnx").write_bytes(published := retuned(0.95))
    running(stack, policy_id(published))
    assert stack.trigger("/rlco/next_policy").message == "swapped to default.onnx"


def test_the_robot_walks_on_without_the_loader(stack):
    os.kill(stack.pid("loader"), signal.SIGKILL)
    start = len(stack.targets)
    stack.wait_for(lambda: len(stack.targets) > start + 50)
    assert stack.status.mode == "walk"
