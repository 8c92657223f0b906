"""The kernel on the CPU: sixteen robots to a SIMD register, and groups of them across numba's threads."""

import hashlib
from collections.abc import Callable
from pathlib import Path

import numba
import numpy as np
from numba.extending import intrinsic

from rlco_policy import go2
from rlco_sim import grid, table
from rlco_sim.kernel.program import definition

WIDTH = 16
_run_group = intrinsic(definition(WIDTH))


def _source_digest() -> str:
    paths = [*sorted(Path(__file__).parent.glob("*.py")), *(Path(str(m.__file__)) for m in (go2, grid, table))]
    return hashlib.sha256(b"".join(path.read_bytes() for path in paths)).hexdigest()


def _build(digest: str) -> Callable:
    @numba.njit(parallel=True, cache=True)
    def run(
        table: np.ndarray, cells: np.ndarray, records: np.ndarray, points: np.ndarray, scan: np.ndarray, stages: int
    ) -> None:
        # numba's cache watches only this file and closed-over values; the digest makes it watch the physics too.
        _ = digest
        for group in numba.prange(table.shape[1] // WIDTH):
            _run_group(table, cells, records, points, scan, stages, group * WIDTH)

    return run


run = _build(_source_digest())
