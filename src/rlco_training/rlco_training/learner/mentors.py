"""Trained policies that the student imitates on flat ground, which leaves most of its samples for obstacles."""

from collections.abc import Sequence
from typing import NamedTuple

import torch
from torch import Tensor
from torch.nn import functional

from rlco_policy import frame
from rlco_policy.policy_format import CommandLimits
from rlco_training.learner.student import Student

_CLOSE_ENOUGH = 0.02
"""In units of action."""
_SPEED_MARGIN = 0.5
_STEEPEST_TILT = 0.25
"""Its sine."""
_LARGEST_CORRECTION = 0.15
"""m/s. More would be a reaction to a kick or a new command, and no longer a trim."""


class Mentor(NamedTuple):
    student: Student
    limits: CommandLimits
    rescues: bool = False
    """Whether it advises the robots that a kick has thrown, rather than those that walk."""

    def covers(self, frames: Tensor) -> Tensor:
        return frames[:, -1, frame.COMMAND.start] <= self.limits.vx[1] * self.student.scale[frame.COMMAND.start]

    def is_at_home(self, frames: Tensor, velocity_b: Tensor) -> Tensor:
        gravity = frames[:, -1, frame.GRAVITY] / self.student.scale[frame.GRAVITY]
        level = gravity[:, :2].norm(dim=1) < _STEEPEST_TILT
        return level & _near(velocity_b[:, 0], *self.limits.vx) & _near(velocity_b[:, 1], *self.limits.vy)

    def action(self, frames: Tensor) -> Tensor:
        history = frames[:, -self.student.method.frames :].flatten(1)
        return self.student.decide(history, history[:, :0]).action


def advice(
    mentors: Sequence[Mentor], history: Tensor, velocity_b: Tensor, speed_error: Tensor
) -> tuple[Tensor, Tensor]:
    """For each normalised, flat history: the action of the slowest mentor that covers its command, and if it counts.

    A robot that is tilted, or past that mentor's speeds, has been thrown. Only a rescuer advises it.
    """
    frames, action = history.unflatten(1, (-1, frame.FRAME_SIZE)), history.new_zeros(len(history), 12)
    corrected = _corrected(frames, speed_error, mentors[0].student.scale[frame.COMMAND])
    advised = thrown = torch.zeros_like(history[:, 0], dtype=torch.bool)
    for mentor in sorted((each for each in mentors if not each.rescues), key=lambda each: -each.limits.vx[1]):
        covers, at_home = mentor.covers(frames), mentor.is_at_home(frames, velocity_b)
        advised, thrown = torch.where(covers, at_home, advised), torch.where(covers, ~at_home, thrown)
        action = torch.where(covers[:, None], mentor.action(corrected), action)
    for rescuer in (each for each in mentors if each.rescues):
        rescued = rescuer.covers(frames) & thrown
        action, advised = torch.where(rescued[:, None], rescuer.action(frames), action), advised | rescued
    return action, advised


def imitation_loss(action: Tensor, advised_action: Tensor, advised: Tensor) -> Tensor:
    """The mean distance, not squared, or the wild moments after a kick would drown out the steady gait."""
    distance = ((action - advised_action).square().mean(1) + _CLOSE_ENOUGH**2).sqrt()
    return (distance * advised).sum() / advised.sum().clamp(min=1)


def _corrected(frames: Tensor, speed_error: Tensor, scale: Tensor) -> Tensor:
    """The command plus the speed error, which halves a mentor's steady error. More would roughen its gait."""
    command = frames[:, -1, frame.COMMAND] / scale
    # Half the command at most, so that standing and creeping stay apart.
    limit = (command.abs().sum(1, keepdim=True) / 2).clamp(max=_LARGEST_CORRECTION)
    correction = speed_error.clamp(-limit, limit) * scale[:2]
    before = frame.COMMAND.start
    return frames + functional.pad(correction, (before, frame.FRAME_SIZE - before - 2))[:, None].to(frames.dtype)


def _near(speed: Tensor, low: float, high: float) -> Tensor:
    return (low - _SPEED_MARGIN < speed) & (speed < high + _SPEED_MARGIN)
