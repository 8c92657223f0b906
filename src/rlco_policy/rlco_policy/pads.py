"""Sticks and buttons, whether a gamepad's or the remote's, read through a map in YAML."""

import math
from collections.abc import Sequence
from dataclasses import astuple, dataclass, field
from pathlib import Path
from typing import Annotated, Literal, NamedTuple

from annotated_types import Ge, Lt, MinLen
from pydantic import NonNegativeInt

from rlco_policy.command import STILL, Twist, finite_or_still
from rlco_policy.errors import RlcoError
from rlco_policy.user_files import read_yaml, strict_schema, validate

Action = Literal["damp", "stand", "walk", "lie_down", "next_policy", "rollback", "marker", "hand_back"]
BUILT_IN_MAPS = Path(__file__).parent / "controls"
GAMEPADS = ("xbox", "playstation")
FULL_TURN_RATE = 1.2
_AXIS_PRESSED = 0.5


@dataclass(frozen=True)
class Sticks:
    forward: NonNegativeInt
    left: NonNegativeInt
    turn: NonNegativeInt


@dataclass(frozen=True)
class AxisButton:
    """A trigger, or an arm of the direction pad."""

    axis: NonNegativeInt
    towards: Literal[-1, 1]


@strict_schema
@dataclass(frozen=True)
class PadMap:
    sticks: Sticks
    buttons: dict[str, NonNegativeInt | AxisButton]
    actions: dict[Action, Annotated[list[str], MinLen(1)]]
    hold_to_drive: str | None = None
    inverted: list[Literal["forward", "left", "turn"]] = field(default_factory=list)
    dead_zone: Annotated[float, Ge(0), Lt(1)] = 0.1

    def __post_init__(self) -> None:
        for name in [*(name for chord in self.actions.values() for name in chord), self.hold_to_drive]:
            if name is not None and name not in self.buttons:
                raise ValueError(f"{name!r} is not under `buttons`")
        if len({frozenset(chord) for chord in self.actions.values()}) < len(self.actions):
            raise ValueError("two actions have the same buttons")


def remote_map() -> PadMap:
    return _read_map(BUILT_IN_MAPS / "remote.yaml")


def gamepad_map(name_or_path: str) -> PadMap:
    path = BUILT_IN_MAPS / f"{name_or_path}.yaml" if name_or_path in GAMEPADS else Path(name_or_path).expanduser()
    if not path.exists():
        raise RlcoError(f"{path}: no such gamepad map; name a file, or one of {', '.join(GAMEPADS)}")
    pad_map = _read_map(path)
    if pad_map.hold_to_drive is None:
        raise RlcoError(f"{path}: hold_to_drive: a gamepad needs this button")
    return pad_map


def _read_map(path: Path) -> PadMap:
    return validate(PadMap, read_yaml(path), path)


class Reading(NamedTuple):
    twist: Twist
    engaged: bool
    """The operator means to drive, if only to stand still."""
    actions: list[Action]


class Pad:
    def __init__(self, pad_map: PadMap, max_speed: float) -> None:
        self._map = pad_map
        full = {"forward": max_speed, "left": max_speed / 2, "turn": FULL_TURN_RATE}
        scales = [-scale if name in pad_map.inverted else scale for name, scale in full.items()]
        self._sticks = list(zip(astuple(pad_map.sticks), scales, strict=True))
        self._held: set[str] = set()

    def read(self, axes: Sequence[float], buttons: Sequence[int]) -> Reading:
        """Axes and buttons that the pad lacks count as centred and released."""
        held = {name for name, button in self._map.buttons.items() if _is_down(button, axes, buttons)}
        actions = self._newly_pressed(held)
        self._held = held
        vx, vy, wz = (self._deflection(_at(axes, index)) * scale for index, scale in self._sticks)
        twist = finite_or_still((vx, vy, wz))
        if self._map.hold_to_drive is None:
            return Reading(twist, any(twist), actions)
        engaged = self._map.hold_to_drive in held
        return Reading(twist if engaged else STILL, engaged, actions)

    def _newly_pressed(self, held: set[str]) -> list[Action]:
        """Damping silences every other action, and a chord silences the shorter ones within it."""
        chords = {action: set(chord) for action, chord in self._map.actions.items() if held.issuperset(chord)}
        if "damp" in chords:
            chords = {"damp": chords["damp"]}
        return [
            action
            for action, chord in chords.items()
            if not chord <= self._held and not any(chord < other for other in chords.values())
        ]

    def _deflection(self, value: float) -> float:
        """Exactly zero within the dead zone, and rising from zero beyond it."""
        if not math.isfinite(value):
            return math.nan
        beyond = min(abs(value), 1.0) - self._map.dead_zone
        return math.copysign(beyond, value) / (1 - self._map.dead_zone) if beyond > 0 else 0.0


def _is_down(button: int | AxisButton, axes: Sequence[float], buttons: Sequence[int]) -> bool:
    if isinstance(button, AxisButton):
        return _at(axes, button.axis) * button.towards > _AXIS_PRESSED
    return bool(_at(buttons, button))


def _at(values: Sequence[float], index: int) -> float:
    return values[index] if index < len(values) else 0
