"""The short routine that the sweeps and the hardware cases repeat: forward, an arc, sideways, back, with a shove."""

from typing import NamedTuple

import numpy as np

from rlco_policy import go2
from rlco_training.evaluation.trial import Trial, Twist

SECONDS = 6.0
MOST_ERROR = 0.35
_SHOVE_AT, _SHOVE_SPEED = 2.0, 0.7
_TIMES = (0.0, 0.6, 1.8, 2.2, 3.2, 3.7, 4.5, 5.0)
_MOVES = [(0.0, 0.0, 0.0), (1.0, 0.0, 0.0), (0.6, 0.0, 0.8), (0.0, 0.5, 0.0), (-0.6, 0.0, -0.5)]
_COMMANDS = np.repeat(_MOVES, 2, 0)[1:-1]
_PLAN = np.transpose([np.interp(np.arange(0, SECONDS, go2.CONTROL_DT), _TIMES, axis) for axis in _COMMANDS.T])

METHOD = (
    f"The drill is {SECONDS:g} s of walking forward, in an arc, sideways and backward, with a shove of {_SHOVE_SPEED} "
    f"m/s. It is passed when the robot stays up and its mean velocity error is under {MOST_ERROR} m/s."
)


class Verdict(NamedTuple):
    passed: bool
    speed_error: float
    """NaN after a fall."""


class Drill:
    """A driver that also shoves the robot and keeps score."""

    def __init__(self, trial: Trial) -> None:
        self._trial, self._twists = trial, list[np.ndarray]()

    def __call__(self, time: float, rotation: np.ndarray) -> Twist:
        step = len(self._twists)
        if step == round(_SHOVE_AT * go2.CONTROL_RATE_HZ):
            self._trial.shove(_SHOVE_SPEED)
        self._twists.append(self._trial.robot.twist)
        return _PLAN[step]

    def verdict(self) -> Verdict:
        if not self._trial.standing:
            return Verdict(False, np.nan)
        error = float(np.linalg.norm((self._twists - _PLAN)[:, :2], axis=1).mean())
        return Verdict(error < MOST_ERROR, error)
