"""The highest stairs, ledge and slope, and the hardest push."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import get_args

from rlco_policy.policy import Policy
from rlco_training.evaluation import crossing
from rlco_training.evaluation.conditions import Protocol, Setup
from rlco_training.evaluation.results import Curve, Event, Metric, Plot, Result
from rlco_training.evaluation.statistics import Limit
from rlco_training.limits import HARD_BLOW_N

_TRIALS = 48


@dataclass(frozen=True)
class _Search:
    metric: Metric
    hardest: float
    attempt: Callable[[Policy, Setup, float], crossing.Attempt]

    def __call__(self, policy: Policy, protocol: Protocol) -> Result:
        limit, log = Limit(0.0, self.hardest), []
        for number, setup in enumerate(protocol.setups(_TRIALS), 1):
            level = limit.next_level()
            outcome = self.attempt(policy, setup, level).outcome
            limit.observe(level, outcome == "passed")
            log.append((number, level, outcome))
        plot = Plot("Each attempt", "attempt", self.metric.unit, per_policy=True)
        curves = []
        for kind in get_args(crossing.Outcome):
            numbers, levels = ([row[column] for row in log if row[2] == kind] for column in (0, 1))
            curves.append(Curve(plot, numbers, levels, kind, "points"))
        return Result({self.metric: limit.estimate()}, curves)


def _event(metric: Metric, hardest: float, attempt: Callable, task: str) -> Event:
    method = (
        f"{task} The score is the level at which four attempts in five pass, searched up to {hardest:g} {metric.unit}."
    )
    return Event(metric.label, method, _Search(metric, hardest, attempt))


_RULES = f"at {crossing.SPEED} m/s, with no fall and no blow of {HARD_BLOW_N:g} N to the head or trunk."

STAIRS_UP = _event(
    Metric("stairs_up_cm", "Stairs up", "cm", "higher"),
    50,
    lambda policy, setup, cm: crossing.stairs(policy, setup, cm / 100),
    f"Up {crossing.STEPS} steps {_RULES}",
)
STAIRS_DOWN = _event(
    Metric("stairs_down_cm", "Stairs down", "cm", "higher"),
    50,
    lambda policy, setup, cm: crossing.stairs(policy, setup, -cm / 100),
    f"Down {crossing.STEPS} steps {_RULES}",
)
LEDGE = _event(
    Metric("ledge_cm", "Ledge", "cm", "higher"),
    60,
    lambda policy, setup, cm: crossing.stairs(policy, setup, cm / 100, steps=1),
    f"Up one step {_RULES}",
)
SLOPE = _event(
    Metric("slope_deg", "Slope", "deg", "higher"), 50, crossing.slope, f"Up a ramp with a friction of 1 {_RULES}"
)
PUSH = _event(
    Metric("push_m_s", "Push", "m/s", "higher"),
    10,
    crossing.push,
    "A sudden change of velocity in a random direction while walking. The robot must be standing 2 s later.",
)
