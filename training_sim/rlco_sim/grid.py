"""Tiles of ground, rasterised for the fused simulator. Each tile repeats for ever in x and y.

A 5 cm cell names a record: the plane of its top, and the nearest vertical edge along x and along y. One look-up thus
finds all that a sphere can touch, and equal records are stored once, so that they stay in cache.
"""

from collections.abc import Sequence
from typing import Any, NamedTuple

import numpy as np

from rlco_sim.ground import Ground

CELL = 0.05
MAX_CELLS = 2**24
"""Kernels index cells in float32."""
_EDGE_REACH_CELLS = 2
_LEAST_EDGE = 0.002
_NO_EDGE = 1e3


class Record(NamedTuple):
    height_at_origin: Any
    slope_x: Any
    slope_y: Any
    edge_x: Any
    beyond_x: Any
    """The height of the ground on the far side of `edge_x`."""
    edge_y: Any
    beyond_y: Any
    padding: Any


class Grid(NamedTuple):
    cells: np.ndarray
    """[tiles, nx, ny] indices into `records`."""
    records: np.ndarray


def rasterise(tiles: Sequence[Ground], size: tuple[float, float]) -> Grid:
    """Each tile is the part of its ground within `size`, centred on the origin. Edges snap to the cells."""
    x, y = ((np.arange(round(side / CELL)) + 0.5) * CELL - side / 2 for side in size)
    if len(tiles) * len(x) * len(y) > MAX_CELLS:
        raise ValueError(f"the ground is larger than the limit of {MAX_CELLS * CELL**2:.0f} square metres")
    cells, records, count = [], [], 0
    for ground in tiles:
        per_cell = _records(ground, x, y).reshape(-1, len(Record._fields))
        # Sorting one mixed number per row finds the distinct rows far faster than sorting rows.
        mixed = (per_cell * np.sqrt([2, 3, 5, 7, 11, 13, 17, 19])).sum(1)
        _, firsts, inverse = np.unique(mixed, return_index=True, return_inverse=True)
        cells.append(count + inverse.reshape(len(x), len(y)))
        records.append(per_cell[firsts])
        count += len(firsts)
    return Grid(np.array(cells, np.float32), np.concatenate(records).astype(np.float32))


def _records(ground: Ground, x: np.ndarray, y: np.ndarray) -> np.ndarray:
    height, plane = np.full((len(x), len(y)), -np.inf), np.zeros((3, len(x), len(y)))
    for slab in ground:
        rows, columns = slice(*np.searchsorted(x, slab.x)), slice(*np.searchsorted(y, slab.y))
        top = slab.top(x[rows, None], y[None, columns])
        highest = top > height[rows, columns]
        np.copyto(height[rows, columns], top, where=highest)
        np.copyto(plane[:, rows, columns], np.reshape([slab.top(0, 0), *slab.slope], (3, 1, 1)), where=highest)
    if np.isinf(height).any():
        raise ValueError("the slabs must cover the whole tile")
    along_x = _nearest_edge(height, plane[1], x)
    along_y = [values.T for values in _nearest_edge(height.T, plane[2].T, y)]
    return np.stack([*plane, *along_x, *along_y, np.zeros_like(height)], axis=-1)


def _nearest_edge(height: np.ndarray, slope: np.ndarray, centres: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """Along the first axis: where each cell's nearest edge is, and the height beyond it."""
    position, beyond = np.full_like(height, _NO_EDGE), np.zeros_like(height)
    for distance in reversed(range(_EDGE_REACH_CELLS)):
        for side in (-1, 1):
            near_side = np.roll(height + side * slope * CELL / 2, -side * distance, axis=0)
            far_side = np.roll(height - side * slope * CELL / 2, -side * (distance + 1), axis=0)
            # Two planes that meet inside a cell make a crease, not an edge.
            crease = np.abs(np.roll(slope, -side * distance, 0) - np.roll(slope, -side * (distance + 1), 0)) * CELL / 2
            is_edge = np.abs(far_side - near_side) > _LEAST_EDGE + crease
            np.copyto(position, centres[:, None] + side * (distance + 0.5) * CELL, where=is_edge)
            np.copyto(beyond, far_side, where=is_edge)
    return position, beyond
