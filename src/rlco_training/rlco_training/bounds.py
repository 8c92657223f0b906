"""Types for config fields, which carry the values that they allow."""

from typing import Annotated

from annotated_types import Ge, Gt, Le, MultipleOf
from pydantic import AfterValidator


def _ordered(span: tuple[float, float]) -> tuple[float, float]:
    if not span[0] <= span[1]:
        raise ValueError("the low end is above the high end")
    return span


Positive = Annotated[float, Gt(0)]
NonNegative = Annotated[float, Ge(0)]
Share = Annotated[float, Ge(0), Le(1)]
Width = Annotated[int, Ge(2), Le(8192), MultipleOf(2)]
"""Of a layer. Even, because its units mirror in pairs."""
Ordered = AfterValidator(_ordered)
PositiveSpan = Annotated[tuple[Positive, Positive], Ordered]
NonNegativeSpan = Annotated[tuple[NonNegative, NonNegative], Ordered]
