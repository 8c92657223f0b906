"""One attempt at an obstacle or a push, ended as soon as the outcome is known."""

import math
from typing import Literal, NamedTuple

import numpy as np

from rlco_policy.policy import Policy
from rlco_sim.obstacles import Track
from rlco_training.evaluation.conditions import Setup
from rlco_training.evaluation.trace import ForceMeter
from rlco_training.evaluation.trial import Trial, on_course, steady
from rlco_training.limits import HARD_BLOW_N

SPEED = 0.8
STEPS = 8
_RUN_UP = (0.85, 1.15)
_TIME_LIMIT, _PATIENCE, _STAY_UP = 14.0, 4.0, 1.0
"""Seconds. The first two are for `SPEED`, and are longer in proportion below it."""
_HEADWAY = 0.1
_RUNAWAY_EXCESS = 0.8
"""m/s over the command."""

Outcome = Literal["passed", "hit its head or trunk", "fell", "stuck"]


class Attempt(NamedTuple):
    outcome: Outcome
    progress: float
    """0 to 1."""


def approach(setup: Setup) -> Track:
    """Level ground up to the obstacle, at a distance that varies so that the feet meet it differently each time."""
    return Track(x=-10.0).level(10.0 + np.random.default_rng((*setup.seed, 4)).uniform(*_RUN_UP))


def stairs(policy: Policy, setup: Setup, rise: float, steps: int = STEPS, speed: float = SPEED) -> Attempt:
    track = approach(setup).stairs(rise, steps, setup.tread_m)
    return _cross(policy, setup, track.level(15.0), goal=track.x, speed=speed)


def slope(policy: Policy, setup: Setup, degrees: float) -> Attempt:
    """With a friction of 1, because otherwise friction alone would set the score."""
    track = approach(setup)
    return _cross(policy, setup.but(friction=1.0), track.slope(degrees, 5.0), goal=track.x + 1.25)


def push(policy: Policy, setup: Setup, speed: float) -> Attempt:
    trial, walking = Trial(policy, setup), steady((0.5, 0.0, 0.0))
    trial.walk(trial.rng.uniform(1.0, 1.5), walking)
    trial.shove(speed)
    trial.walk(2.0, walking)
    return Attempt("passed", 1.0) if trial.standing else Attempt("fell", 0.0)


def _cross(policy: Policy, setup: Setup, track: Track, goal: float, speed: float = SPEED) -> Attempt:
    trial = Trial(policy, setup, track.slabs, setup.approach_deg)
    robot, meter = trial.robot, ForceMeter(trial.robot)
    furthest, advanced_at, arrived_at, recent_speed = 0.0, 0.0, math.inf, 0.0
    outcome: Outcome = "stuck"
    leisure = max(SPEED / speed, 1.0)
    for _ in trial.steps(_TIME_LIMIT * leisure, on_course(speed, setup.approach_deg), meter.sample):
        hindmost = float(robot.data.geom_xpos[robot.feet, 0].min())
        if hindmost > furthest + _HEADWAY:
            furthest, advanced_at = hindmost, trial.time
        if hindmost > goal:
            arrived_at = min(arrived_at, trial.time)
        # Sliding or tumbling down a flight also gets to the bottom.
        recent_speed += 0.05 * (robot.velocity_w[0] - recent_speed)
        if trial.loop.fallen or recent_speed > speed + _RUNAWAY_EXCESS:
            outcome = "fell"
        elif np.linalg.norm(meter.read()[robot.base]) > HARD_BLOW_N:
            outcome = "hit its head or trunk"
        elif trial.time > arrived_at + _STAY_UP:
            return Attempt("passed", 1.0)
        elif trial.time < advanced_at + _PATIENCE * leisure:
            continue
        break
    return Attempt(outcome, min(furthest / goal, 1.0))
