"""Reading a foreign network, as ONNX or TorchScript, and making sure that it is a pure function of one input."""

import math
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path

import numpy as np
import onnx
import onnxruntime
from google.protobuf.message import DecodeError

from rlco_policy.errors import RlcoError
from rlco_policy.policy_format import MAX_POLICY_MB, METADATA_KEY
from rlco_policy.user_files import MEGABYTE

_ACTION_NAMES = ("actions", "action")


@dataclass(frozen=True)
class Network:
    model: onnx.ModelProto
    input: onnx.ValueInfoProto
    input_shape: list[int]
    """For one robot."""
    action_output: str


def read_onnx(data: bytes, path: Path) -> onnx.ModelProto:
    """With any weights that sit in a file beside it, as newer PyTorch exports them."""
    try:
        model = onnx.load_model_from_string(data)
    except DecodeError as error:
        raise RlcoError(f"{path}: not a whole ONNX or TorchScript file") from error
    if not model.graph.node:
        raise RlcoError(f"{path}: not a whole ONNX or TorchScript file")
    if any(entry.key == METADATA_KEY for entry in model.metadata_props):
        raise RlcoError(f"{path}: already an RLCO policy file; use it as it is")
    if 4 * sum(math.prod(weights.dims) for weights in model.graph.initializer) > MAX_POLICY_MB * MEGABYTE:
        raise RlcoError(f"{path}: its weights are larger than the limit of {MAX_POLICY_MB} MB")
    try:
        onnx.load_external_data_for_model(model, str(path.absolute().parent))
    except (onnx.checker.ValidationError, OSError, ValueError) as error:
        raise RlcoError(f"{path}: cannot read the weights that it keeps in another file: {last_line(error)}") from error
    return model


def examine(model: onnx.ModelProto, input_size: int, path: Path) -> Network:
    constants = {weights.name for weights in model.graph.initializer}
    inputs = [tensor for tensor in model.graph.input if tensor.name not in constants]
    if len(inputs) != 1:
        raise RlcoError(
            f"{path}: takes {', '.join(f'`{tensor.name}`' for tensor in inputs) or 'nothing'}, but only a network with "
            "one input can be imported: a policy file cannot carry hidden state, such as an LSTM's, between steps"
        )
    shape = _input_shape(inputs[0], input_size, path)
    probe = np.random.default_rng(0).uniform(-1, 1, shape)
    try:
        run = runner(model)
        first, second = run(probe), run(probe)
    except Exception as error:  # onnxruntime's exceptions share no narrower base
        raise RlcoError(f"{path}: does not run on {input_size} observations: {last_line(error)}") from error
    output = _action_output(first, path)
    if not np.allclose(first[output], second[output], atol=1e-6, equal_nan=True):
        raise RlcoError(f"{path}: gives random actions; export the policy's mean")
    return Network(model, inputs[0], shape, output)


def runner(model: onnx.ModelProto) -> Callable[[np.ndarray], dict[str, np.ndarray]]:
    options = onnxruntime.SessionOptions()
    options.intra_op_num_threads, options.log_severity_level = 1, 4
    session = onnxruntime.InferenceSession(model.SerializeToString(), options, ["CPUExecutionProvider"])
    name = session.get_inputs()[0].name
    declared = next(tensor for tensor in model.graph.input if tensor.name == name)
    dtype = onnx.helper.tensor_dtype_to_np_dtype(declared.type.tensor_type.elem_type)
    outputs = [tensor.name for tensor in session.get_outputs()]
    return lambda values: dict(zip(outputs, session.run(None, {name: values.astype(dtype)}), strict=True))


def last_line(error: Exception) -> str:
    return (str(error).strip().splitlines() or [type(error).__name__])[-1].strip()[:200]


def _input_shape(tensor: onnx.ValueInfoProto, size: int, path: Path) -> list[int]:
    declared = [dim.dim_value for dim in tensor.type.tensor_type.shape.dim] or [0, 0]
    shape = [max(dim, 1) for dim in declared]
    if declared[-1] <= 0:
        shape[-1] = size // math.prod(shape)
    if math.prod(shape) != size:
        raise RlcoError(
            f"{path}: takes {math.prod(shape)} observations, but the description gives {size}; "
            "check its terms and its history length"
        )
    return shape


def _action_output(outputs: dict[str, np.ndarray], path: Path) -> str:
    candidates = [name for name, value in outputs.items() if np.size(value) == 12]
    named = [name for name in candidates if name in _ACTION_NAMES]
    if len(named or candidates) != 1:
        sizes = ", ".join(f"`{name}` has {np.size(value)}" for name, value in outputs.items())
        raise RlcoError(f"{path}: needs one output of 12 actions, or one such named `actions`; {sizes}")
    return (named or candidates)[0]
