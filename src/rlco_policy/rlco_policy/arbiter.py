"""Decides who drives: an operator from the moment they touch a control until they hand back, and else `/cmd_vel`."""

import math
from typing import NamedTuple

from rlco_policy.command import STALE_AFTER, STILL, Twist, finite_or_still

SOFTWARE = "cmd_vel"
NOBODY = "none"


class Choice(NamedTuple):
    source: str
    twist: Twist
    age: float
    """Seconds since the source was last heard."""


class _Input(NamedTuple):
    twist: Twist
    heard_at: float
    engaged: bool = False


class Arbiter:
    def __init__(self) -> None:
        self._software = _Input(STILL, -math.inf)
        self._operator: str | None = None
        self._input = self._software
        """The latest from that operator."""

    def hear_software(self, twist: Twist, now: float) -> None:
        self._software = _Input(finite_or_still(twist), now)

    def hear_operator(self, source: str, twist: Twist, engaged: bool, now: float) -> None:
        """Between two operators, the one who is driving keeps the robot until they let go."""
        busy = self._operator is not None and self._input.engaged and now - self._input.heard_at <= STALE_AFTER
        if engaged and not busy:
            self._operator = source
        if source == self._operator:
            self._input = _Input(finite_or_still(twist), now, engaged)

    def lose_operator(self, source: str) -> None:
        """The robot stops at once. A lost operator has not handed back, so software does not take over."""
        if source == self._operator:
            self._input = _Input(STILL, self._input.heard_at)

    def hand_back(self) -> None:
        self._operator = None

    def choose(self, now: float) -> Choice:
        source, heard = (SOFTWARE, self._software) if self._operator is None else (self._operator, self._input)
        age = now - heard.heard_at
        if math.isinf(age):
            return Choice(NOBODY, STILL, 0.0)
        return Choice(source, heard.twist if age <= STALE_AFTER else STILL, age)
