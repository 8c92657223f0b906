"""What a foreign network expects and returns, in the one form that every kind of description is translated to."""

import re
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Annotated, Any, Literal

import numpy as np
from annotated_types import Interval, Len
from pydantic import AfterValidator, BeforeValidator, FiniteFloat

from rlco_policy import frame
from rlco_policy.policy_format import CommandLimits
from rlco_training.bounds import Ordered

Signal = Literal[
    "angular_velocity",
    "gravity",
    "command",
    "joint_position",
    "absolute_joint_position",
    "joint_speed",
    "last_action",
    "phase",
]
Bounds = tuple[Any, Any]
"""Lower and upper, each a number or one for every value."""
UNBOUNDED = (-np.inf, np.inf)

_SIZES = {"angular_velocity": 3, "gravity": 3, "command": 3, "phase": 2}
_NOT_ON_THE_ROBOT = {
    "lin(ear)?_?vel|base_vel": "the base's linear velocity",
    "scan|height|terrain|depth|lidar|camera": "the height of the ground or of the base",
    "contact|force": "foot contact or force in physical units",
}


class DescriptionError(ValueError):
    """Something wrong in a description. Whoever knows the file's name adds it."""


def _for_every_joint(value: Any) -> Any:
    return value if isinstance(value, list) else [value] * 12


def _as_list(value: Any) -> Any:
    return value if isinstance(value, list) else [value]


def _is_permutation(motors: list[int]) -> list[int]:
    if sorted(motors) != list(range(12)):
        raise ValueError("must hold each of the Go2's 12 joints once")
    return motors


PerJoint = Annotated[list[FiniteFloat], Len(12, 12), BeforeValidator(_for_every_joint)]
Scale = Annotated[list[FiniteFloat], BeforeValidator(_as_list)]
MotorIndices = Annotated[list[int], AfterValidator(_is_permutation)]
LowHigh = Annotated[tuple[float, float], Ordered]
HistoryLength = Annotated[int, Interval(ge=1, le=frame.MAX_HISTORY)]


@dataclass(frozen=True)
class Term:
    """One observation term: a signal, then a clip, a scale and another clip. Joints are in the network's order."""

    name: str
    """As the description spells it."""
    signal: Signal
    ages: Sequence[int]
    """How many steps old each of its copies is, in the order that the network takes them."""
    scale: Sequence[float] = (1.0,)
    clip_before: Bounds = UNBOUNDED
    clip_after: Bounds = UNBOUNDED
    period: float = 1.0
    """Of a phase, s."""
    still_below: float = 0.0
    """A phase reads zero while the command's norm is under this."""

    def __post_init__(self) -> None:
        if len(self.scale) not in (1, self.size):
            raise DescriptionError(f"`{self.name}` has {self.size} values, but its scale has {len(self.scale)}")

    @property
    def size(self) -> int:
        return _SIZES.get(self.signal, 12)


@dataclass(frozen=True)
class Contract:
    """target = clip(offset + scale * clip(action)). Everything per joint is in the network's order."""

    motors: Sequence[int]
    """The motor that each of the network's joints is."""
    terms: Sequence[Term]
    by_frame: bool
    """Whether the input is one whole frame after another, rather than one term's whole history after another."""
    kp: Sequence[float]
    kd: Sequence[float]
    default_pose: Sequence[float]
    action_scale: Sequence[float]
    action_offset: Sequence[float]
    rate_hz: float
    action_clip: Bounds = UNBOUNDED
    target_clip: Bounds = UNBOUNDED
    command_limits: CommandLimits | None = None

    def __post_init__(self) -> None:
        if not self.terms:
            raise DescriptionError("no observations")
        if self.by_frame and len({len(term.ages) for term in self.terms}) > 1:
            raise DescriptionError("a history that is laid out by frame needs one length for every term")
        if not all(self.action_scale):
            raise DescriptionError("an action scale is zero")
        if np.any(np.greater(*self.action_clip)):
            raise DescriptionError("the lower action clip is above the upper one")

    @property
    def history_length(self) -> int:
        return 1 + max(max(term.ages) for term in self.terms)

    @property
    def input_size(self) -> int:
        return sum(term.size * len(term.ages) for term in self.terms)

    def layout(self) -> list[tuple[Term, int]]:
        """Each term and age, in the order of the network's input."""
        if self.by_frame:
            return [(term, term.ages[slot]) for slot in range(len(self.terms[0].ages)) for term in self.terms]
        return [(term, age) for term in self.terms for age in term.ages]

    def in_motor_order(self, values: Sequence[float]) -> list[float]:
        return [values[joint] for joint in np.argsort(self.motors)]


def require_known(names: Sequence[str], vocabulary: Mapping[str, Signal]) -> None:
    """Names every term that cannot be supplied, since each is a reason to retrain."""
    lacking = {name: what for name in names for pattern, what in _NOT_ON_THE_ROBOT.items() if re.search(pattern, name)}
    if lacking:
        raise DescriptionError(
            f"a blind Go2 cannot supply {' or '.join(f'`{name}` ({what})' for name, what in lacking.items())}; "
            "retrain with that given to the critic only"
        )
    if unknown := [f"`{name}`" for name in names if name not in vocabulary]:
        raise DescriptionError(f"cannot supply the observation {' or '.join(unknown)}; known: {', '.join(vocabulary)}")


def oldest_first(length: int) -> range:
    return range(length - 1, -1, -1)


def limits_around_zero(vx: Sequence[float], vy: Sequence[float], wz: Sequence[float]) -> CommandLimits:
    """Every policy is asked to stand still, whatever range it was trained to move in."""
    return CommandLimits(*((min(low, 0.0), max(high, 0.0)) for low, high in (vx, vy, wz)))
