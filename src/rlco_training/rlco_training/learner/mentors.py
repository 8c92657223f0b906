"""Trained policies that the student imitates on flat ground, which leaves most of its samples for obstacles."""

from collections.abc import Sequence
from typing import NamedTuple

import torch
from torch import Tensor

from rlco_policy import frame
from rlco_policy.policy_format import CommandLimits
from rlco_training.learner.student import Student

_CLOSE_ENOUGH = 0.02
"""In units of action."""
_SPEED_MARGIN = 0.5


class Mentor(NamedTuple):
    student: Student
    limits: CommandLimits


def advice(mentors: Sequence[Mentor], history: Tensor, velocity_b: Tensor) -> tuple[Tensor, Tensor]:
    """For each normalised, flat history: the action of the slowest mentor that covers its command, and if it counts.

    It does not once a kick has thrown the robot past that mentor's speeds. Recovery is the student's own to learn.
    """
    action, forward = history.new_zeros(len(history), 12), frame.COMMAND.start
    advised = torch.zeros_like(history[:, 0], dtype=torch.bool)
    for student, limits in sorted(mentors, key=lambda mentor: -mentor.limits.vx[1]):
        covers = history[:, forward - frame.FRAME_SIZE] <= limits.vx[1] * student.scale[forward]
        familiar = _near(velocity_b[:, 0], *limits.vx) & _near(velocity_b[:, 1], *limits.vy)
        action = torch.where(covers[:, None], student.decide(history, history[:, :0]).action, action)
        advised = torch.where(covers, familiar, advised)
    return action, advised


def imitation_loss(action: Tensor, advised_action: Tensor, advised: Tensor) -> Tensor:
    """The mean distance, not squared, or the wild moments after a kick would drown out the steady gait."""
    distance = ((action - advised_action).square().mean(1) + _CLOSE_ENOUGH**2).sqrt()
    return (distance * advised).sum() / advised.sum().clamp(min=1)


def _near(speed: Tensor, low: float, high: float) -> Tensor:
    return (low - _SPEED_MARGIN < speed) & (speed < high + _SPEED_MARGIN)
