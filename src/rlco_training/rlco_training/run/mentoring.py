"""A run's mentors as policy files: checked against its settings, and kept in its folder for `--resume`."""

from collections.abc import Sequence
from dataclasses import dataclass
from itertools import combinations
from pathlib import Path

from rlco_policy.errors import RlcoError
from rlco_policy.policy import Policy
from rlco_training.config import Config
from rlco_training.learner.mentors import Mentor
from rlco_training.policy_writer import write_policy
from rlco_training.run.revival import load_student, training_config

_FOLDER, _RESCUER = "mentors", "rescuer.onnx"


@dataclass(frozen=True)
class Mentoring:
    mentors: Sequence[Policy] = ()
    rescuer: Policy | None = None

    def __post_init__(self) -> None:
        if self.rescuer and not self.mentors:
            raise RlcoError("--rescuer takes over from --mentors; name at least one")
        for one, other in combinations(self.mentors, 2):
            if one.metadata.command_limits.vx[1] == other.metadata.command_limits.vx[1]:
                raise RlcoError(f"mentors {one.name} and {other.name} have the same top speed; keep one")

    @classmethod
    def load(cls, mentors: Sequence[Path], rescuer: Path | None) -> "Mentoring":
        return cls([Policy.load(path) for path in mentors], Policy.load(rescuer) if rescuer else None)

    @classmethod
    def stored_in(cls, run: Path) -> "Mentoring":
        return cls.load(sorted((run / _FOLDER).glob("*.onnx")), run / _RESCUER if (run / _RESCUER).exists() else None)

    @property
    def names(self) -> list[str]:
        rescuers = [f"rescuer {self.rescuer.id}"] if self.rescuer else []
        return sorted(f"mentor {policy.id}" for policy in self.mentors) + rescuers

    def store(self, run: Path) -> None:
        for policy in self.mentors:
            write_policy(policy, run / _FOLDER / f"{policy.id}.onnx")
        if self.rescuer:
            write_policy(self.rescuer, run / _RESCUER)

    def networks(self, config: Config) -> list[Mentor]:
        rescuers = [_as_mentor(self.rescuer, config)._replace(rescues=True)] if self.rescuer else []
        return [_as_mentor(policy, config) for policy in self.mentors] + rescuers


def _as_mentor(policy: Policy, config: Config) -> Mentor:
    """Its networks may be of any size, but it must act as the student does, on frames that the student sees."""
    own = training_config(policy)
    if "phase" in (own.symmetry, config.symmetry):
        raise RlcoError(f"{policy.name}: neither a mentor nor its student can use --symmetry phase")
    needs = f"{policy.name}: a mentor needs this run's"
    if own.window > config.window:
        raise RlcoError(f"{needs} `window`, {config.window}, or less, but it has {own.window}")
    if own.task.control != config.task.control:
        raise RlcoError(f"{needs} `task.control`, {config.task.control}, but it has {own.task.control}")
    return Mentor(load_student(policy).requires_grad_(False), policy.metadata.command_limits)
