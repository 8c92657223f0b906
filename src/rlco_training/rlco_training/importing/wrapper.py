"""The ONNX nodes that put a foreign network between a history of raw frames and joint targets in motor order."""

import itertools
from typing import Any

import numpy as np
import onnx
from numpy.typing import ArrayLike
from onnx import TensorProto, helper

from rlco_policy import frame, go2
from rlco_training.importing.contract import Bounds, Contract, Term
from rlco_training.importing.network import Network

_PREFIX = "network/"
_FIRST_IR_WITH_PLAIN_WEIGHTS = 4
_LARGEST = float(np.finfo(np.float32).max)
_FRAME_PARTS = {
    "angular_velocity": frame.ANGULAR_VELOCITY,
    "gravity": frame.GRAVITY,
    "command": frame.COMMAND,
    "joint_position": frame.JOINT_POSITION,
    "absolute_joint_position": frame.JOINT_POSITION,
    "joint_speed": frame.JOINT_SPEED,
    "last_action": frame.PREVIOUS_TARGET,
}


class _Builder:
    """Uses only operators that mean the same from opset 9 on, so that the network keeps whichever opset it has."""

    def __init__(self) -> None:
        self.nodes: list[onnx.NodeProto] = []
        self.constants: list[TensorProto] = []
        self._names = (f"rlco/{number}" for number in itertools.count())

    def op(self, kind: str, *inputs: str | ArrayLike, out: str = "", **attributes: Any) -> str:
        names = [value if isinstance(value, str) else self._constant(np.asarray(value)) for value in inputs]
        self.nodes.append(helper.make_node(kind, names, [out or next(self._names)], **attributes))
        return self.nodes[-1].output[0]

    def clip(self, tensor: str, bounds: Bounds) -> str:
        if not np.isfinite(bounds).any():
            return tensor
        # A policy file's constants must be finite, even where only some values are bounded.
        low, high = (np.clip(bound, -_LARGEST, _LARGEST) for bound in bounds)
        return self.op("Min", self.op("Max", tensor, low), high)

    def _constant(self, value: np.ndarray) -> str:
        dtype = np.int64 if value.dtype.kind == "i" else np.float32
        self.constants.append(onnx.numpy_helper.from_array(value.astype(dtype), next(self._names)))
        return self.constants[-1].name


def wrap(network: Network, contract: Contract) -> onnx.ModelProto:
    """For a batch of one, which is all that most exported networks take."""
    inner, build = onnx.compose.add_prefix(network.model, _PREFIX), _Builder()
    observations = build.op("Reshape", _observations(build, contract), network.input_shape)
    build.op("Cast", observations, to=network.input.type.tensor_type.elem_type, out=_PREFIX + network.input.name)
    build.nodes.extend(inner.graph.node)
    _targets(build, _PREFIX + network.action_output, contract)
    inputs = {"history": [1, contract.history_length, frame.FRAME_SIZE]}
    if _phase_of(contract):
        inputs["clock"] = [1, 1]
    graph = helper.make_graph(
        build.nodes,
        "imported",
        [helper.make_tensor_value_info(name, TensorProto.FLOAT, shape) for name, shape in inputs.items()],
        [helper.make_tensor_value_info("joint_target", TensorProto.FLOAT, [1, 12])],
        [*build.constants, *inner.graph.initializer],
    )
    ir_version = max(inner.ir_version, _FIRST_IR_WITH_PLAIN_WEIGHTS)
    return helper.make_model(graph, opset_imports=inner.opset_import, functions=inner.functions, ir_version=ir_version)


def _observations(build: _Builder, contract: Contract) -> str:
    """Every value of the network's input is picked from the history, then shifted, clipped, scaled and clipped."""
    frames, phase = build.op("Reshape", "history", [contract.history_length, -1]), _phase_of(contract)
    if phase:
        frames = build.op("Concat", frames, _phase(build, frames, phase, contract.history_length), axis=1)
    width = frame.FRAME_SIZE + (phase.size if phase else 0)
    blocks = []
    for term, age in contract.layout():
        columns, zero, unit = _source(term, contract)
        places = (contract.history_length - 1 - age) * width + columns
        blocks.append(np.broadcast_arrays(places, zero, unit, *term.clip_before, term.scale, *term.clip_after))
    places, zero, unit, low, high, scale, scaled_low, scaled_high = map(np.concatenate, zip(*blocks, strict=True))
    picked = build.op("Gather", build.op("Reshape", frames, [-1]), places)
    values = build.clip(build.op("Div", build.op("Sub", picked, zero), unit), (low, high))
    return build.clip(build.op("Mul", values, scale), (scaled_low, scaled_high))


def _source(term: Term, contract: Contract) -> tuple[np.ndarray, ArrayLike, ArrayLike]:
    """The term's columns of a frame, and the zero and the unit that the network measures them in."""
    if term.signal == "phase":
        return frame.FRAME_SIZE + np.arange(term.size), 0.0, 1.0
    columns = np.arange(frame.FRAME_SIZE)[_FRAME_PARTS[term.signal]]
    if len(columns) == len(contract.motors):
        columns = columns[list(contract.motors)]
    if term.signal == "last_action":
        return columns, contract.action_offset, contract.action_scale
    return columns, contract.default_pose if term.signal == "joint_position" else 0.0, 1.0


def _phase_of(contract: Contract) -> Term | None:
    return next((term for term in contract.terms if term.signal == "phase"), None)


def _phase(build: _Builder, frames: str, term: Term, length: int) -> str:
    """[length, 2]: the sine and cosine of the gait's phase at each frame."""
    ago = go2.CONTROL_DT * np.arange(length)[::-1, None]
    angle = build.op("Mul", build.op("Max", build.op("Sub", "clock", ago), 0.0), 2 * np.pi / term.period)
    wave = build.op("Concat", build.op("Sin", angle), build.op("Cos", angle), axis=1)
    is_command = np.zeros((frame.FRAME_SIZE, 1))
    is_command[frame.COMMAND] = 1.0
    command_squared = build.op("MatMul", build.op("Mul", frames, frames), is_command)
    moving = build.op("Not", build.op("Less", command_squared, term.still_below**2))
    return build.op("Mul", wave, build.op("Cast", moving, to=TensorProto.FLOAT))


def _targets(build: _Builder, output: str, contract: Contract) -> None:
    actions = build.op("Reshape", build.op("Cast", output, to=TensorProto.FLOAT), [1, 12])
    scaled = build.op("Mul", build.clip(actions, contract.action_clip), contract.action_scale)
    targets = build.clip(build.op("Add", scaled, contract.action_offset), contract.target_clip)
    build.op("Gather", targets, np.argsort(contract.motors), axis=1, out="joint_target")
