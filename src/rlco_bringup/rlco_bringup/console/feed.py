"""What passes between the console and the robot behind it."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from typing import Literal, Protocol

import numpy as np

Action = Literal["stand", "walk", "lie_down", "damp", "stop", "hand_back", "rollback", "push", "reset"]


@dataclass
class Motion:
    position_w: np.ndarray
    quaternion: np.ndarray
    """w first."""
    joint_position: np.ndarray
    torque: np.ndarray
    command: np.ndarray
    """vx, vy, wz."""
    twist: np.ndarray
    """What the robot makes of `command`."""


@dataclass(frozen=True)
class Headline:
    mode: str
    reason: str
    policy: str = ""
    policy_event: str = ""
    alerts: Sequence[str] = ()
    readings: Mapping[str, str] = field(default_factory=dict)


class Controls(Protocol):
    """Called on the server's threads."""

    def press(self, action: Action) -> None: ...

    def swap(self, name: str, data: bytes) -> None: ...
