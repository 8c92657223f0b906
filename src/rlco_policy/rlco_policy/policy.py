"""A policy file, loaded, checked and ready to run."""

from dataclasses import astuple
from pathlib import Path
from tempfile import TemporaryDirectory

import numpy as np
import onnxruntime

from rlco_policy import frame, go2
from rlco_policy.errors import RlcoError
from rlco_policy.policy_format import MAX_POLICY_MB, METADATA_KEY, Provider, parse_metadata, policy_id
from rlco_policy.user_files import MEGABYTE, read_bytes

_PROVIDERS = {"cpu": "CPUExecutionProvider", "cuda": "CUDAExecutionProvider", "tensorrt": "TensorrtExecutionProvider"}
_OUTPUT_SIZES = {"joint_target": 12, "base_velocity": 3, "foot_contact": 4}
_OUTPUT_TYPES = {name: ((1, size), np.dtype(np.float32)) for name, size in _OUTPUT_SIZES.items()}
CHECK_TOLERANCE_RAD = 1e-3
MIN_KP = 5
_EXTERNAL_DATA = b"\x0a\x08location\x12"
"""The serialised key under which a tensor names the file that holds it."""


class Policy:
    """Raises `RlcoError` with the reason for any file that is not a sound policy."""

    def __init__(self, data: bytes, name: str, provider: Provider = "cpu") -> None:
        if len(data) > MAX_POLICY_MB * MEGABYTE:
            raise RlcoError(f"{name}: larger than the limit of {MAX_POLICY_MB} MB")
        if _has_external_data(data):
            raise RlcoError(f"{name}: not self-contained: its weights are in another file; export it as one")
        self.data, self.name = data, name
        self.id = policy_id(data)
        self._session = _open_session(data, name, provider)
        try:
            stored = self._session.get_modelmeta().custom_metadata_map
        except UnicodeDecodeError as error:
            raise RlcoError(f"{name}: its metadata is damaged") from error
        if METADATA_KEY not in stored:
            raise RlcoError(f"{name}: an ONNX file without `{METADATA_KEY}` metadata; wrap it with `rlco import`")
        self.metadata = meta = parse_metadata(stored[METADATA_KEY], name)
        self.kp, self.kd, self.default_pose = np.array(meta.kp), np.array(meta.kd), np.array(meta.default_pose)
        self.command_limits = np.array(astuple(meta.command_limits))
        inputs = {tensor.name: tensor.shape for tensor in self._session.get_inputs()}
        self.history_length = _history_length(inputs, name)
        self.uses_clock = "clock" in inputs
        self.outputs = [tensor.name for tensor in self._session.get_outputs() if tensor.name in _OUTPUT_SIZES]
        self._check_metadata()
        self._check_outputs()

    @classmethod
    def load(cls, path: Path, provider: Provider = "cpu") -> "Policy":
        return cls(read_bytes(path, MAX_POLICY_MB), str(path), provider)

    def run(self, history: np.ndarray, clock: float = 0.0) -> dict[str, np.ndarray]:
        """Every output by name, without the batch axis, for a float32 [history_length, 45] history."""
        feed = {"history": history[None]}
        if self.uses_clock:
            feed["clock"] = np.array([[clock]], np.float32)
        try:
            values = self._session.run(self.outputs, feed)
        except Exception as error:  # onnxruntime's exceptions share no narrower base
            raise RlcoError(f"{self.name}: the network does not run: {_last_clause(error)}") from error
        for name, value in zip(self.outputs, values, strict=True):
            if not isinstance(value, np.ndarray) or (value.shape, value.dtype) != _OUTPUT_TYPES[name]:
                raise RlcoError(f"{self.name}: `{name}` must be float32 of shape [batch, {_OUTPUT_SIZES[name]}]")
        return {name: value[0] for name, value in zip(self.outputs, values, strict=True)}

    def resting_history(self) -> np.ndarray:
        """Standing still in the default pose, with no command."""
        history = np.zeros((self.history_length, frame.FRAME_SIZE), np.float32)
        history[:, frame.GRAVITY] = (0, 0, -1)
        history[:, frame.JOINT_POSITION] = history[:, frame.PREVIOUS_TARGET] = self.default_pose
        return history

    def _check_metadata(self) -> None:
        if self.metadata.rate_hz != go2.CONTROL_RATE_HZ:
            raise RlcoError(f"{self.name}: made for {self.metadata.rate_hz:g} Hz, not {go2.CONTROL_RATE_HZ} Hz")
        if self.kp.min() < MIN_KP:
            raise RlcoError(f"{self.name}: kp of {self.kp.min():g} cannot hold the robot up; the least is {MIN_KP}")
        if np.any((self.default_pose < go2.JOINT_LOWER) | (self.default_pose > go2.JOINT_UPPER)):
            raise RlcoError(f"{self.name}: default_pose is outside the Go2's joint ranges")

    def _check_outputs(self) -> None:
        if "joint_target" not in self.outputs:
            raise RlcoError(f"{self.name}: no `joint_target` output")
        for name, value in self.run(self.resting_history()).items():
            if not np.isfinite(value).all():
                raise RlcoError(f"{self.name}: `{name}` is non-finite for a robot at rest")
        for check in self.metadata.checks:
            if [len(row) for row in check.history] != [frame.FRAME_SIZE] * self.history_length:
                raise RlcoError(f"{self.name}: a reference check's history is not [{self.history_length}, 45]")
            result = self.run(np.array(check.history, np.float32), check.clock)
            error_rad = np.abs(result["joint_target"] - check.joint_target).max()
            if not error_rad <= CHECK_TOLERANCE_RAD:
                raise RlcoError(f"{self.name}: misses its own reference check by {error_rad:.2g} rad; export it again")


def _has_external_data(data: bytes) -> bool:
    """onnxruntime 1.23 would read any path that a file names. Searching piece by piece lets other threads run."""
    piece = MEGABYTE + len(_EXTERNAL_DATA)
    return any(data.find(_EXTERNAL_DATA, start, start + piece) >= 0 for start in range(0, len(data), MEGABYTE))


def _open_session(data: bytes, name: str, provider: Provider) -> onnxruntime.InferenceSession:
    wanted = _PROVIDERS[provider]
    missing = RlcoError(f"the {provider} inference provider is not available; install onnxruntime-gpu or use cpu")
    if wanted not in onnxruntime.get_available_providers():
        raise missing
    options = onnxruntime.SessionOptions()
    options.intra_op_num_threads = 1
    options.log_severity_level = 4
    # Given bytes, onnxruntime copies them while no other thread can run; given a path, it lets the control loop go on.
    with TemporaryDirectory() as folder:
        (copy := Path(folder, "policy.onnx")).write_bytes(data)
        try:
            session = onnxruntime.InferenceSession(str(copy), options, providers=[wanted], enable_fallback=False)
        except Exception as error:  # onnxruntime's exceptions share no narrower base
            cause = _last_clause(error).removeprefix(f"Load model from {copy} failed:")
            raise RlcoError(f"{name}: not a whole ONNX file: {cause}") from error
    if session.get_providers()[0] != wanted:
        raise missing
    return session


def _history_length(inputs: dict[str, list], name: str) -> int:
    if unknown := sorted(inputs.keys() - {"history", "clock"}):
        raise RlcoError(f"{name}: takes `{unknown[0]}`, but a policy's only inputs are `history` and `clock`")
    match inputs.get("history"):
        case [_, int(length), frame.FRAME_SIZE] if 1 <= length <= frame.MAX_HISTORY:
            return length
        case shape:
            raise RlcoError(f"{name}: `history` has shape {shape}, not [batch, 1 to {frame.MAX_HISTORY}, 45]")


def _last_clause(error: Exception) -> str:
    return " ".join(str(error).rpartition(" : ")[2].split())[:200]
