"""Following commands, from a creep to a sprint, and standing still without one."""

import math

import numpy as np

from rlco_policy.command import MAX_ACCELERATION
from rlco_policy.policy import Policy
from rlco_training.evaluation.conditions import Protocol, Setup
from rlco_training.evaluation.results import Event, Metric, Plot, Result, curve_of, means
from rlco_training.evaluation.statistics import mean_of, percent_of, rms
from rlco_training.evaluation.trial import Trial, held_twist, on_course, steady

SPEED_ERROR = Metric("speed_error_m_s", "Speed error", "m/s", "lower")
TURN_ERROR = Metric("turn_error_rad_s", "Turn error", "rad/s", "lower")
_CREEP = Metric("creep_pct", "Speed reached at 0.1 m/s", "%")
_UPRIGHT = Metric("tracking_upright_pct", "Stayed up", "%", "higher")
_TOP_SPEED = Metric("top_speed_m_s", "Top speed", "m/s", "higher")
DRIFT = Metric("drift_cm", "Drift in 30 s", "cm", "lower")
_YAW_DRIFT = Metric("drift_deg", "Turn in 30 s", "deg", "lower")
_FIDGET = Metric("rest_joint_speed_rad_s", "RMS joint speed at rest", "rad/s", "lower")

_AXES = (
    (Plot("Forward and back", "command, m/s", "error, m/s"), (-1.0, -0.5, -0.2, -0.1, 0.1, 0.2, 0.5, 1.0)),
    (Plot("Sideways", "command, m/s", "error, m/s"), (-0.5, -0.2, -0.1, 0.1, 0.2, 0.5)),
    (Plot("Turning in place", "command, rad/s", "error, rad/s"), (-1.0, -0.5, -0.2, 0.2, 0.5, 1.0)),
)
_ARCS = ((0.7, 0.0, -0.7), (0.5, 0.3, 0.5))
_COMMANDS = np.vstack([*(np.outer(levels, np.eye(3)[axis]) for axis, (_, levels) in enumerate(_AXES)), _ARCS])
_ERROR_OF_A_FALL = 1.0
_SPRINTS = np.arange(1.0, 6.1, 0.5)
_REST_SECONDS = 30.0


def _tracking(policy: Policy, protocol: Protocol) -> Result:
    errors = np.full((protocol.count(3), *_COMMANDS.shape), np.nan)
    for index, (repeat, row) in enumerate(np.ndindex(errors.shape[:2])):
        twist = held_twist(policy, protocol.setup(index), _COMMANDS[row])
        if twist is not None:
            errors[repeat, row] = twist - _COMMANDS[row]
    speed_error = np.nan_to_num(np.linalg.norm(errors[..., :2], axis=2), nan=_ERROR_OF_A_FALL)
    turn_error = np.nan_to_num(np.abs(errors[..., 2]), nan=_ERROR_OF_A_FALL)
    creeping = np.isclose(np.linalg.norm(_COMMANDS[:, :2], axis=1), 0.1)
    reached = 1 + (errors * _COMMANDS)[:, creeping].sum(axis=2) / 0.1**2
    scores = {
        SPEED_ERROR: mean_of(speed_error.mean(axis=1)),
        TURN_ERROR: mean_of(turn_error.mean(axis=1)),
        _CREEP: mean_of(100 * reached.mean(axis=1)),
        _UPRIGHT: percent_of(np.isfinite(errors[..., 0])),
    }
    curves, rows = [], iter(range(len(_COMMANDS)))
    for axis, (plot, levels) in enumerate(_AXES):
        curves.append(curve_of(plot, levels, [mean_of(errors[:, next(rows), axis], signed=True) for _ in levels]))
    return Result(scores, curves)


def _sprint(policy: Policy, setup: Setup, speed: float) -> float:
    trial = Trial(policy, setup)
    trial.walk(speed / MAX_ACCELERATION + 1.0, on_course(speed))
    held = trial.walk(2.0, on_course(speed))[0]
    return held if trial.standing else 0.0


def _top_speed(policy: Policy, protocol: Protocol) -> Result:
    held = [mean_of([_sprint(policy, setup, speed) for setup in protocol.setups(4)]) for speed in _SPRINTS]
    return Result({_TOP_SPEED: max(held)}, [curve_of(Plot("Speed held", "command, m/s", "m/s"), _SPRINTS, held)])


def rest(policy: Policy, setup: Setup) -> dict[Metric, float]:
    """Empty if the robot goes down."""
    trial, still = Trial(policy, setup), steady((0.0, 0.0, 0.0))
    trial.walk(1.5, on_course(0.5))
    trial.walk(2.0, still)
    robot = trial.robot
    start, heading = robot.position_w[:2].copy(), robot.rotation[:2, 0].copy()
    rows = [(robot.joint_speed.copy(), robot.rotation[:2, 0].copy()) for _ in trial.steps(_REST_SECONDS, still)]
    if not trial.standing:
        return {}
    speeds, headings = zip(*rows, strict=True)
    yaw = np.unwrap([math.atan2(y, x) for x, y in (heading, *headings)])
    return {
        DRIFT: 100 * math.dist(robot.position_w[:2], start),
        _YAW_DRIFT: math.degrees(abs(yaw[-1] - yaw[0])),
        _FIDGET: rms(speeds),
    }


def _drift(policy: Policy, protocol: Protocol) -> Result:
    return Result(means((DRIFT, _YAW_DRIFT, _FIDGET), [rest(policy, setup) for setup in protocol.setups(4)]))


TRACKING = Event(
    "Tracking",
    f"The error of the 3 s mean velocity over {len(_COMMANDS)} steady commands from 0.1 to 1 m/s: both ways, sideways, "
    f"turning in place and in arcs. A fall counts as an error of {_ERROR_OF_A_FALL:g}.",
    _tracking,
)
TOP_SPEED = Event(
    "Top speed",
    f"The best mean speed held for 2 s under commands from {_SPRINTS[0]:g} to {_SPRINTS[-1]:g} m/s, whatever range the "
    "file declares. A fall counts as zero.",
    _top_speed,
)
REST = Event("At rest", f"The robot walks, stops, and is then watched for {_REST_SECONDS:g} s at zero command.", _drift)
