"""How a kernel reads and writes its arrays, for the robots that one call handles."""

from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any

import numpy as np
from llvmlite import ir
from numba.core import cgutils

from rlco_sim.kernel.lanes import Lane, Real, lane_type

_FLOAT, _INT = ir.FloatType(), ir.IntType(32)


class Matrix:
    """A C-contiguous float32 array in memory. `first` is the first of this call's `width` robots."""

    def __init__(self, builder: ir.IRBuilder, array: Any, first: ir.Value, width: int) -> None:
        self._builder, self._data, self._first, self._width = builder, array.data, first, width
        self._shape = cgutils.unpack_tuple(builder, array.shape)
        self._lane = lane_type(_FLOAT, width)

    def size(self, axis: int) -> Lane:
        return self._for_all(self._builder.sitofp(self._builder.trunc(self._shape[axis], _INT), _FLOAT))

    def read(self, row: int | ir.Value) -> Lane:
        """From an array with one column per robot."""
        return Lane(self._builder, self._builder.load(self._address(row, self._first, self._lane), align=4))

    def write(self, row: int | ir.Value, value: Real) -> None:
        lane = Lane(self._builder, ir.Constant(self._lane, None)).like(value)
        self._builder.store(lane.value, self._address(row, self._first, self._lane), align=4)

    @contextmanager
    def each_row(self, columns: int, start: ir.Value, stride: ir.Value) -> Iterator[tuple[ir.Value, np.ndarray]]:
        """A loop over the rows of an array that all robots share, giving each row's index and values."""
        with cgutils.for_range_slice(self._builder, start, self._shape[0], stride) as (row, _):
            addresses = [self._address(row, self._first.type(column), _FLOAT) for column in range(columns)]
            yield row, np.array([self._for_all(self._builder.load(address)) for address in addresses])

    def gather(self, index: Lane, columns: int) -> list[Lane]:
        """Each robot's own row, of the array seen as [-1, columns]. A wild index stays inside the array."""
        builder = self._builder
        count = self._shape[0]
        for extent in self._shape[1:]:
            count = builder.mul(count, extent)
        last = builder.sub(builder.udiv(builder.trunc(count, _INT), _INT(columns)), _INT(1))
        last = self._for_all(last).value
        rows = builder.fptosi(index.value, last.type)
        rows = builder.select(builder.icmp_unsigned("<", rows, last), rows, last)
        starts = builder.mul(rows, ir.Constant(last.type, columns))
        if self._width == 1:
            addresses = [builder.gep(self._data, [builder.add(starts, _INT(column))]) for column in range(columns)]
            return [index.wrap(builder.load(address)) for address in addresses]
        return [index.wrap(column) for column in self._load_transposed(starts, columns)]

    def _load_transposed(self, starts: ir.Value, columns: int) -> list[ir.Value]:
        """One wide load per robot and some shuffles: several times faster than the CPU's gather instruction."""
        builder, row_type = self._builder, ir.VectorType(_FLOAT, columns).as_pointer()
        addresses = [builder.gep(self._data, [builder.extract_element(starts, _INT(i))]) for i in range(self._width)]
        parts = [builder.load(builder.bitcast(address, row_type), align=4) for address in addresses]
        while len(parts) > 1:
            pairs = zip(parts[::2], parts[1::2], strict=True)
            parts = [self._shuffle(a, b, range(2 * a.type.count)) for a, b in pairs]
        return [self._shuffle(parts[0], parts[0], range(c, columns * self._width, columns)) for c in range(columns)]

    def _shuffle(self, a: ir.Value, b: ir.Value, picks: range | list[int]) -> ir.Value:
        return self._builder.shuffle_vector(a, b, ir.Constant(ir.VectorType(_INT, len(picks)), list(picks)))

    def _address(self, row: int | ir.Value, column: ir.Value, kind: ir.Type) -> ir.Value:
        builder = self._builder
        offset = builder.add(builder.mul(column.type(row) if isinstance(row, int) else row, self._shape[1]), column)
        return builder.bitcast(builder.gep(self._data, [offset]), kind.as_pointer())

    def _for_all(self, scalar: ir.Value) -> Lane:
        if self._width == 1:
            return Lane(self._builder, scalar)
        single = self._builder.insert_element(ir.Constant(ir.VectorType(scalar.type, 1), None), scalar, _INT(0))
        return Lane(self._builder, self._shuffle(single, single, [0] * self._width))
