"""A batch of robots on tiles of ground: the interface of every back end, and the fused one on the CPU."""

from collections.abc import Sequence
from typing import Any

import numpy as np

from rlco_policy import go2
from rlco_sim.grid import rasterise
from rlco_sim.ground import Ground
from rlco_sim.kernel import cpu
from rlco_sim.kernel.program import Stage
from rlco_sim.table import ROW_COUNT, view_robots


class Physics:
    """Write inputs and state into `robots`, call `step`, and read the results from the same arrays.

    A robot stays on the tile that `robots.tile` names, which repeats beyond `tile_size`. `scan_points` are metres
    ahead and to the left of the base.
    """

    _GROUP = cpu.WIDTH
    """The kernel takes this many robots at a time."""

    def __init__(
        self,
        count: int,
        tiles: Sequence[Ground],
        tile_size: tuple[float, float],
        scan_points: Sequence[tuple[float, float]] = (),
    ) -> None:
        padded = -(-count // self._GROUP) * self._GROUP
        table, scan = np.zeros((ROW_COUNT, padded), np.float32), np.zeros((len(scan_points), padded), np.float32)
        nominal = view_robots(table)
        nominal.position_w[:, 2], nominal.quaternion[:, 0] = 0.34, 1
        nominal.joint_position[:] = nominal.target[:] = go2.STANDING_POSE
        nominal.delayed_targets[:] = np.tile(go2.STANDING_POSE, 2)
        nominal.kp[:], nominal.kd[:], nominal.strength[:] = 30, 0.75, 1
        nominal.friction[:], nominal.joint_friction[:] = 0.8, go2.JOINT_FRICTION
        points = np.array(scan_points, np.float32).reshape(-1, 2)
        self._arrays = [self._own(array) for array in (table, *rasterise(tiles, tile_size), points, scan)]
        self.tiles, self.table = tiles, self._arrays[0][:, :count]
        self.robots = view_robots(self.table)
        self.scan = self._arrays[-1][:, :count].T
        """[robots, points]: the base's height above each point, as of the last `observe`."""

    def step(self) -> None:
        """Advance one control step, and sense."""
        self._run(Stage.ADVANCE | Stage.SENSE)

    def observe(self) -> None:
        """Sense again after state was written, and scan the ground."""
        self._run(Stage.SENSE | Stage.SCAN)

    def _own(self, array: np.ndarray) -> Any:
        return array

    def _run(self, stages: Stage) -> None:
        cpu.run(*self._arrays, int(stages))
