"""One spell of walking: the policy's targets, whether they can be trusted, and when the robot has come to rest."""

import math

import numpy as np

from rlco_policy import frame, wire
from rlco_policy.bridge.motors import MotorCommand
from rlco_policy.policy_format import MAX_KD, MAX_KP

_FIRST_TARGET_GRACE = 0.25
_MIN_KP = 0.01

_RESTED_AFTER = 1.5
"""Seconds at zero command. A tall gait needs them to settle; damped sooner, it ends propped on its hind legs."""
LONGEST_STOP = 2.4
"""Seconds. With lying down, this keeps a shutdown within `shutdown.PATIENCE`."""


class Walk:
    def __init__(self, walk_id: int, timeout: float, now: float) -> None:
        self.command: MotorCommand | None = None
        """None until the first target."""
        self._id, self._timeout = walk_id, timeout
        self._target_at = now + _FIRST_TARGET_GRACE
        self._told_to_move_at = now
        self._stop_began = math.inf
        self._flaw = ""

    def accept(self, target: np.void, state: np.void, now: float) -> bool:
        """Takes a `messages.JOINT_TARGET`, unless it is left over from an earlier walk or answers an old state."""
        if target["walk_id"] != self._id or wire.tick_difference(state["tick"], target["tick"]) > 1000 * self._timeout:
            return False
        position, kp, kd = (target[name].tolist() for name in ("position", "kp", "kd"))
        if not math.isfinite(sum(position) + sum(kp) + sum(kd)):
            self._flaw = "the joint target is non-finite"
        elif min(kp) < _MIN_KP or max(kp) > MAX_KP or min(kd) < 0 or max(kd) > MAX_KD:
            self._flaw = "the joint target has absurd gains"
        else:
            self.command, self._target_at = MotorCommand(*np.array([position, kp, kd])), now
        if any(target["frame"][frame.COMMAND].tolist()):
            self._told_to_move_at = now
        return True

    def fault(self, now: float) -> str:
        if not self._flaw and now - self._target_at > self._timeout:
            return "the joint target is stale: the policy has stopped or cannot keep time"
        return self._flaw

    def begin_stopping(self, now: float) -> None:
        self._stop_began = min(self._stop_began, now)

    def carry_on(self) -> None:
        self._stop_began = math.inf

    @property
    def stopping(self) -> bool:
        return self._stop_began < math.inf

    def has_stopped(self, now: float) -> bool:
        return now - self._told_to_move_at > _RESTED_AFTER or now - self._stop_began > LONGEST_STOP
