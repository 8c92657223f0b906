"""The quality of the gait on flat ground, and what ordinary stairs cost the hardware."""

import numpy as np

from rlco_policy import go2
from rlco_policy.policy import Policy
from rlco_training.evaluation import crossing, strain, strides
from rlco_training.evaluation.conditions import Protocol, Setup
from rlco_training.evaluation.results import Curve, Event, Metric, Plot, Result, means
from rlco_training.evaluation.statistics import percent_of, rms
from rlco_training.evaluation.trace import Trace, record
from rlco_training.evaluation.trial import Trial, on_course

CHATTER = Metric("chatter_nm", "Torque chatter", "N m", "lower")
_ROUGHNESS = Metric("target_roughness_rad", "Target roughness", "rad", "lower")
TRANSPORT_COST = Metric("transport_cost", "Cost of transport", "", "lower")
RMS_TORQUE = Metric("rms_torque_nm", "RMS torque", "N m", "lower")
_HOTTEST = Metric("hottest_motor_pct", "Hottest motor's RMS torque", "% of limit", "lower")
_CLEARANCE = Metric("swing_clearance_cm", "Swing clearance", "cm")
HEIGHT = Metric("height_cm", "Trunk height", "cm")
_WIDTH = Metric("stance_width_cm", "Stance width", "cm")
_STRIDE_RATE = Metric("stride_rate_hz", "Stride rate", "Hz")
ASI = Metric("asi_pct", "Actuation symmetry index, ASI", "%", "lower")
PPI = Metric("ppi", "Phase portrait index, PPI", "", "lower")
_WALKED = Metric("gait_walked_pct", "Trials that kept pace", "%", "higher")
_METRICS = (
    CHATTER,
    _ROUGHNESS,
    TRANSPORT_COST,
    RMS_TORQUE,
    _HOTTEST,
    _CLEARANCE,
    HEIGHT,
    _WIDTH,
    _STRIDE_RATE,
    ASI,
    PPI,
)

_HARDEST_BLOW = Metric("hardest_blow_n", "Hardest blow of a crossing", "N", "lower")
_BLOWS = Metric("blows", "Blows per crossing", "", "lower")
_CROSSED = Metric("building_stairs_crossed_pct", "Crossed", "%", "higher")

_SPEED = 1.0
_FOOT_DOWN_N = 10.0
_BLOW_N = 20.0
_BUILDING_RISE, _BUILDING_STEPS = 0.17, 5


def _breaches(key: str, where: str) -> dict:
    measures = {"range": strain.beyond_range, "torque": strain.beyond_torque, "speed": strain.beyond_speed}
    return {
        Metric(f"{key}_over_{limit}_pct", f"Time over the joint {limit} limit {where}", "%", "lower"): measure
        for limit, measure in measures.items()
    }


_FLAT_BREACHES, _STAIR_BREACHES = _breaches("flat", "on the flat"), _breaches("stairs", "on stairs")


def steady_walk(policy: Policy, setup: Setup, speed: float = _SPEED) -> Trace | None:
    """Six seconds at `speed`, or None for a robot that falls or makes under half of it."""
    trial = Trial(policy, setup)
    trial.walk(2.0, on_course(speed))
    if not trial.standing:
        return None
    trace = record(trial, 6.0, on_course(speed))
    return trace if trial.standing and trace.velocity_b[:, 0].mean() > speed / 2 else None


def measure_gait(trace: Trace, setup: Setup) -> dict[Metric, float]:
    power = np.abs(trace.fine_torque * trace.fine_speed).sum(axis=1).mean()
    weight = (go2.MASS + setup.payload_kg) * go2.GRAVITY
    down = trace.foot_force > _FOOT_DOWN_N
    outward = trace.foot_offset_b[..., 1] * go2.LEG_SIDE
    measures = {
        CHATTER: roughness(trace.torque),
        _ROUGHNESS: roughness(trace.joint_target),
        TRANSPORT_COST: power / (weight * trace.velocity_b[:, 0].mean()),
        RMS_TORQUE: rms(trace.fine_torque),
        _HOTTEST: 100 * max(map(rms, (trace.fine_torque / go2.TORQUE_LIMIT).T)),
        HEIGHT: 100 * trace.position_w[:, 2].mean(),
        _WIDTH: 200 * outward[down].mean(),
    }
    return measures | _measure_strides(trace) | {metric: measure(trace) for metric, measure in _FLAT_BREACHES.items()}


def _measure_strides(trace: Trace) -> dict[Metric, float]:
    starts = strides.stride_starts(trace.joint_position)
    if len(starts) < 2:
        return {}
    peaks = np.maximum.reduceat(trace.foot_height, starts.round().astype(int))[:-1]
    return {
        _CLEARANCE: 100 * peaks.mean(),
        _STRIDE_RATE: go2.CONTROL_RATE_HZ / np.diff(starts).mean(),
        ASI: strides.actuation_symmetry_index(trace.torque, starts),
        PPI: strides.phase_portrait_index(strides.thigh_portraits(trace.joint_position, trace.joint_speed, starts)),
    }


def _stride_curves(trace: Trace) -> list[Curve]:
    starts = strides.stride_starts(trace.joint_position)
    if len(starts) < 2:
        return []
    portraits = strides.thigh_portraits(trace.joint_position, trace.joint_speed, starts)
    closed = np.concatenate([portraits, portraits[..., :1]], axis=3).reshape(4, 2, -1)
    portrait = Plot("Thigh phase portraits", "angle, rad", "speed, rad/s", per_policy=True)
    lift = Plot("Foot height over a stride", "% of the stride", "cm", per_policy=True)
    force = Plot("Foot force over a stride", "% of the stride", "N", per_policy=True)
    curves = [Curve(portrait, angle, speed, leg) for leg, (angle, speed) in zip(go2.LEGS, closed, strict=True)]
    for plot, signals in ((lift, 100 * trace.foot_height), (force, trace.foot_force)):
        for leg, signal in zip(go2.LEGS, signals.T, strict=True):
            stride = strides.mean_stride(signal, starts)
            curves.append(Curve(plot, np.linspace(0, 100, len(stride), endpoint=False), stride, leg))
    return curves


def _gait(policy: Policy, protocol: Protocol) -> Result:
    walks = [(steady_walk(policy, setup), setup) for setup in protocol.setups(8)]
    kept_pace = [(trace, setup) for trace, setup in walks if trace]
    scores = means((*_METRICS, *_FLAT_BREACHES), [measure_gait(*walk) for walk in kept_pace])
    scores[_WALKED] = percent_of([trace is not None for trace, _ in walks])
    return Result(scores, _stride_curves(kept_pace[0][0]) if kept_pace else [])


def _building_stairs(policy: Policy, protocol: Protocol) -> Result:
    trials, crossed = [], []
    for setup in protocol.setups(8):
        track = crossing.approach(setup).stairs(_BUILDING_RISE, _BUILDING_STEPS, setup.tread_m).level(1.0)
        track = track.stairs(-_BUILDING_RISE, _BUILDING_STEPS, setup.tread_m)
        trial = Trial(policy, setup, track.level(15.0).slabs, setup.approach_deg)
        trace = record(trial, 10.0, on_course(crossing.SPEED, setup.approach_deg))
        struck = (trace.trunk_force > _BLOW_N).astype(int)
        blows = {_HARDEST_BLOW: trace.trunk_force.max(), _BLOWS: np.sum(np.diff(struck, prepend=0) > 0)}
        trials.append(blows | {metric: measure(trace) for metric, measure in _STAIR_BREACHES.items()})
        crossed.append(trial.standing and trial.robot.position_w[0] > track.x + 0.3)
    return Result({_CROSSED: percent_of(crossed)} | means(trials[0], trials))


def roughness(signal: np.ndarray) -> float:
    return rms(np.diff(signal, 2, axis=0))


GAIT = Event(
    "Gait",
    f"On flat ground at {_SPEED:g} m/s, over the trials that stayed up and made half that speed. Chatter and roughness "
    "are RMS second differences at 50 Hz. Cost of transport is absolute joint power over weight times speed. ASI and "
    "PPI are 0 for a symmetric gait. The limits are those of RLCO's costs.",
    _gait,
)
BLOWS = Event(
    "Blows on stairs",
    f"Up and down {_BUILDING_STEPS} steps of {100 * _BUILDING_RISE:g} cm, as in a building, within 10 s. A blow is a "
    f"20 ms mean force of over {_BLOW_N:g} N on the head or trunk. Failed crossings count too.",
    _building_stairs,
)
