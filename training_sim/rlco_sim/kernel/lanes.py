"""Numbers that stand for one value per robot.

Arithmetic on a `Lane` emits an LLVM instruction into the function that numba is compiling: a SIMD instruction over
several robots on the CPU, a scalar one on CUDA, and always float32. Lanes sit in ordinary numpy object arrays and
named tuples, so the physics is written once, as numpy. Python runs it only at compile time; that unrolls its loops
and rules out branches on data, for which there is `where`.
"""

from collections.abc import Callable
from typing import Any, TypeVar

import numpy as np
from llvmlite import ir
from numba.core import cgutils

Real = Any
"""A `Lane` or a float."""
Tree = TypeVar("Tree")
"""A `Real`, or arrays and tuples of them."""


def _arithmetic(instruction: str, reflected: bool = False) -> Callable:
    def operate(self: "Lane", other: Real) -> Real:
        if isinstance(other, np.ndarray):
            return NotImplemented
        if not isinstance(other, Lane):
            # Sparse constants (axes, offsets, triangular factors) then cost nothing.
            if (instruction, other) in (("fadd", 0), ("fmul", 1)):
                return self
            if (instruction, other) == ("fmul", 0):
                return 0.0
        operands = (self.value, self.like(other).value)
        return self.wrap(getattr(self.builder, instruction)(*operands[:: -1 if reflected else 1], flags=["fast"]))

    return operate


class Lane:
    def __init__(self, builder: ir.IRBuilder, value: ir.Value) -> None:
        self.builder, self.value = builder, value

    __add__ = __radd__ = _arithmetic("fadd")
    __mul__ = __rmul__ = _arithmetic("fmul")
    __sub__, __rsub__ = _arithmetic("fsub"), _arithmetic("fsub", reflected=True)
    __truediv__, __rtruediv__ = _arithmetic("fdiv"), _arithmetic("fdiv", reflected=True)

    def __neg__(self) -> "Lane":
        return self * -1.0

    def __abs__(self) -> "Lane":
        return maximum(self, -self)

    def __lt__(self, other: Real) -> "Lane":
        return self.wrap(self.builder.fcmp_ordered("<", self.value, self.like(other).value, flags=["fast"]))

    def __gt__(self, other: Real) -> "Lane":
        return self.like(other) < self

    def __and__(self, other: "Lane") -> "Lane":
        return self.wrap(self.builder.and_(self.value, other.value))

    def __bool__(self) -> bool:
        raise TypeError("a kernel cannot branch on data; use `where`")

    @property
    def width(self) -> int:
        return getattr(self.value.type, "count", 1)

    def wrap(self, value: ir.Value) -> "Lane":
        return Lane(self.builder, value)

    def like(self, number: Real) -> "Lane":
        if isinstance(number, Lane):
            return number
        return self.wrap(ir.Constant(lane_type(ir.FloatType(), self.width), float(number)))


def lane_type(element: ir.Type, width: int) -> ir.Type:
    return ir.VectorType(element, width) if width > 1 else element


def map_leaves(function: Callable, first: Any, *others: Any) -> Any:
    """`function` of the corresponding numbers of equally shaped trees."""
    if isinstance(first, tuple):
        parts = [map_leaves(function, *children) for children in zip(first, *others, strict=True)]
        return first._make(parts) if hasattr(first, "_make") else tuple(parts)
    return np.frompyfunc(function, 1 + len(others), 1)(first, *others)


def where(condition: Lane, if_true: Any, if_false: Any) -> Any:
    def select(a: Real, b: Real) -> Real:
        if not isinstance(a, Lane) and not isinstance(b, Lane) and a == b:
            return a
        return condition.wrap(condition.builder.select(condition.value, *(condition.like(x).value for x in (a, b))))

    return map_leaves(select, if_true, if_false)


def minimum(a: Real, b: Real) -> Real:
    return where(a < b, a, b)


def maximum(a: Real, b: Real) -> Real:
    return where(a > b, a, b)


def clip(x: Real, low: Real, high: Real) -> Real:
    return minimum(maximum(x, low), high)


def sqrt(x: Lane) -> Lane:
    name, kind = f"llvm.sqrt.{f'v{x.width}' if x.width > 1 else ''}f32", x.value.type
    function = cgutils.get_or_insert_function(x.builder.module, ir.FunctionType(kind, [kind]), name)
    return x.wrap(x.builder.call(function, [x.value]))


def floor(x: Lane) -> Lane:
    """Through an integer, because CUDA's compiler lacks LLVM's floor."""
    whole = x.builder.fptosi(x.value, lane_type(ir.IntType(32), x.width))
    towards_zero = x.wrap(x.builder.sitofp(whole, x.value.type))
    return where(towards_zero > x, towards_zero - 1, towards_zero)


def sin_cos(angle: Lane) -> tuple[Lane, Lane]:
    """To float32 accuracy for |angle| < 5. A series, because libm would take the robots one at a time."""
    x = angle * 0.25
    x2 = x * x
    sin = x * np.polyval([-1 / 39916800, 1 / 362880, -1 / 5040, 1 / 120, -1 / 6, 1], np.array([x2]))[0]
    cos = np.polyval([-1 / 3628800, 1 / 40320, -1 / 720, 1 / 24, -1 / 2, 1], np.array([x2]))[0]
    for _ in range(2):
        sin, cos = 2 * sin * cos, 1 - 2 * sin * sin
    return sin, cos


def repeat(count: int, body: Callable[[Tree], Tree], start: Tree, like: Lane) -> Tree:
    """`body` applied `count` times, as a real loop rather than `count` copies of its code."""
    builder = like.builder
    slots = map_leaves(lambda x: like.wrap(cgutils.alloca_once_value(builder, like.like(x).value)), start)

    def load() -> Tree:
        return map_leaves(lambda slot: like.wrap(builder.load(slot.value)), slots)

    with cgutils.for_range(builder, ir.Constant(ir.IntType(32), count)):
        map_leaves(lambda slot, x: builder.store(like.like(x).value, slot.value), slots, body(load()))
    return load()
