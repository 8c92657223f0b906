"""Networks and descriptions as other frameworks leave them, and a plain account of what those frameworks compute."""

import json
from pathlib import Path

import numpy as np
from onnx import helper
from support.policies import onnx_model

from rlco_policy import frame, go2
from rlco_policy.user_files import read_yaml

FIXTURE = Path(__file__).parents[1] / "fixtures" / "importing" / "rlco.yaml"
JOINTS = {
    "unitree": "FR_hip FR_thigh FR_calf FL_hip FL_thigh FL_calf RR_hip RR_thigh RR_calf RL_hip RL_thigh RL_calf",
    "legged_gym": "FL_hip FL_thigh FL_calf FR_hip FR_thigh FR_calf RL_hip RL_thigh RL_calf RR_hip RR_thigh RR_calf",
    "isaac_lab": "FL_hip FR_hip RL_hip RR_hip FL_thigh FR_thigh RL_thigh RR_thigh FL_calf FR_calf RL_calf RR_calf",
}
JOINTS["mjlab"] = JOINTS["legged_gym"]
MOTORS = {name: [JOINTS["unitree"].split().index(j) for j in joints.split()] for name, joints in JOINTS.items()}

# In motor order, with twelve distinct values, so that any slip of order shows.
POSE = go2.STANDING_POSE + 0.003 * np.arange(12)
KP = 40.0 + np.arange(12)
ACTION_SCALE = 0.2 + 0.01 * np.arange(12)


def description(order="legged_gym", **changes):
    motors = MOTORS[order]
    per_joint = {"kp": KP[motors], "default_pose": POSE[motors], "action_scale": ACTION_SCALE[motors]}
    return read_yaml(FIXTURE) | {"joint_order": order} | per_joint | changes


def write_description(path, document):
    path.parent.mkdir(exist_ok=True)
    path.write_text(json.dumps(document, default=np.ndarray.tolist))
    return path


def linear_network(path, size, gain=0.1, **options):
    """Writes actions = observations @ weights as ONNX, and returns that function."""
    weights = gain * np.random.default_rng(size).normal(size=(size, 12))
    nodes = [helper.make_node("MatMul", ["obs", "weights"], ["actions"])]
    model = onnx_model(nodes, {"obs": [size]}, {"actions": [12]}, {"weights": weights}, **options)
    path.write_bytes(model.SerializeToString())
    return lambda observations: observations @ weights


def terms_of(raw, motors):
    """One raw frame as the six usual terms, unscaled."""
    return {
        "gyro": raw[frame.ANGULAR_VELOCITY],
        "gravity": raw[frame.GRAVITY],
        "command": raw[frame.COMMAND],
        "position": (raw[frame.JOINT_POSITION] - POSE)[motors],
        "speed": raw[frame.JOINT_SPEED][motors],
        "action": ((raw[frame.PREVIOUS_TARGET] - POSE) / ACTION_SCALE)[motors],
    }


def scaled_terms(raw, motors):
    scales = (0.25, 1, np.array([2, 2, 0.25]), 1, 0.05, 1)
    return [scale * term for scale, term in zip(scales, terms_of(raw, motors).values(), strict=True)]


def targets_of(actions, motors):
    targets = POSE.copy()
    for action, motor in zip(actions, motors, strict=True):
        targets[motor] += ACTION_SCALE[motor] * action
    return targets


def assert_same_targets(policy, reference):
    rng = np.random.default_rng(1)
    for _ in range(5):
        resting = policy.resting_history()
        history = (resting + rng.normal(size=resting.shape)).astype(np.float32)
        np.testing.assert_allclose(policy.run(history)["joint_target"], reference(history), atol=1e-4)
    assert (policy.kp.tolist(), policy.default_pose.tolist()) == (KP.tolist(), POSE.tolist())
