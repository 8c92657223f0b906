"""A run's mentors as policy files: checked against its settings, and kept in its folder for `--resume`."""

from collections.abc import Sequence
from pathlib import Path

from rlco_policy.errors import RlcoError
from rlco_policy.policy import Policy
from rlco_training.config import Config
from rlco_training.learner.mentors import Mentor
from rlco_training.policy_writer import write_policy
from rlco_training.run.export import student_of
from rlco_training.run.revival import revive

_FOLDER = "mentors"


def as_mentor(policy: Policy, config: Config) -> Mentor:
    """Its networks may be of any size, but it must see and act as the student does."""
    origin = revive(policy)
    if "phase" in (origin.config.symmetry, config.symmetry):
        raise RlcoError(f"{policy.name}: neither a mentor nor its student can use --symmetry phase")
    for name, its, ours in (
        ("window", origin.config.window, config.window),
        ("task.control", origin.config.task.control, config.task.control),
    ):
        if its != ours:
            raise RlcoError(f"{policy.name}: a mentor needs this run's `{name}`, {ours}, but it has {its}")
    return Mentor(student_of(origin), policy.metadata.command_limits)


def store_mentors(mentors: Sequence[Policy], run: Path) -> None:
    for policy in mentors:
        write_policy(policy, run / _FOLDER / f"{policy.id}.onnx")


def stored_mentors(run: Path) -> list[Path]:
    return sorted((run / _FOLDER).glob("*.onnx"))
