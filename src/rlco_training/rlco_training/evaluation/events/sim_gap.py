"""The paper's trial on the fused simulator and in MuJoCo, to show how far the trainer's physics is from the judge's."""

import numpy as np

from rlco_policy import go2
from rlco_policy.policy import Policy
from rlco_sim.table import MAX_LATENCY
from rlco_training.evaluation.conditions import Protocol
from rlco_training.evaluation.events import gait, paper
from rlco_training.evaluation.results import Curve, Event, Metric, Plot, Result
from rlco_training.evaluation.statistics import mean_of, percent_of, rms
from rlco_training.evaluation.trace import Motion
from rlco_training.evaluation.trial import on_course

_FINISHED = Metric("fused_finished_pct", "Climbed and stayed up, fused", "%", "higher")
_COMPARED = (paper.TOP, paper.FLAT_SPEED, paper.PEAK_FORCE, gait.HEIGHT, gait.RMS_TORQUE, gait.CHATTER)


def _measure(motion: Motion) -> dict[Metric, float]:
    measures = paper.measure(motion)
    if paper.TOP not in measures:
        return {}
    flat = slice(-paper.STEADY_STEPS, None)
    return measures | {
        gait.HEIGHT: 100 * (motion.position_w[flat, 2].mean() - paper.GROUND[-1].height),
        gait.RMS_TORQUE: rms(motion.torque[flat]),
        gait.CHATTER: gait.roughness(motion.torque[flat]),
    }


def _curves(physics: str, motion: Motion) -> list[Curve]:
    time = np.arange(1, len(motion.torque) + 1) * go2.CONTROL_DT
    x, _, z = motion.position_w.T
    first = slice(3 * go2.CONTROL_RATE_HZ)
    return [
        Curve(Plot("Path of the trunk", "x, m", "z, m", per_policy=True), x, z, physics),
        Curve(Plot("Base velocity x", "time, s", "m/s", per_policy=True), time, motion.velocity_b[:, 0], physics),
        Curve(
            Plot("Thigh angle at the start", "time, s", "rad", per_policy=True),
            time[first],
            motion.joint_position[first, paper.JOINT],
            physics,
        ),
    ]


def _sim_gap(policy: Policy, protocol: Protocol) -> Result:
    from rlco_training.evaluation.fused import record_fused  # Only this event pays for loading numba.

    setups = [setup.but(delay_ms=min(setup.delay_ms, 1000 * MAX_LATENCY)) for setup in protocol.setups(4)]
    reference = [paper.run_in_mujoco(policy, setup) for setup in setups]
    fused = [record_fused(policy, s, paper.GROUND, paper.SIZE, paper.SECONDS, on_course(paper.SPEED)) for s in setups]
    pairs = [(_measure(one), _measure(other)) for one, other in zip(fused, reference, strict=True)]
    scores = {_FINISHED: percent_of([bool(one) for one, _ in pairs])}
    for metric in _COMPARED:
        key = metric.key.removeprefix("trial_")
        values = [one[metric] for one, _ in pairs if one]
        gaps = [one[metric] - other[metric] for one, other in pairs if one and other]
        scores[Metric(f"fused_{key}", f"{metric.label}, fused", metric.unit)] = mean_of(values)
        scores[Metric(f"gap_{key}", f"{metric.label}, fused minus MuJoCo", metric.unit)] = mean_of(gaps, signed=True)
    return Result(scores, _curves("MuJoCo", reference[0]) + _curves("fused", fused[0]))


SIM_GAP = Event(
    "Simulator gap",
    "The paper's trial again on the fused simulator that training uses, paired with MuJoCo trial by trial, with the "
    "same setup and sensor noise. Height, torque and chatter are over the last 8 s.",
    _sim_gap,
)
