"""Runs a bag's frames through a policy again, and compares the targets with those that were sent."""

import math
from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass
from functools import lru_cache

import numpy as np

from rlco_bringup.trial import topics
from rlco_bringup.trial.bag import Bag
from rlco_bringup.trial.steps import Step, rebuilt_steps, recorded_steps
from rlco_policy import go2
from rlco_policy.command import Twist
from rlco_policy.errors import RlcoError
from rlco_policy.frame import MAX_HISTORY, History
from rlco_policy.policy import Policy

TOLERANCE_RAD = 1e-5
_MOMENTS = 5
_ROW = np.dtype([("time", "f8"), ("error", "f4", 12)])

Mixture = list[tuple[Policy, float]]


@dataclass(frozen=True)
class Moment:
    time: float
    joint: str
    difference: float | None


@dataclass(frozen=True)
class Replay:
    """Differences are in rad, and None where only one of the two targets is finite."""

    frames: str
    """recorded, or rebuilt."""
    steps: int
    skipped_steps: int
    """Those whose history or policy file the bag lacks."""
    reproduced: bool
    max_difference: float | None
    rms_difference: float | None
    max_difference_by_joint: dict[str, float | None]
    worst_moments: list[Moment]
    """Beyond the tolerance, and at least a second apart."""


def replay(bag: Bag, policy: Policy | None = None, command: Twist | None = None) -> Replay:
    """Through `policy`, or else through the policies that ran, blended as they were."""
    recorded = topics.JOINT_TARGET in bag.topics
    if recorded and command:
        raise RlcoError(f"{bag.path}: holds the commands that the policy was given; leave out --command")
    if not policy and not recorded:
        raise RlcoError(f"{bag.path}: records no walking policy; name one to compare with, by --policy FILE")
    steps = recorded_steps(bag) if recorded else rebuilt_steps(bag, command)
    mixture = (lambda _: [(policy, 1.0)]) if policy else _recorded_mixture(bag)
    rows = np.fromiter(_errors(steps, mixture), _ROW)
    compared = rows[~np.isnan(rows["error"][:, 0])]
    if not len(compared):
        lack = "policy files or whole histories" if len(rows) else "position targets on /lowcmd"
        raise RlcoError(f"{bag.path}: nothing to replay: it holds no {lack}")
    errors = compared["error"]
    return Replay(
        frames="recorded" if recorded else "rebuilt",
        steps=len(compared),
        skipped_steps=len(rows) - len(compared),
        reproduced=bool(errors.max() <= TOLERANCE_RAD),
        max_difference=_finite(errors.max()),
        rms_difference=_finite(np.sqrt(np.mean(np.square(errors, dtype=float)))),
        max_difference_by_joint=dict(zip(go2.JOINT_NAMES, map(_finite, errors.max(0)), strict=True)),
        worst_moments=list(_worst_moments(compared["time"], errors)),
    )


def _recorded_mixture(bag: Bag) -> Callable[[Step], Mixture]:
    files = {message.id: message for _, message in bag.messages(topics.POLICY_FILE)}

    @lru_cache(maxsize=4)
    def load(policy_id: str) -> Policy:
        return Policy(files[policy_id].data.tobytes(), f"{bag.path}: policy {policy_id}")

    def mixture(step: Step) -> Mixture:
        known = all(policy_id in files for policy_id, _ in step.shares)
        return [(load(policy_id), weight) for policy_id, weight in step.shares] if known else []

    return mixture


def _errors(steps: Iterable[Step], mixture: Callable[[Step], Mixture]) -> Iterator[tuple[float, np.ndarray | float]]:
    """NaN for a step that cannot be replayed."""
    expected = None
    for step in steps:
        if (step.walk, step.number) != expected:
            history, true_frames = History(step.frame), 0 if step.number else MAX_HISTORY
        history.push(step.frame)
        expected, true_frames = (step.walk, step.number + 1), true_frames + 1
        policies = mixture(step)
        if policies and all(policy.history_length <= true_frames for policy, _ in policies):
            shares = [weight * _target(policy, history, step) for policy, weight in policies]
            yield step.time, _distance(sum(shares[1:], shares[0]), step.target)
        else:
            yield step.time, math.nan


def _target(policy: Policy, history: History, step: Step) -> np.ndarray:
    return policy.run(history.last(policy.history_length), step.number * go2.CONTROL_DT)["joint_target"]


def _distance(replayed: np.ndarray, sent: np.ndarray) -> np.ndarray:
    """Two non-finite targets agree: a replay must reproduce the fault too."""
    if math.isfinite(replayed.sum() + sent.sum()):
        return np.abs(replayed - sent)
    finite = np.isfinite([replayed, sent])
    replayed, sent = np.where(finite, [replayed, sent], 0)
    return np.where(finite[0] == finite[1], np.abs(replayed - sent), math.inf)


def _worst_moments(times: np.ndarray, errors: np.ndarray) -> Iterator[Moment]:
    worst = errors.max(1)
    for _ in range(_MOMENTS):
        step = worst.argmax()
        if worst[step] > TOLERANCE_RAD:
            yield Moment(float(times[step]), go2.JOINT_NAMES[errors[step].argmax()], _finite(worst[step]))
            worst[np.abs(times - times[step]) < 1] = 0


def _finite(value: float) -> float | None:
    return float(value) if math.isfinite(value) else None
