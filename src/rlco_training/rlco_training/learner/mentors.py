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
_STEEPEST_TILT = 0.25
"""Its sine."""


class Mentor(NamedTuple):
    student: Student
    limits: CommandLimits
    rescues: bool = False
    """Whether it advises the robots that a kick has thrown, rather than those that walk."""


def advice(mentors: Sequence[Mentor], history: Tensor, velocity_b: Tensor) -> tuple[Tensor, Tensor]:
    """For each normalised, flat history: the action of the slowest mentor that covers its command, and if it counts.

    A robot that is tilted, or past that mentor's speeds, has been thrown. Only a rescuer advises it.
    """
    action, newest = history.new_zeros(len(history), 12), history[:, -frame.FRAME_SIZE :]
    advised = thrown = torch.zeros_like(history[:, 0], dtype=torch.bool)
    for student, limits, rescues in sorted(mentors, key=lambda mentor: (mentor.rescues, -mentor.limits.vx[1])):
        covers = newest[:, frame.COMMAND.start] <= limits.vx[1] * student.scale[frame.COMMAND.start]
        if rescues:
            covers, advised = covers & thrown, advised | (covers & thrown)
        else:
            gravity = newest[:, frame.GRAVITY] / student.scale[frame.GRAVITY]
            level = gravity[:, :2].norm(dim=1) < _STEEPEST_TILT
            familiar = level & _near(velocity_b[:, 0], *limits.vx) & _near(velocity_b[:, 1], *limits.vy)
            advised, thrown = torch.where(covers, familiar, advised), torch.where(covers, ~familiar, thrown)
        action = torch.where(covers[:, None], student.decide(history, history[:, :0]).action, action)
    return action, advised


def imitation_loss(action: Tensor, advised_action: Tensor, advised: Tensor) -> Tensor:
    """The mean distance, not squared, or the wild moments after a kick would drown out the steady gait."""
    distance = ((action - advised_action).square().mean(1) + _CLOSE_ENOUGH**2).sqrt()
    return (distance * advised).sum() / advised.sum().clamp(min=1)


def _near(speed: Tensor, low: float, high: float) -> Tensor:
    return (low - _SPEED_MARGIN < speed) & (speed < high + _SPEED_MARGIN)
