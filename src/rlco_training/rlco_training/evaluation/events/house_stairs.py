"""Ordinary stairs at every pace. A policy that leaps up 28 cm at a run may yet stall on 15 cm at a creep."""

from itertools import product

import numpy as np

from rlco_policy.policy import Policy
from rlco_training.evaluation import crossing
from rlco_training.evaluation.conditions import Protocol
from rlco_training.evaluation.results import Event, Metric, Plot, Result, curve_of
from rlco_training.evaluation.statistics import percent_of

_STEPS = 6
_RISES = (0.14, 0.20)
_SPEEDS = (0.2, 0.35, 0.6, 1.0)
_WAYS = {"up": 1, "down": -1}
_FELL = Metric("house_fell_pct", "House stairs: fell", "%", "lower")


def _house_stairs(policy: Policy, protocol: Protocol) -> Result:
    flights = list(zip(protocol.setups(6), np.linspace(*_RISES, protocol.count(6)), strict=True))
    outcomes = {
        (way, speed): np.array(
            [crossing.stairs(policy, setup, _WAYS[way] * rise, _STEPS, speed).outcome for setup, rise in flights]
        )
        for way, speed in product(_WAYS, _SPEEDS)
    }
    scores, curves = {}, []
    for way in _WAYS:
        passed = [outcomes[way, speed] == "passed" for speed in _SPEEDS]
        scores[Metric(f"house_{way}_pct", f"House stairs {way}: passed", "%", "higher")] = percent_of(passed)
        curves.append(curve_of(Plot(f"Flights passed {way}", "m/s", "%"), _SPEEDS, [*map(percent_of, passed)]))
    return Result(scores | {_FELL: percent_of([each == "fell" for each in outcomes.values()])}, curves)


HOUSE_STAIRS = Event(
    "House stairs",
    f"Up, and down, {_STEPS} steps of {100 * _RISES[0]:g} to {100 * _RISES[1]:g} cm at {_SPEEDS[0]:g} to "
    f"{_SPEEDS[-1]:g} m/s, with no fall, stall or hard blow.",
    _house_stairs,
)
