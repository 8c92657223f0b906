"""Trained policies that the student imitates on flat ground, which leaves most of its samples for obstacles."""

from collections.abc import Sequence
from typing import NamedTuple

import torch
from torch import Tensor

from rlco_policy import frame
from rlco_training.learner.student import Student

_CLOSE_ENOUGH = 0.02
"""In units of action."""


class Mentor(NamedTuple):
    student: Student
    top_speed: float
    """The fastest forward command that it was trained for."""


def advice(mentors: Sequence[Mentor], history: Tensor) -> tuple[Tensor, Tensor]:
    """For each normalised, flat history: the action of the slowest mentor that covers its command, and if any does."""
    action = history.new_zeros(len(history), 12)
    advised = torch.zeros_like(history[:, 0], dtype=torch.bool)
    for student, top_speed in sorted(mentors, key=lambda mentor: -mentor.top_speed):
        forward = frame.COMMAND.start
        covers = history[:, forward - frame.FRAME_SIZE] <= top_speed * student.scale[forward]
        action = torch.where(covers[:, None], student.decide(history, history[:, :0]).action, action)
        advised = advised | covers
    return action, advised


def imitation_loss(action: Tensor, advised_action: Tensor, advised: Tensor) -> Tensor:
    """The mean distance, not squared, or the wild moments after a kick would drown out the steady gait."""
    distance = ((action - advised_action).square().mean(1) + _CLOSE_ENOUGH**2).sqrt()
    return (distance * advised).sum() / advised.sum().clamp(min=1)
