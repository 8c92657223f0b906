"""What an event is, and what it yields."""

import math
from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any, Literal, NamedTuple

import numpy as np
from numpy.typing import ArrayLike

from rlco_policy.policy import Policy
from rlco_training.evaluation.conditions import Protocol
from rlco_training.evaluation.statistics import Estimate, mean_of


class Metric(NamedTuple):
    key: str
    """Its name in JSON."""
    label: str
    unit: str
    better: Literal["higher", "lower"] | None = None


class Plot(NamedTuple):
    title: str
    x_label: str
    y_label: str
    per_policy: bool = False
    """Whether each policy gets a chart of its own, rather than a colour in a common one."""


class Curve(NamedTuple):
    plot: Plot
    x: ArrayLike
    y: ArrayLike
    label: str = ""
    style: Literal["line", "dashed", "marked", "points"] = "line"
    band: tuple[ArrayLike, ArrayLike] | None = None


@dataclass(frozen=True)
class Result:
    scores: Mapping[Metric, Estimate]
    curves: Sequence[Curve] = field(default_factory=list)

    def to_data(self) -> dict[str, dict[str, Any]]:
        """The scores by key, ready for JSON: None stands for NaN."""
        return {
            metric.key: {end: round(x, 5) if math.isfinite(x) else None for end, x in estimate._asdict().items()}
            | {"unit": metric.unit}
            for metric, estimate in self.scores.items()
        }


class Event(NamedTuple):
    title: str
    method: str
    """A few sentences for the report."""
    run: Callable[[Policy, Protocol], Result]


def means(metrics: Iterable[Metric], trials: Sequence[Mapping[Metric, float]]) -> dict[Metric, Estimate]:
    """Each metric's mean over the trials that measured it."""
    return {metric: mean_of([trial[metric] for trial in trials if metric in trial]) for metric in metrics}


def curve_of(plot: Plot, x: ArrayLike, estimates: Sequence[Estimate]) -> Curve:
    value, low, high = np.transpose(estimates)
    return Curve(plot, x, value, style="marked", band=(low, high))
