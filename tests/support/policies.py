"""Tiny policy files, sound or broken, built without torch."""

import json

import numpy as np
from onnx import TensorProto, helper, numpy_helper

from rlco_policy import frame, go2


def policy_metadata(**changes):
    limits = {"vx": [-1, 1], "vy": [-0.5, 0.5], "wz": [-1, 1]}
    sound = {"format": 1, "rate_hz": 50, "kp": [30] * 12, "kd": [0.75] * 12, "command_limits": limits}
    return sound | {"default_pose": go2.STANDING_POSE.tolist()} | changes


def policy_model(history=1, target=go2.STANDING_POSE, weights=0.0, clock_gain=None, estimates=None, **metadata):
    """joint_target = target + flattened history @ weights + clock * clock_gain. By default it stands still.

    `weights` broadcasts to [history * 45, 12]. `estimates` maps further outputs to their constant values. Other
    keywords replace entries of the metadata, and are not checked.
    """
    constants = {"weights": np.broadcast_to(weights, (history * frame.FRAME_SIZE, len(target))), "target": target}
    inputs, outputs = {"history": [history, frame.FRAME_SIZE]}, {"joint_target": [len(target)]}
    linear = "joint_target" if clock_gain is None else "linear"
    nodes = [
        helper.make_node("Flatten", ["history"], ["flat"]),
        helper.make_node("Gemm", ["flat", "weights", "target"], [linear]),
    ]
    if clock_gain is not None:
        inputs["clock"], constants["clock_gain"] = [1], np.broadcast_to(clock_gain, (1, len(target)))
        nodes.append(helper.make_node("Gemm", ["clock", "clock_gain", linear], ["joint_target"]))
    for name, value in (estimates or {}).items():
        outputs[name] = [len(value)]
        constants |= {f"{name}_weights": np.zeros((history * frame.FRAME_SIZE, len(value))), f"{name}_value": value}
        nodes.append(helper.make_node("Gemm", ["flat", f"{name}_weights", f"{name}_value"], [name]))
    model = onnx_model(nodes, inputs, outputs, constants)
    helper.set_model_props(model, {"rlco": json.dumps(policy_metadata(**metadata))})
    return model


def policy_bytes(**options):
    return policy_model(**options).SerializeToString()


def policy_file(path, **options):
    path.write_bytes(policy_bytes(**options))
    return path


def onnx_model(nodes, inputs, outputs, constants, batch="batch", opset=17):
    """`inputs` and `outputs` map names to shapes without the batch axis. Everything is float32."""

    def tensors(shapes):
        return [helper.make_tensor_value_info(n, TensorProto.FLOAT, [batch, *shape]) for n, shape in shapes.items()]

    weights = [numpy_helper.from_array(np.array(value, np.float32), name) for name, value in constants.items()]
    graph = helper.make_graph(nodes, "test", tensors(inputs), tensors(outputs), weights)
    return helper.make_model(graph, opset_imports=[helper.make_opsetid("", opset)], ir_version=8)
