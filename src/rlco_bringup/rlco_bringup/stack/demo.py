"""The operator of `make walk`: steers the simulated Go2 to the end of the course and back, over and over."""

import math

from rlco_bringup.simulation.worlds import COURSE

SPEED = 0.5
_FAR_END, _NEAR_END = COURSE.x + 1.0, 0.3
_LOOK_AHEAD = 1.5
_TURN_GAIN, _MAX_TURN = 2.0, 0.9


class Shuttle:
    def __init__(self) -> None:
        self._direction = 1.0

    def command(self, x: float, y: float, yaw: float) -> tuple[float, float]:
        """Forward speed and rate of turn, towards a point ahead on the centre line."""
        if x > _FAR_END:
            self._direction = -1.0
        elif x < _NEAR_END:
            self._direction = 1.0
        error = math.remainder(math.atan2(-y, self._direction * _LOOK_AHEAD) - yaw, math.tau)
        return SPEED * max(math.cos(error), 0.0), min(max(_TURN_GAIN * error, -_MAX_TURN), _MAX_TURN)
