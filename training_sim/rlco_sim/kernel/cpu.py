"""The kernel on the CPU: sixteen robots to a SIMD register, and groups of them across numba's threads."""

from collections.abc import Callable

import numba
import numpy as np
from numba.extending import intrinsic

from rlco_sim.kernel.program import Stage, definition, source_digest

WIDTH = 16
_advance, _sense, _scan = (intrinsic(definition(WIDTH, stage)) for stage in Stage)
_ADVANCE, _SENSE, _SCAN = map(int, Stage)


def _build(digest: str) -> Callable:
    @numba.njit(parallel=True, cache=True)
    def run(
        table: np.ndarray, cells: np.ndarray, records: np.ndarray, points: np.ndarray, scan: np.ndarray, stages: int
    ) -> None:
        _ = digest
        for group in numba.prange(table.shape[1] // WIDTH):
            if stages & _ADVANCE:
                _advance(table, cells, records, points, scan, group * WIDTH, 0, 1)
            if stages & _SENSE:
                _sense(table, cells, records, points, scan, group * WIDTH, 0, 1)
            if stages & _SCAN:
                _scan(table, cells, records, points, scan, group * WIDTH, 0, 1)

    return run


run = _build(source_digest())
