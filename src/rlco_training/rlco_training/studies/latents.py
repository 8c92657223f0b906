"""Figure 4: the history encoder's latent on different ground, laid out by t-SNE."""

from pathlib import Path
from typing import NamedTuple

import numpy as np
import torch
from sklearn.manifold import TSNE
from sklearn.model_selection import GroupKFold, cross_val_score
from sklearn.neighbors import KNeighborsClassifier

from rlco_training.learner.trainer import Trainer
from rlco_training.run import checkpoint

_GROUPS = {"Flat": "flat", "Rough": "rough", "Slopes": "slope", "Stairs": "stairs"}
_ROBOTS, _ROLLOUTS, _LEVEL, _POINTS_PER_GROUP = 512, 16, 3, 200
_ON_THE_OBSTACLE = 0.02


class LatentMap(NamedTuple):
    points: dict[str, np.ndarray]
    """[n, 2] by kind of ground."""
    size: int
    accuracy: float
    """Of telling the kinds apart from the five nearest latents of other robots, balanced over the kinds."""


def map_latents(run: Path) -> LatentMap:
    latents, kinds, robots = _sample(checkpoint.load(run))
    rng, groups = np.random.default_rng(0), {}
    for label, prefix in _GROUPS.items():
        if len(members := np.flatnonzero(np.char.startswith(kinds, prefix))):
            groups[label] = rng.permutation(members)[:_POINTS_PER_GROUP]
    chosen = np.concatenate(list(groups.values()))
    labels = np.repeat(list(groups), [len(members) for members in groups.values()])
    plane = TSNE(random_state=0).fit_transform(latents[chosen])
    scores = cross_val_score(
        KNeighborsClassifier(),
        latents[chosen],
        labels,
        groups=robots[chosen],
        cv=GroupKFold(3),
        scoring="balanced_accuracy",
    )
    return LatentMap({label: plane[labels == label] for label in groups}, latents.shape[1], float(scores.mean()))


@torch.no_grad()
def _sample(stored: checkpoint.Checkpoint) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """Latents of moving robots that are really on their tile's obstacle, with the tile's kind and the robot."""
    trainer = Trainer(stored.config.changed({"envs": _ROBOTS, "device": "cpu", "compile": "off"}, "t-SNE"))
    stored.give_knowledge(trainer)
    task, student, found = trainer.task, trainer.agent.student, []
    task.terrain.level.fill_(min(_LEVEL, task.terrain.config.levels - 1))
    trainer.rollout.restart()
    for _ in range(_ROLLOUTS):
        trainer.rollout.collect(cost_weight=torch.zeros(()))
        latent = student.history_encoder(student.normalised(task.history).flatten(1))
        engaged = task.terrain.on_flat | (task.robots.unevenness > _ON_THE_OBSTACLE)
        (robots,) = torch.where(engaged & (task.commands.velocity[:, :2].norm(dim=1) > 0.3))
        found.append((latent[robots], task.terrain.kind[robots], robots))
    latents, kinds, robots_seen = (torch.cat(parts).numpy() for parts in zip(*found, strict=True))
    return latents, np.array(task.terrain.names)[kinds], robots_seen
