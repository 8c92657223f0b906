"""Spheres against the rasterised ground, in the world frame."""

from typing import NamedTuple

import numpy as np

from rlco_sim.grid import CELL, Record
from rlco_sim.kernel.algebra import norm, normalised, vector
from rlco_sim.kernel.lanes import Lane, Real, floor, maximum, minimum, where
from rlco_sim.kernel.memory import Matrix

_FAR = 1.0


class Touch(NamedTuple):
    gap: Real
    normal_w: np.ndarray


def nearer(a: Touch, b: Touch) -> Touch:
    return where(a.gap < b.gap, a, b)


class Tile:
    """The tile that each robot stands on."""

    def __init__(self, cells: Matrix, records: Matrix, index: Lane) -> None:
        self._cells, self._records, self._index = cells, records, index
        self._counts = cells.size(1), cells.size(2)

    def height(self, point_w: np.ndarray) -> Lane:
        return _top(*self._look_up(point_w))

    def touch(self, centre_w: np.ndarray, radius: float) -> tuple[Touch, Touch]:
        """A sphere against the floor beneath it, and against the nearest riser or edge."""
        record, xy = self._look_up(centre_w)
        top, z = _top(record, xy), centre_w[2]
        up = normalised(vector(-record.slope_x, -record.slope_y, 1.0))
        on_floor, on_edges = Touch((z - top) * up[2] - radius, up), []
        edges = ((record.edge_x, record.beyond_x), (record.edge_y, record.beyond_y))
        for axis, here, (edge, beyond) in zip(np.eye(3)[:2], xy, edges, strict=True):
            away = vector(*axis * (here - edge)) + vector(0.0, 0.0, maximum(z - beyond, 0.0))
            distance = norm(away)
            on_edges.append(Touch(where(beyond > top, distance - radius, _FAR), away * (1 / distance)))
            # A centre that has sunk into a riser leaves the way it came, not through the tread above.
            depth = abs(edge - here)
            sideways = Touch(-depth - radius, axis * where(edge > here, 1.0, -1.0))
            on_floor = where((beyond < z) & (depth < top - z) & (sideways.gap > on_floor.gap), sideways, on_floor)
        return on_floor, nearer(*on_edges)

    def _look_up(self, point_w: np.ndarray) -> tuple[Record, list[Lane]]:
        cell, wrapped = self._index, []
        for position, count in zip(point_w[:2], self._counts, strict=True):
            side = count * CELL
            wrapped.append(position - side * floor(position / side + 0.5))
            cell = cell * count + minimum(floor(maximum(wrapped[-1] / CELL + count / 2, 0.0)), count - 1)
        (index,) = self._cells.gather(cell, 1)
        return Record(*self._records.gather(index, len(Record._fields))), wrapped


def _top(record: Record, xy: list[Lane]) -> Lane:
    return record.height_at_origin + record.slope_x * xy[0] + record.slope_y * xy[1]
