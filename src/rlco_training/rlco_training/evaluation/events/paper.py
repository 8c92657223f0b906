"""The RLCO paper's trial: stairs for 5 s, then flat ground until 20 s, with its nine traces and its Table 4."""

import math

import numpy as np

from rlco_policy import go2
from rlco_policy.policy import Policy
from rlco_sim.obstacles import Track
from rlco_training.evaluation.conditions import Protocol, Setup
from rlco_training.evaluation.results import Curve, Event, Metric, Plot, Result, means
from rlco_training.evaluation.statistics import percent_of
from rlco_training.evaluation.trace import Motion, record
from rlco_training.evaluation.trial import Trial, on_course

SECONDS = 20.0
SPEED = 0.7
_RISE, _STEPS = 0.1, 8
SIZE = (48.0, 10.0)
_STAIRS = Track(x=-SIZE[0] / 2, y=(-SIZE[1] / 2, SIZE[1] / 2)).level(SIZE[0] / 2 + 0.6).stairs(_RISE, _STEPS, tread=0.3)
GROUND = _STAIRS.level(22.0).slabs
JOINT = go2.JOINT_NAMES.index("FL_thigh_joint")
_CLEAR_OF_STAIRS = _STAIRS.x + 0.3
STEADY_STEPS = 8 * go2.CONTROL_RATE_HZ
_SMOOTHING_STEPS = go2.CONTROL_RATE_HZ // 2
_SETTLED_WITHIN = 0.03
_CHI_SQUARED_95 = 5.991

FINISHED = Metric("trial_finished_pct", "Climbed and stayed up", "%", "higher")
TOP = Metric("trial_top_s", "Time to the top", "s")
FLAT_SPEED = Metric("trial_flat_speed_m_s", "Speed on the flat", "m/s")
_SETTLING = [Metric(f"trial_settle_{a}_s", f"Velocity {a} settles at", "s", "lower") for a in ("x", "y", "z", "yaw")]
_RANGES = {
    signal: [Metric(f"trial_{end}_{key}", f"{label}, {end}", unit) for end in ("least", "most")]
    for signal, key, label, unit in (
        ("joint_position", "angle_rad", "Thigh angle", "rad"),
        ("joint_speed", "speed_rad_s", "Thigh speed", "rad/s"),
        ("torque", "torque_nm", "Thigh torque", "N m"),
    )
}
PEAK_FORCE = Metric("trial_peak_force_n", "Peak foot force", "N", "lower")
_SCATTER = Metric("trial_scatter_w", "Torque-speed scatter", "W", "lower")
METRICS = (TOP, FLAT_SPEED, *_SETTLING, *(m for ends in _RANGES.values() for m in ends), PEAK_FORCE, _SCATTER)


def run_in_mujoco(policy: Policy, setup: Setup) -> Motion:
    return record(Trial(policy, setup, GROUND), SECONDS, on_course(SPEED))


def measure(motion: Motion) -> dict[Metric, float]:
    """Table 4. The times and the speed are absent for a robot that did not finish."""
    measures = {PEAK_FORCE: motion.foot_force.max()}
    for signal, (least, most) in _RANGES.items():
        values = getattr(motion, signal)[:, JOINT]
        measures |= {least: values.min(), most: values.max()}
    if len(motion.torque) < SECONDS * go2.CONTROL_RATE_HZ:
        return measures
    covariance = np.cov(motion.joint_speed[:, JOINT], motion.torque[:, JOINT])
    measures[_SCATTER] = math.pi * _CHI_SQUARED_95 * math.sqrt(abs(np.linalg.det(covariance)))
    on_top = motion.position_w[:, 0] > _CLEAR_OF_STAIRS
    if not on_top[-STEADY_STEPS:].all():
        return measures
    measures |= {TOP: on_top.argmax() * go2.CONTROL_DT, FLAT_SPEED: motion.velocity_b[-STEADY_STEPS:, 0].mean()}
    return measures | dict(zip(_SETTLING, map(settling_time, (*motion.velocity_b.T, motion.yaw_rate)), strict=True))


def settling_time(velocity: np.ndarray) -> float:
    """When the half-second mean is last outside the band that it keeps to at the end of the trial."""
    smooth = np.convolve(velocity, np.ones(_SMOOTHING_STEPS) / _SMOOTHING_STEPS, "valid")
    steady = smooth[-STEADY_STEPS:]
    outside = np.flatnonzero((smooth < steady.min() - _SETTLED_WITHIN) | (smooth > steady.max() + _SETTLED_WITHIN))
    return (outside[-1] + _SMOOTHING_STEPS / 2) * go2.CONTROL_DT if len(outside) else 0.0


def _traces(motion: Motion) -> list[Curve]:
    time = np.arange(1, len(motion.torque) + 1) * go2.CONTROL_DT

    def over_time(title: str, unit: str, **signals: np.ndarray) -> list[Curve]:
        plot = Plot(title, "time, s", unit, per_policy=True)
        return [Curve(plot, time, signal, label if len(signals) > 1 else "") for label, signal in signals.items()]

    angle, speed, torque = (signal[:, JOINT] for signal in (motion.joint_position, motion.joint_speed, motion.torque))
    scatter = Plot("Thigh torque against speed", "rad/s", "N m", per_policy=True)
    return [
        *over_time("Base velocity x", "m/s", measured=motion.velocity_b[:, 0], commanded=motion.command[:, 0]),
        *over_time("Base velocity y", "m/s", measured=motion.velocity_b[:, 1], commanded=motion.command[:, 1]),
        *over_time("Base velocity yaw", "rad/s", measured=motion.yaw_rate, commanded=motion.command[:, 2]),
        *over_time("Thigh angle", "rad", measured=angle, target=motion.joint_target[:, JOINT]),
        *over_time("Thigh speed", "rad/s", measured=speed),
        *over_time("Base velocity z", "m/s", measured=motion.velocity_b[:, 2]),
        *over_time("Vertical foot forces", "N", **dict(zip(go2.LEGS, motion.foot_force.T, strict=True))),
        Curve(scatter, speed, torque, style="points"),
        *over_time("Thigh torque", "N m", measured=torque),
    ]


def _paper_trial(policy: Policy, protocol: Protocol) -> Result:
    motions = [run_in_mujoco(policy, setup) for setup in protocol.setups(4)]
    trials = [measure(motion) for motion in motions]
    finished = percent_of([TOP in trial for trial in trials])
    return Result({FINISHED: finished} | means(METRICS, trials), _traces(motions[0]))


PAPER_TRIAL = Event(
    "The paper's trial",
    f"{_STEPS} steps of {100 * _RISE:g} cm at {SPEED} m/s, which take about 5 s, then flat ground until {SECONDS:g} s. "
    "The table is the paper's Table 4, and the traces are its Figures 6 to 10, for the first trial and the front left "
    f"thigh. A velocity has settled once its half-second mean stays within {_SETTLED_WITHIN} of its range over the "
    "last 8 s. Scatter is the area of the ellipse that holds 95 % of the torque-speed points.",
    _paper_trial,
)
