"""Checkpoint format 1: plain tensors and JSON-like values in a torch archive. Loading one never runs code from it."""

import io
import zipfile
from dataclasses import asdict, dataclass, fields
from pathlib import Path
from typing import Any

import torch
from torch import Tensor, nn

from rlco_policy.errors import RlcoError
from rlco_policy.user_files import read_bytes, validate
from rlco_training.atomic import write_atomically
from rlco_training.config import Config
from rlco_training.learner.agent import Agent
from rlco_training.learner.trainer import Trainer

FORMAT = 1
FOLDER = "checkpoints"
_LIMIT_MB = 1024


@dataclass(frozen=True)
class Checkpoint:
    config: Config
    extensions: list[str]
    commit: str
    hardware: str
    iteration: int
    samples: int
    """Including those of the runs that it was fine-tuned from."""
    seconds: float
    ancestors: list[dict[str, Any]]
    """The config and iteration of each of those runs, oldest first."""
    agent: dict[str, Tensor]
    optimiser: dict[str, Tensor]
    learning_rate: float
    terrain_levels: Tensor
    command_curriculum: dict[str, Tensor]

    @property
    def heritable_config(self) -> Config:
        return self.config

    def save(self, run: Path) -> Path:
        content = {entry.name: getattr(self, entry.name) for entry in fields(self)}
        archive, path = io.BytesIO(), run / FOLDER / f"{self.iteration:06d}.pt"
        torch.save(content | {"format": FORMAT, "config": asdict(self.config)}, archive)
        write_atomically(path, archive.getvalue())
        return path

    def give_weights(self, agent: Agent) -> None:
        load_weights(agent, self.agent)

    def give_knowledge(self, trainer: Trainer) -> None:
        """The weights and both curricula. Robots may differ in number, so each takes the level of its nearest."""
        self.give_weights(trainer.agent)
        trainer.weights.tie()
        trainer.task.commands.curriculum.load_state_dict(self.command_curriculum)
        terrain, count = trainer.task.terrain, trainer.config.envs
        levels = self.terrain_levels[torch.arange(count) * len(self.terrain_levels) // count]
        terrain.level.copy_(levels.clamp(max=terrain.config.levels - 1))
        trainer.inherited_iterations = self.iteration + sum(run["iteration"] for run in self.ancestors)
        if any(trainer.config.ppo.target_kl):  # A beginner's rate would wreck a trained policy before it adapted.
            trainer.optimiser.learning_rate.clamp_(max=self.learning_rate)
        trainer.rollout.restart()

    def give_progress(self, trainer: Trainer) -> None:
        trainer.iteration = self.iteration
        trainer.inherited_iterations -= self.iteration
        trainer.optimiser.learning_rate.fill_(self.learning_rate)
        for name, value in self.optimiser.items():
            trainer.optimiser.state[name].copy_(value)


def load_weights(module: nn.Module, weights: dict[str, Tensor]) -> None:
    try:
        module.load_state_dict(weights)
    except RuntimeError as error:
        cause = str(error).splitlines()[1].strip().partition(":")[0]
        raise RlcoError(f"the checkpoint's networks differ from this configuration's ({cause})") from error


def newest_in(run: Path) -> Path:
    paths = [path for path in (run / FOLDER).glob("*.pt") if path.stem.isdecimal()]
    if not paths:
        raise RlcoError(f"{run}: holds no checkpoint")
    return max(paths, key=lambda path: int(path.stem))


def load(path: Path) -> Checkpoint:
    """From a checkpoint file, or the newest one in a run's folder."""
    path = newest_in(path) if path.is_dir() else path
    archive = io.BytesIO(read_bytes(path, _LIMIT_MB))
    try:
        if zipfile.ZipFile(archive).testzip():  # torch itself ignores checksums.
            raise ValueError
        archive.seek(0)
        content = torch.load(archive, map_location="cpu", weights_only=True)
        version = content.pop("format")
    except Exception as error:  # The archive and pickle readers raise all kinds.
        raise RlcoError(f"{path}: not a whole rlco checkpoint") from error
    if version != FORMAT:
        raise RlcoError(f"{path}: checkpoint format {version!r}, but this release reads format {FORMAT}; upgrade rlco")
    if content.keys() != {entry.name for entry in fields(Checkpoint)}:
        raise RlcoError(f"{path}: not a whole rlco checkpoint")
    return Checkpoint(**content | {"config": validate(Config, content["config"], path)})
