"""The whole kernel for one group of robots, as code that a numba function for either target can call."""

import hashlib
from collections.abc import Callable
from enum import IntFlag
from pathlib import Path
from typing import Any

import numpy as np
from llvmlite import ir
from numba import types

from rlco_policy import go2
from rlco_sim import grid
from rlco_sim import table as layout
from rlco_sim.kernel.advance import advance
from rlco_sim.kernel.collision import Tile
from rlco_sim.kernel.memory import Matrix
from rlco_sim.kernel.sense import ground_at, sense
from rlco_sim.table import ROWS, Robots, build_robots


class Stage(IntFlag):
    ADVANCE = 1
    SENSE = 2
    SCAN = 4


def definition(width: int, stage: Stage) -> Callable:
    """For numba's `intrinsic`: runs `stage` for the `width` robots from `first` on.

    A scan is shared among `parts` calls, of which this is number `part`.
    """

    def typed(
        _: Any, table: Any, cells: Any, records: Any, points: Any, scan: Any, first: Any, part: Any, parts: Any
    ) -> tuple:
        def emit(context: Any, builder: ir.IRBuilder, signature: Any, values: list[ir.Value]) -> ir.Value:
            *arrays, first_robot, first_point, point_stride = values
            matrices = [
                Matrix(builder, context.make_array(kind)(context, builder, array), first_robot, width)
                for kind, array in zip(signature.args, arrays, strict=False)
            ]
            _emit_stage(stage, (first_point, point_stride), *matrices)
            return context.get_dummy_value()

        return types.void(table, cells, records, points, scan, *[types.int64] * 3), emit

    return typed


def source_digest() -> str:
    """numba's cache watches only an entry's own file and closed-over values, so each entry closes over this."""
    paths = [*sorted(Path(__file__).parent.glob("*.py")), *(Path(str(m.__file__)) for m in (go2, grid, layout))]
    return hashlib.sha256(b"".join(path.read_bytes() for path in paths)).hexdigest()


def _emit_stage(
    stage: Stage, share: tuple, table: Matrix, cells: Matrix, records: Matrix, points: Matrix, scan: Matrix
) -> None:
    robots: Robots = build_robots(lambda rows: np.array([table.read(row) for row in rows]).squeeze()[()])
    tile = Tile(cells, records, robots.tile)
    if stage is Stage.SCAN:
        with points.each_row(2, *share) as (row, offset):
            scan.write(row, robots.position_w[2] - ground_at(robots.position_w, robots.heading, offset, tile))
        return
    for name, values in (advance if stage is Stage.ADVANCE else sense)(robots, tile).items():
        for row, value in zip(ROWS[name], np.ravel(values), strict=True):
            table.write(row, value)
