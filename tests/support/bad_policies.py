"""Every kind of policy file that must be refused, with words that the refusal must hold."""

import numpy as np
from onnx import TensorProto, external_data_helper, helper
from support.policies import onnx_model, policy_bytes, policy_model

from rlco_policy import go2


def with_metadata_text(text):
    model = policy_model()
    helper.set_model_props(model, {} if text is None else {"rlco": text})
    return model.SerializeToString()


def external_data(location):
    """A policy whose `target` constant is in another file, and the bytes that belong in that file."""
    model = policy_model()
    tensor = next(entry for entry in model.graph.initializer if entry.name == "target")
    weights = tensor.raw_data
    external_data_helper.set_external_data(tensor, str(location))
    tensor.ClearField("raw_data")
    return model.SerializeToString(), weights


def graph_bytes(nodes, inputs=None, constants=None, output_type=TensorProto.FLOAT):
    """`nodes` lead to `joint_target`. They may use `standing`, a [batch, 12] target that depends on the history."""
    sound = policy_model()
    start = [
        helper.make_node("Flatten", ["history"], ["flat"]),
        helper.make_node("Gemm", ["flat", "zeros", "pose"], ["standing"]),
    ]
    constants = {"zeros": np.zeros((45, 12)), "pose": go2.STANDING_POSE} | (constants or {})
    model = onnx_model([*start, *nodes], inputs or {"history": [1, 45]}, {"joint_target": [12]}, constants)
    model.graph.output[0].type.tensor_type.elem_type = output_type
    model.metadata_props.extend(sound.metadata_props)
    return model.SerializeToString()


def slow_policy(side=512, products=12):
    """A small file that multiplies large matrices at every step."""
    nodes = [
        helper.make_node("ReduceMean", ["standing"], ["mean"]),
        helper.make_node("Mul", ["mean", "column"], ["tall"]),
        helper.make_node("Mul", ["tall", "row"], ["m0"]),
        *(helper.make_node("MatMul", [f"m{i}", f"m{i}"], [f"m{i + 1}"]) for i in range(products)),
        helper.make_node("ReduceMean", [f"m{products}"], ["nothing"]),
        helper.make_node("Add", ["standing", "nothing"], ["joint_target"]),
    ]
    return graph_bytes(nodes, constants={"column": np.zeros((side, 1)), "row": np.zeros((1, side))})


def _check(history=((0.0,) * 45,), error=0.0):
    return [{"history": history, "joint_target": (go2.STANDING_POSE + error).tolist()}]


def _without_joint_target():
    model = policy_model()
    model.graph.node[-1].output[0] = model.graph.output[0].name = "action"
    return model.SerializeToString()


_SOUND = policy_bytes(history=4)
_COPY = [helper.make_node("Identity", ["standing"], ["joint_target"])]
_TO_DOUBLE = [helper.make_node("Cast", ["standing"], ["joint_target"], to=TensorProto.DOUBLE)]
BAD_POLICIES = {
    "empty": (b"", "not a whole"),
    "text": (b"version https://git-lfs.github.com/spec/v1\n", "not a whole"),
    "truncated": (_SOUND[: len(_SOUND) // 2], "not a whole"),
    "one byte short": (_SOUND[:-1], "not a whole"),
    "half-written": (_SOUND[:2000].ljust(len(_SOUND), b"\0"), "not a whole"),
    "external data": (external_data("weights.bin")[0], "self-contained"),
    "plain ONNX": (with_metadata_text(None), "rlco import"),
    "metadata not JSON": (with_metadata_text("{"), "not JSON"),
    "metadata a list": (with_metadata_text("[1]"), "not JSON"),
    "newer format": (policy_bytes(format=2), "upgrade rlco"),
    "other rate": (policy_bytes(rate_hz=100), "100 Hz"),
    "long history": (policy_bytes(history=65), "`history` has shape"),
    "flat input": (graph_bytes(_COPY, {"history": [45]}), "`history` has shape"),
    "unknown input": (graph_bytes(_COPY, {"history": [1, 45], "scan": [187]}), "takes `scan`"),
    "eleven joints": (policy_bytes(target=np.zeros(11)), "shape [batch, 12]"),
    "wrong estimate": (policy_bytes(estimates={"base_velocity": [0, 0]}), "shape [batch, 3]"),
    "float64": (graph_bytes(_TO_DOUBLE, output_type=TensorProto.DOUBLE), "float32"),
    "no target": (_without_joint_target(), "no `joint_target`"),
    "NaN weight": (policy_bytes(weights=np.nan), "non-finite"),
    "infinite estimate": (policy_bytes(estimates={"base_velocity": [0, np.inf, 0]}), "non-finite"),
    "huge kp": (policy_bytes(kp=[500] * 12), "kp"),
    "tiny kp": (policy_bytes(kp=[0.01] * 12), "kp"),
    "NaN kp": (policy_bytes(kp=[np.nan] * 12), "kp"),
    "negative kd": (policy_bytes(kd=[-1] * 12), "kd"),
    "huge kd": (policy_bytes(kd=[50] * 12), "kd"),
    "three gains": (policy_bytes(kp=[20] * 3), "kp"),
    "pose in degrees": (policy_bytes(default_pose=[0, 46, -86] * 4), "default_pose"),
    "reversed limits": (policy_bytes(command_limits={"vx": [1, -1], "vy": [0, 0], "wz": [0, 0]}), "command_limits.vx"),
    "lost scale": (policy_bytes(checks=_check(error=0.01)), "reference check"),
    "ragged check": (policy_bytes(checks=_check(history=[[0.0] * 44])), "reference check"),
}
