"""From a network and its description to a policy."""

import hashlib
import io
import math
import zipfile
from collections.abc import Callable
from dataclasses import asdict
from importlib.util import find_spec
from pathlib import Path

import numpy as np
import onnx

from rlco_policy import go2
from rlco_policy.errors import RlcoError
from rlco_policy.policy import Policy
from rlco_policy.policy_format import MAX_POLICY_MB, CommandLimits, Metadata
from rlco_policy.user_files import MEGABYTE, read_bytes, read_yaml, validate
from rlco_training.importing import network, rl_sar_yaml, rlco_yaml, unitree_yaml
from rlco_training.importing.contract import Contract, DescriptionError
from rlco_training.importing.wrapper import wrap
from rlco_training.policy_writer import seal

Notify = Callable[[str], None]

_MODEST_LIMITS = CommandLimits(vx=(-1.0, 1.0), vy=(-0.5, 0.5), wz=(-1.0, 1.0))
_ZIP_SIGNATURE = b"PK\x03\x04"
_TARGET_OVERSHOOT_RAD = 1.0


def adopt(network_path: Path, config_path: Path, notify: Notify, limits: CommandLimits | None = None) -> Policy:
    """`limits` replaces the description's. `notify` gets each line that the user should read."""
    contract = read_contract(config_path)
    data = read_bytes(network_path, MAX_POLICY_MB)
    values = {
        "kp": contract.in_motor_order(contract.kp),
        "kd": contract.in_motor_order(contract.kd),
        "default_pose": contract.in_motor_order(contract.default_pose),
        "command_limits": asdict(limits or contract.command_limits or _MODEST_LIMITS),
        "rate_hz": go2.CONTROL_RATE_HZ,
        "provenance": {
            "imported_from": network_path.name,
            "sha256": hashlib.sha256(data).hexdigest(),
            "description": config_path.name,
        },
    }
    metadata = validate(Metadata, values, config_path)
    model = _read_model(data, network_path, contract.input_size, notify)
    graph = wrap(network.examine(model, contract.input_size, network_path), contract)
    policy = seal(graph, metadata, str(network_path))
    if not (limits or contract.command_limits):
        notify(f"{config_path} has no command limits, so they are 1 and 0.5 m/s and 1 rad/s; --limits sets them")
    if _clip_hides_actions(contract):
        notify("while the target clip binds, the network sees the clipped last action; in training it saw the raw one")
    return policy


def read_contract(path: Path) -> Contract:
    document = read_yaml(path)
    dialect = next((kind for kind in (unitree_yaml, rl_sar_yaml) if kind.recognises(document)), rlco_yaml)
    try:
        contract = dialect.translate(document, path)
    except DescriptionError as error:
        raise RlcoError(f"{path}: {error}") from error
    if not math.isclose(contract.rate_hz, go2.CONTROL_RATE_HZ, rel_tol=1e-3):
        raise RlcoError(f"{path}: made for {contract.rate_hz:g} Hz, but the robot runs at {go2.CONTROL_RATE_HZ} Hz")
    pose = np.array(contract.in_motor_order(contract.default_pose))
    for joint in np.flatnonzero((pose < go2.JOINT_LOWER) | (pose > go2.JOINT_UPPER)):
        raise RlcoError(
            f"{path}: the default pose puts {go2.JOINT_NAMES[joint]} at {pose[joint]:g} rad, outside its range; "
            "check that it follows the joint order"
        )
    return contract


def _read_model(data: bytes, path: Path, input_size: int, notify: Notify) -> onnx.ModelProto:
    # Someone who imports a `.onnx` expects no code to run, whatever is inside it.
    if path.suffix.lower() == ".onnx" or not data.startswith(_ZIP_SIGNATURE):
        return network.read_onnx(data, path)
    _require_torchscript(data, path)
    if not find_spec("torch"):
        raise RlcoError(f"{path}: TorchScript needs torch; run `pip install torch`, or export the network as ONNX")
    notify(f"{path} is TorchScript, and importing it runs the code inside; import only files that you trust")
    from rlco_training.importing import torchscript  # Slow, and optional.

    return torchscript.convert(data, input_size, path)


def _require_torchscript(data: bytes, path: Path) -> None:
    try:
        members = zipfile.ZipFile(io.BytesIO(data)).infolist()
    except (zipfile.BadZipFile, ValueError, NotImplementedError) as error:
        raise RlcoError(f"{path}: not a whole TorchScript file") from error
    if not any(member.filename.endswith("/constants.pkl") for member in members):
        raise RlcoError(
            f"{path}: a training checkpoint or other archive; export the policy first, with its play script"
        )
    if sum(member.file_size for member in members) > 2 * MAX_POLICY_MB * MEGABYTE:
        raise RlcoError(f"{path}: unpacks to more than twice the limit of {MAX_POLICY_MB} MB")


def _clip_hides_actions(contract: Contract) -> bool:
    """The last action is worked out from the last target, which no longer tells it once it has been clipped."""
    low, high = contract.target_clip
    lower, upper = go2.JOINT_LOWER[list(contract.motors)], go2.JOINT_UPPER[list(contract.motors)]
    can_bind = np.any(low > lower - _TARGET_OVERSHOOT_RAD) or np.any(high < upper + _TARGET_OVERSHOOT_RAD)
    return bool(can_bind) and any(term.signal == "last_action" for term in contract.terms)
