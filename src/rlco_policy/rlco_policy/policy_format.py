"""The metadata of policy format 1: JSON under the ONNX metadata key `rlco`. See docs/policy-format.md."""

import hashlib
import json
from dataclasses import asdict, dataclass, field
from typing import Annotated, Any, Literal

from annotated_types import Ge, Gt, Le, Len
from pydantic import FiniteFloat

from rlco_policy.errors import RlcoError
from rlco_policy.user_files import validate

FORMAT = 1
METADATA_KEY = "rlco"
MAX_POLICY_MB = 64
MAX_KP, MAX_KD = 150, 10

Provider = Literal["cpu", "cuda", "tensorrt"]
PerJoint = Len(12, 12)
Range = tuple[Annotated[FiniteFloat, Le(0)], Annotated[FiniteFloat, Ge(0)]]


@dataclass(frozen=True)
class CommandLimits:
    vx: Range
    vy: Range
    wz: Range


@dataclass(frozen=True)
class Check:
    """One reference case, which loading replays."""

    history: list[list[FiniteFloat]]
    joint_target: Annotated[list[FiniteFloat], PerJoint]
    clock: FiniteFloat = 0.0


@dataclass(frozen=True)
class Metadata:
    kp: Annotated[list[Annotated[float, Gt(0), Le(MAX_KP)]], PerJoint]
    kd: Annotated[list[Annotated[float, Gt(0), Le(MAX_KD)]], PerJoint]
    default_pose: Annotated[list[FiniteFloat], PerJoint]
    command_limits: CommandLimits
    rate_hz: Annotated[FiniteFloat, Gt(0)]
    format: int = FORMAT
    checks: list[Check] = field(default_factory=list)
    provenance: dict[str, Any] = field(default_factory=dict)

    def to_json(self) -> str:
        return json.dumps(asdict(self))


def policy_id(data: bytes) -> str:
    return hashlib.sha256(data).hexdigest()[:12]


def parse_metadata(text: str, source: object) -> Metadata:
    try:
        values = json.loads(text)
        version = values["format"]
    except (ValueError, KeyError, TypeError, RecursionError) as error:
        raise RlcoError(f"{source}: its `{METADATA_KEY}` metadata is not JSON with a `format`") from error
    if version != FORMAT:
        raise RlcoError(f"{source}: policy format {version!r}, but this release reads format {FORMAT}; upgrade rlco")
    return validate(Metadata, values, source)
