"""A trainer small enough to build in a moment."""

import torch

from rlco_training.config import preset
from rlco_training.learner.trainer import Trainer

LAYERS = ("history_encoder", "estimator", "fusion", "actor", "reward_critic", "cost_critic")
NO_OBSTACLES = {name: {"columns": 0} for name in ("rough", "slope_up", "slope_down", "stairs_down", "ledges", "boxes")}
TINY = {
    "envs": 32,
    "iterations": 2,
    "threads": 1,
    "device": "cpu",
    "precision": "float32",
    "network": {name: [16] for name in LAYERS},
    "ppo": {"steps": 8, "epochs": 1, "minibatches": 2},
    "losses": {"share": 0.5},
    "task": {"terrain": {"flat_columns": 1, "stairs_up": {"columns": 1}, "levels": 4, **NO_OBSTACLES}},
}


def tiny_config(**changes):
    return preset("cpu").changed(TINY, "tiny").changed(changes, "test")


def tiny_trainer(**changes):
    return Trainer(tiny_config(**changes))


@torch.no_grad()
def control_step(task, target=None):
    task.draw_ahead()
    task.drive(task.pose.expand(len(task.age), 12) if target is None else target)
    task.physics.step()
    outcome = task.settle()
    task.physics.observe()
    return outcome, task.observe()
