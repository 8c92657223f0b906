"""One number for comparing checkpoints, in a few seconds. Every part gives partial credit, so that ties are rare."""

import math

import numpy as np

from rlco_policy.policy import Policy
from rlco_training.evaluation import crossing
from rlco_training.evaluation.conditions import Protocol
from rlco_training.evaluation.events import gait
from rlco_training.evaluation.trial import held_twist

_WEIGHTS = {"stairs": 30, "creeping": 10, "tracking": 25, "push": 15, "smoothness": 10, "economy": 10}
_RISES = np.arange(0.08, 0.33, 0.02)
_ORDINARY_RISES = (0.14, 0.17, 0.20)
_CREEP = 0.25
"""m/s."""
_PUSHES = np.arange(1.5, 7.3, 0.5)
_COMMANDS = ((0.1, 0, 0), (0.4, 0, 0), (1, 0, 0), (-0.5, 0, 0), (0, 0.4, 0), (0, 0, 0.8), (0.7, 0, -0.7))
_FAILURES_IN_A_ROW = 3


def quick_score(policy: Policy, seed: int = 0) -> float:
    """0 to 100; higher is better."""
    return sum(_WEIGHTS[part] * share for part, share in _parts(policy, Protocol(seed=seed)).items())


def _parts(policy: Policy, protocol: Protocol) -> dict[str, float]:
    """Each from 0 to 1."""
    pushes = [crossing.push(policy, protocol.setup(index), speed).progress for index, speed in enumerate(_PUSHES)]
    setup = protocol.setup(0)
    trace = gait.steady_walk(policy, setup)
    walk = gait.measure_gait(trace, setup) if trace else {gait.CHATTER: math.inf, gait.TRANSPORT_COST: math.inf}
    return {
        "stairs": _stairs(policy, protocol),
        "creeping": _creeping(policy, protocol),
        "tracking": _tracking(policy, protocol),
        "push": float(np.mean(pushes)),
        "smoothness": math.exp(-walk[gait.CHATTER] / 3),
        "economy": math.exp(-walk[gait.TRANSPORT_COST]),
    }


def _stairs(policy: Policy, protocol: Protocol) -> float:
    total, failures = 0.0, 0
    for index, rise in enumerate(_RISES):
        attempt = crossing.stairs(policy, protocol.setup(index), rise)
        total += _credit(attempt)
        failures = 0 if attempt.outcome == "passed" else failures + 1
        if failures == _FAILURES_IN_A_ROW:
            break
    return total / len(_RISES)


def _creeping(policy: Policy, protocol: Protocol) -> float:
    """A policy can gain high stairs while it learns to stall on ordinary ones at low speed."""
    attempts = [
        crossing.stairs(policy, protocol.setup(index), rise, steps=3, speed=_CREEP)
        for index, rise in enumerate(_ORDINARY_RISES)
    ]
    return float(np.mean([*map(_credit, attempts)]))


def _credit(attempt: crossing.Attempt) -> float:
    return 1.0 if attempt.outcome == "passed" else attempt.progress / 2


def _tracking(policy: Policy, protocol: Protocol) -> float:
    total = 0.0
    for index, command in enumerate(_COMMANDS):
        setup = protocol.setup(index).but(gripping_feet=index % 2 == 1)
        twist = held_twist(policy, setup, command, seconds=2.0)
        total += 0.0 if twist is None else math.exp(-np.linalg.norm(twist - command) / 0.15)
    return total / len(_COMMANDS)
