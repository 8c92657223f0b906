"""How alike the left and right legs work, over all the time that the legs move."""

from typing import NamedTuple

import numpy as np

from rlco_policy import go2

_MOVING = 0.5
"""rad/s, as the mean over the joints."""


class Pair(NamedTuple):
    left: float
    right: float

    @property
    def asymmetry(self) -> float:
        """Robinson's symmetry index, in %: positive where the left is greater."""
        return 200 * (self.left - self.right) / (self.left + self.right) if self.left + self.right else 0.0


class Symmetry:
    def __init__(self) -> None:
        self._count, self._squares = 0, np.zeros((2, 12))

    def add(self, states: np.ndarray) -> None:
        motors = states["motor_state"]
        values = np.array([motors["tau_est"], motors["dq"]], float)
        moving = (np.abs(values[1]).mean(1) > _MOVING) & np.isfinite(values).all((0, 2))
        self._count += int(moving.sum())
        self._squares += np.square(values[:, moving]).sum(1)

    def pairs(self) -> dict[str, tuple[Pair, Pair]]:
        """RMS torque and RMS speed by joint pair; none if the legs never moved."""
        if not self._count:
            return {}
        torque, speed = np.sqrt(self._squares / self._count).reshape(
            2, 2, 2, 3
        )  # [fore and hind, right and left, part]
        return {
            f"{end} {part}": (Pair(*torque[row, ::-1, column].tolist()), Pair(*speed[row, ::-1, column].tolist()))
            for row, end in enumerate(("front", "rear"))
            for column, part in enumerate(go2.LEG_PARTS)
        }
