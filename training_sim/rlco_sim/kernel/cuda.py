"""The kernel on CUDA: one robot to a thread."""

from typing import Any

from numba import cuda
from numba.cuda.extending import intrinsic

from rlco_sim.kernel.program import definition

THREADS_PER_BLOCK = 32
"""One warp, so that a few thousand robots spread over all of a card's multiprocessors."""
_run_robot = intrinsic(definition(width=1))


def entry(table: Any, cells: Any, records: Any, points: Any, scan: Any, stages: int) -> None:
    robot: int = cuda.grid(1)  # type: ignore[call-arg]
    if robot < table.shape[1]:
        _run_robot(table, cells, records, points, scan, stages, robot)
