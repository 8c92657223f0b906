"""A checkpoint made from a policy file, which holds the student and its settings but nothing else."""

import math
from dataclasses import asdict, replace

import onnx
import torch
from onnx.numpy_helper import to_array
from tqdm import trange

from rlco_policy.errors import RlcoError
from rlco_policy.policy import Policy
from rlco_policy.user_files import validate
from rlco_training.config import Config
from rlco_training.hardware import HardwareConfig, is_lead_rank
from rlco_training.learner.agent import Agent
from rlco_training.learner.growth import grow
from rlco_training.learner.student import Student
from rlco_training.learner.trainer import Trainer
from rlco_training.run.checkpoint import Checkpoint, load_weights
from rlco_training.task.commands import CommandCurriculum

_CATCH_UP_ITERATIONS = 100
_CATCH_UP_RATE = 0.02
"""It falls to nothing. A trained policy's returns are tens apart, which a usual rate would take far longer to reach."""
_STD = 0.25
"""Of the exploration noise, about as a long run leaves it."""
_COPIED = ("extensions", "commit", "hardware", "iteration", "samples", "seconds")


class _Revived(Checkpoint):
    @property
    def heritable_config(self) -> Config:
        """A policy file travels, and the threads and device of its maker do not."""
        return replace(self.config, **asdict(HardwareConfig()))

    def give_weights(self, agent: Agent) -> None:
        """`self.agent` holds the student alone."""
        trained = Student(self.config, self.config.task.control)
        load_weights(trained, self.agent)
        grow(trained, agent.student)

    def give_knowledge(self, trainer: Trainer) -> None:
        """New critics would mislead a trained student, so they first learn alone."""
        super().give_knowledge(trainer)
        count = min(_CATCH_UP_ITERATIONS, trainer.config.iterations)
        for done in trange(count, desc="critics", disable=not is_lead_rank()):
            trainer.train_critics(_CATCH_UP_RATE * (1 - done / count))


def training_config(policy: Policy) -> Config:
    origin = policy.metadata.provenance
    if not origin.keys() >= {"config", "fine_tuned_from", *_COPIED}:
        raise RlcoError(f"{policy.name}: only a policy that `rlco train` made can be trained from")
    return validate(Config, origin["config"], policy.name)


def load_student(policy: Policy) -> Student:
    config = training_config(policy)
    student = Student(config, config.task.control)
    names = student.state_dict().keys()
    stored = onnx.load_from_string(policy.data).graph.initializer
    weights = {tensor.name: torch.tensor(to_array(tensor)) for tensor in stored if tensor.name in names}
    load_weights(student, weights | {"log_std": torch.full_like(student.log_std, math.log(_STD))})
    return student


def revive(policy: Policy) -> Checkpoint:
    origin, config = policy.metadata.provenance, training_config(policy)
    torch.manual_seed(config.seed)  # For the terrain levels.
    curriculum = CommandCurriculum(config.task.commands)
    curriculum.reach(policy.metadata.command_limits)
    return _Revived(
        **{name: origin[name] for name in _COPIED},
        config=config,
        ancestors=origin["fine_tuned_from"],
        agent=load_student(policy).state_dict(),
        optimiser={},
        learning_rate=0,
        terrain_levels=torch.randint(config.task.terrain.levels, (config.envs,)).float(),
        command_curriculum=curriculum.state_dict(),
    )
