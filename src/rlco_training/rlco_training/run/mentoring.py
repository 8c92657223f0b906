"""A run's mentors as policy files: checked against its settings, and kept in its folder for `--resume`."""

from collections.abc import Sequence
from itertools import combinations
from pathlib import Path

from rlco_policy.errors import RlcoError
from rlco_policy.policy import Policy
from rlco_training.config import Config
from rlco_training.learner.mentors import Mentor
from rlco_training.learner.student import Student
from rlco_training.policy_writer import write_policy
from rlco_training.run.revival import load_student, training_config

_FOLDER = "mentors"


def as_mentors(policies: Sequence[Policy], config: Config) -> list[Mentor]:
    for one, other in combinations(policies, 2):
        if one.metadata.command_limits.vx[1] == other.metadata.command_limits.vx[1]:
            raise RlcoError(f"mentors {one.name} and {other.name} have the same top speed; keep one")
    return [_as_mentor(policy, config) for policy in policies]


def store_mentors(mentors: Sequence[Policy], run: Path) -> None:
    for policy in mentors:
        write_policy(policy, run / _FOLDER / f"{policy.id}.onnx")


def stored_mentors(run: Path) -> list[Path]:
    return sorted((run / _FOLDER).glob("*.onnx"))


def _as_mentor(policy: Policy, config: Config) -> Mentor:
    """Its networks may be of any size, but it must see and act as the student does."""
    own = training_config(policy)
    if "phase" in (own.symmetry, config.symmetry):
        raise RlcoError(f"{policy.name}: neither a mentor nor its student can use --symmetry phase")
    for name, its, ours in (
        ("window", own.window, config.window),
        ("task.control", own.task.control, config.task.control),
    ):
        if its != ours:
            raise RlcoError(f"{policy.name}: a mentor needs this run's `{name}`, {ours}, but it has {its}")
    student = Student(own, own.task.control)
    load_student(student, policy)
    return Mentor(student.requires_grad_(False), policy.metadata.command_limits)
