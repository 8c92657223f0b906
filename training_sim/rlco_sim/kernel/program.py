"""The whole kernel for one group of robots, as code that a numba function for either target can call."""

from collections.abc import Callable
from enum import IntFlag
from typing import Any

import numpy as np
from llvmlite import ir
from numba import types

from rlco_sim.kernel.advance import advance
from rlco_sim.kernel.collision import Tile
from rlco_sim.kernel.memory import Matrix
from rlco_sim.kernel.sense import ground_at, sense
from rlco_sim.table import ROWS, Robots, build_robots


class Stage(IntFlag):
    ADVANCE = 1
    SENSE = 2
    SCAN = 4


def definition(width: int) -> Callable:
    """For numba's `intrinsic`: runs `stages` for the `width` robots from `first` on."""

    def typed(_: Any, table: Any, cells: Any, records: Any, points: Any, scan: Any, stages: Any, first: Any) -> tuple:
        def emit(context: Any, builder: ir.IRBuilder, signature: Any, values: list[ir.Value]) -> ir.Value:
            *arrays, wanted, first_robot = values
            matrices = [
                Matrix(builder, context.make_array(kind)(context, builder, array), first_robot, width)
                for kind, array in zip(signature.args, arrays, strict=False)
            ]
            for stage in Stage:
                with builder.if_then(
                    builder.icmp_unsigned("!=", builder.and_(wanted, wanted.type(int(stage))), wanted.type(0))
                ):
                    _emit_stage(stage, *matrices)
            return context.get_dummy_value()

        return types.void(table, cells, records, points, scan, types.int64, types.int64), emit

    return typed


def _emit_stage(stage: Stage, table: Matrix, cells: Matrix, records: Matrix, points: Matrix, scan: Matrix) -> None:
    robots: Robots = build_robots(lambda rows: np.array([table.read(row) for row in rows]).squeeze()[()])
    tile = Tile(cells, records, robots.tile)
    if stage is Stage.SCAN:
        with points.each_row(2) as (row, offset):
            scan.write(row, robots.position_w[2] - ground_at(robots.position_w, robots.heading, offset, tile))
        return
    for name, values in (advance if stage is Stage.ADVANCE else sense)(robots, tile).items():
        for row, value in zip(ROWS[name], np.ravel(values), strict=True):
            table.write(row, value)
