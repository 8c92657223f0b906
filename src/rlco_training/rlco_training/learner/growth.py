"""Puts a trained student into a larger one, which then acts exactly as it did, with room to learn more."""

import numpy as np
import torch

from rlco_policy.errors import RlcoError
from rlco_training.learner.layers import MirroredLinear
from rlco_training.learner.student import Student
from rlco_training.mirror import Mirror


@torch.no_grad()
def grow(trained: Student, into: Student) -> None:
    """New units keep their random weights, but no trained unit listens to them, or to the added frames, yet."""
    olds, news = _layers(trained), _layers(into)
    if olds.keys() != news.keys() or len(trained.phase_mirror) != len(into.phase_mirror):
        raise RlcoError("the policy's networks differ from this configuration's in their layers, not just in width")
    for name, old in olds.items():
        new = news[name]
        rows = _places(old.outputs, new.outputs, name)
        columns = _places(old.inputs, new.inputs, name)
        if new is into.history_encoder[0]:  # The added frames are the oldest, and so come first.
            columns += new.in_features - 1 - columns[-1]
        new.weight[rows] = 0
        new.weight[rows[:, None], columns] = old.weight.to(new.weight)
        new.bias[rows] = old.bias.to(new.bias)
    into.log_std.copy_(trained.log_std)


def _layers(student: Student) -> dict[str, MirroredLinear]:
    return {name: layer for name, layer in student.named_modules() if isinstance(layer, MirroredLinear)}


def _places(old: Mirror, new: Mirror, layer: str) -> torch.Tensor:
    """Trained units go in the middle of their part, where each still faces its mirror image."""
    olds, news = np.array(old.part_sizes), np.array(new.part_sizes)
    if (news < olds).any():
        raise RlcoError(f"the policy's networks can grow but not shrink, and its {layer} is larger than this run's")
    starts = np.cumsum(news) - news + (news - olds) // 2
    return torch.cat([start + torch.arange(size) for start, size in zip(starts, olds, strict=True)])
