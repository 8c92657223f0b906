"""The kernel on CUDA: one robot to a thread, and one launch to a stage."""

from collections.abc import Callable
from typing import Any

from numba import cuda
from numba.cuda.extending import intrinsic

from rlco_sim.kernel.program import Stage, definition, source_digest

THREADS_PER_BLOCK = 32
"""One warp, so that a few thousand robots spread over all of a card's multiprocessors."""
_advance, _sense, _scan = (intrinsic(definition(1, stage)) for stage in Stage)


def entries() -> dict[Stage, Callable]:
    """The table has a column for every thread. The grid's second axis shares out the scan."""
    digest = int(source_digest()[:15], 16)

    def advance(table: Any, cells: Any, records: Any, points: Any, scan: Any) -> None:
        _ = digest
        _advance(table, cells, records, points, scan, cuda.grid(1), 0, 1)  # type: ignore[call-arg]

    def sense(table: Any, cells: Any, records: Any, points: Any, scan: Any) -> None:
        _ = digest
        _sense(table, cells, records, points, scan, cuda.grid(1), 0, 1)  # type: ignore[call-arg]

    def scan(table: Any, cells: Any, records: Any, points: Any, scan: Any) -> None:
        _ = digest
        _scan(table, cells, records, points, scan, cuda.grid(1), cuda.blockIdx.y, cuda.gridDim.y)  # type: ignore[call-arg]

    return {Stage.ADVANCE: advance, Stage.SENSE: sense, Stage.SCAN: scan}
