import numpy as np
import pytest
from rosbags.rosbag2 import StoragePlugin
from support.bags import PLAIN, TRIAL, messages, refusal, survey, trial, trial_json, write_bag
from support.policies import policy_file

from rlco_bringup.resources import DEFAULT_POLICY
from rlco_bringup.simulation.lockstep import Lockstep
from rlco_bringup.trial.signals import Signal
from rlco_policy import go2
from rlco_policy.messages import JOINT_TARGET
from rlco_policy.policy import Policy

TARGETS = "/rlco/joint_target"
STEPS = [index for index, (topic, _, _) in enumerate(messages()) if topic == TARGETS]


def with_target_changed(step, joint, amount):
    content = messages()
    topic, stamp, payload = content[STEPS[step]]
    target = np.frombuffer(payload, JOINT_TARGET, 1).copy()
    target["position"][0, joint] += amount
    content[STEPS[step]] = topic, stamp, target.tobytes()
    return content, (stamp - content[0][1]) / 1e9


@pytest.fixture(scope="module")
def plain_walk():
    """/lowstate and /lowcmd of two seconds at 0.5 m/s."""
    stack, heard = Lockstep(Policy.load(DEFAULT_POLICY), "flat"), []
    stack.start_walking()
    stack.velocity = (0.5, 0.0, 0.0)
    stack.run(1.0)

    def tap(owner, method, topic, pick):
        original = getattr(owner, method)

        def tapped(*arguments):
            result = original(*arguments)
            heard.append((topic, round(stack.go2.now * 1e9) + len(heard), pick(result)))
            return result

        setattr(owner, method, tapped)

    tap(stack.go2, "step", "/lowstate", lambda result: result[0])
    tap(stack.bridge.guards.link, "encode", "/lowcmd", bytes)
    stack.run(2.0)
    return heard


def test_the_stored_trial_is_reproduced_through_its_swap(capsys):
    result = trial_json(capsys, "replay", TRIAL)
    assert result["reproduced"] and result["max_difference"] <= 1e-5
    assert (result["steps"], result["skipped_steps"], result["worst_moments"]) == (len(STEPS), 0, [])


@pytest.mark.parametrize("amount", [1e-4, np.nan])
def test_a_target_that_the_policy_did_not_give_is_found(tmp_path, capsys, amount):
    content, time = with_target_changed(step=60, joint=4, amount=amount)
    assert trial("replay", write_bag(tmp_path / "bag", content)) == 1
    output = capsys.readouterr()
    assert f"{time:.2f} s  FL_thigh_joint" in output.out and "do not reproduce" in output.err


def test_another_policy_shows_where_it_would_differ(tmp_path, capsys):
    other = policy_file(tmp_path / "other.onnx", target=go2.STANDING_POSE + 0.5 * np.eye(12)[8])
    result = trial_json(capsys, "replay", TRIAL, "--policy", other)
    assert not result["reproduced"] and result["max_difference"] == pytest.approx(0.5, abs=0.15)
    assert {moment["joint"] for moment in result["worst_moments"]} == {"RR_calf_joint"}


def test_a_lost_message_skips_only_the_steps_whose_history_held_it(tmp_path, capsys):
    content = messages()
    del content[STEPS[10]]
    result = trial_json(capsys, "replay", write_bag(tmp_path / "bag", content))
    assert result["reproduced"] and result["skipped_steps"] == 2  # The first policy sees three frames.


def test_a_bag_without_its_policy_files_says_so(tmp_path, capsys):
    bag = write_bag(tmp_path / "bag", [message for message in messages() if message[0] != "/rlco/policy_file"])
    assert "holds no policy files" in refusal(capsys, "replay", bag)


@pytest.mark.parametrize("storage", list(StoragePlugin))
def test_a_plain_bag_tells_the_command_that_was_given_from_another(tmp_path, capsys, plain_walk, storage):
    bag = write_bag(tmp_path / "bag", plain_walk, storage)
    right, wrong = (
        trial_json(capsys, "replay", bag, "--policy", DEFAULT_POLICY, "--command", vx, 0, 0) for vx in (0.5, -0.5)
    )
    assert right["frames"] == "rebuilt" and right["steps"] + right["skipped_steps"] == pytest.approx(100, abs=2)
    assert right["skipped_steps"] == Policy.load(DEFAULT_POLICY).history_length - 1
    assert right["rms_difference"] < 0.02 and right["rms_difference"] < wrong["rms_difference"] / 3


def test_the_report_of_a_plain_bag_estimates_speed_from_the_legs(tmp_path, plain_walk):
    signals = survey(write_bag(tmp_path / "bag", plain_walk)).signals
    assert np.mean(signals[Signal.VELOCITY].mean[0]) == pytest.approx(0.5, abs=0.12)


def test_a_plain_bag_needs_a_policy(tmp_path, capsys):
    bag = write_bag(tmp_path / "bag", [message for message in messages() if message[0] in PLAIN])
    assert "--policy" in refusal(capsys, "replay", bag)
