"""TorchScript to ONNX. This is the one place where RLCO runs code from a user's file."""

import io
import warnings
from pathlib import Path

import numpy as np
import onnx
import torch
from torch.jit._serialization import load  # torch 2.16 no longer exports it

from rlco_policy.errors import RlcoError
from rlco_training.importing.network import last_line, runner

_OPSET = 17
_PROBES = 4
_TOLERANCE = 1e-4


def convert(data: bytes, input_size: int, path: Path) -> onnx.ModelProto:
    probes = torch.rand(_PROBES, 1, input_size, generator=torch.Generator().manual_seed(0)) * 2 - 1
    # TorchScript and its exporter are deprecated, but the files exist and nothing newer reads them.
    with warnings.catch_warnings(), torch.no_grad():
        warnings.simplefilter("ignore")
        module = _load(data, path)
        expected = _outputs_of_a_pure_function(module, probes, path)
        exported = io.BytesIO()
        try:
            torch.onnx.export(module, (probes[0],), exported, opset_version=_OPSET, dynamo=False)  # type: ignore[arg-type]
            model = onnx.load_model_from_string(exported.getvalue())
            run = runner(model)
            found = [_flattened(list(run(probe.numpy()).values())) for probe in probes]
        except Exception as error:  # neither the exporter's exceptions nor onnxruntime's share a narrower base
            raise RlcoError(f"{path}: cannot be converted to ONNX: {last_line(error)}") from error
    if np.shape(found) != expected.shape or not np.allclose(found, expected, _TOLERANCE, _TOLERANCE, equal_nan=True):
        raise RlcoError(f"{path}: its ONNX conversion gives other actions; export it as ONNX where it was trained")
    return model


def _load(data: bytes, path: Path) -> torch.nn.Module:
    try:
        return load(io.BytesIO(data), map_location="cpu").eval()
    except Exception as error:  # a damaged archive raises anything from RuntimeError to UnicodeDecodeError
        raise RlcoError(f"{path}: not a whole TorchScript file: {last_line(error)}") from error


def _outputs_of_a_pure_function(module: torch.nn.Module, probes: torch.Tensor, path: Path) -> np.ndarray:
    before = {name: buffer.clone() for name, buffer in module.named_buffers()}
    try:
        forward = [_flattened(module(probe.clone())) for probe in probes]
        backward = [_flattened(module(probe.clone())) for probe in probes.flip(0)][::-1]
    except (RuntimeError, torch.jit.Error, AttributeError, TypeError, ValueError) as error:
        raise RlcoError(
            f"{path}: does not run on the description's {probes.shape[-1]} observations alone: {_cause(error)}"
        ) from error
    changed = [
        f"`{name}`" for name, now in module.named_buffers() if now.numpy().tobytes() != before[name].numpy().tobytes()
    ]
    if changed or not np.allclose(forward, backward, atol=1e-5, equal_nan=True):
        raise RlcoError(
            f"{path}: has hidden state ({', '.join(changed) or 'it answers the same input differently'}), which a "
            "policy file cannot carry between steps; export a network that takes its history as input"
        )
    return np.array(forward)


def _cause(error: Exception) -> str:
    return last_line(error).removeprefix("RuntimeError: ").partition(" Declaration:")[0]


def _flattened(outputs: object) -> np.ndarray:
    if isinstance(outputs, dict):
        outputs = list(outputs.values())
    if isinstance(outputs, tuple | list):
        return np.concatenate([_flattened(output) for output in outputs])
    return np.asarray(outputs, np.float64).flatten()
