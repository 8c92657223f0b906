"""Velocity commands, and the command curriculum that widens them (section 3.4)."""

import math
from dataclasses import dataclass

import torch
from torch import Tensor, nn

from rlco_policy.policy_format import CommandLimits
from rlco_training.bounds import NonNegative, Positive, PositiveSpan, Share
from rlco_training.task.sampling import chance, constant, per_robot, replace, uniform

_STRAIGHT_WITHIN_RAD = 0.45
_SLOW_SCALE, _SLOW_TURN_SCALE = 0.25, 0.5
_AVERAGING = 0.1


@dataclass(frozen=True)
class CommandConfig:
    forward: Positive = 1.0
    """m/s either way, before the curriculum."""
    sideways: NonNegative = 0.7
    turn: NonNegative = 1.3
    """rad/s."""
    interval: Positive = 8.0
    """Seconds between draws."""
    standing_share: Share = 0.08
    turning_share: Share = 0.08
    """Turning in place."""
    slow_share: Share = 0.3
    centred_share: Share = 0.3
    """Of each axis, left at exactly zero as a stick leaves it."""
    heading_share: Share = 0.4
    """Steered towards a heading, rather than given a turn rate."""
    heading_gain: Positive = 1.0
    straight_share: Share = 0.7
    """Off flat ground: sent forwards, roughly square to the obstacles."""
    cruise_share: Share = 0.6
    """On flat ground: sent forwards likewise, or that command alone would foretell an obstacle."""
    straight_speed: PositiveSpan = (0.4, 1.1)
    sprint_share: Share = 0.3
    """On flat ground: given a forward speed up to the curriculum's limit."""
    top_speed: Positive = 5.0
    """Where the curriculum ends."""
    raise_above: Share = 0.6
    """The moving average of the tracking reward on flat ground, out of its maximum, above which the limit rises."""
    raise_step: Share = 0.0004
    """Share of the whole curriculum, per iteration."""

    def __post_init__(self) -> None:
        if self.top_speed < self.forward:
            raise ValueError("top_speed is below forward")


class CommandCurriculum(nn.Module):
    def __init__(self, config: CommandConfig) -> None:
        super().__init__()
        self.config = config
        self.progress = nn.Buffer(torch.zeros(()))
        self.tracking = nn.Buffer(torch.zeros(()))

    @property
    def speed_limit(self) -> Tensor:
        return self.config.forward + self.progress * (self.config.top_speed - self.config.forward)

    def update(self, tracking: Tensor) -> None:
        self.tracking.lerp_(tracking, _AVERAGING)
        self.progress.add_((self.tracking > self.config.raise_above) * self.config.raise_step).clamp_(max=1)

    def reach(self, limits: CommandLimits) -> None:
        """Goes to where it gives these limits."""
        span = self.config.top_speed - self.config.forward
        self.progress.fill_((limits.vx[1] - self.config.forward) / span if span else 0)

    def limits(self) -> CommandLimits:
        config = self.config
        fastest = math.floor(float(self.speed_limit) * 100) / 100 if config.sprint_share else config.forward
        return CommandLimits(
            (-config.forward, fastest), (-config.sideways, config.sideways), (-config.turn, config.turn)
        )


class Commands(nn.Module):
    def __init__(self, config: CommandConfig, count: int) -> None:
        super().__init__()
        self.config, self.curriculum = config, CommandCurriculum(config)
        self.reach = constant([config.forward, config.sideways, config.turn])
        self.velocity = per_robot(count, 3)
        self.goal_yaw, self.steered = per_robot(count), per_robot(count)
        self.next_velocity, self.next_turn = per_robot(count, 3), per_robot(count)
        self.next_straight, self.next_steered = per_robot(count), per_robot(count)

    def draw(self, on_flat: Tensor) -> None:
        """Each robot's next command, which waits for `renew`."""
        config, each = self.config, self.goal_yaw
        pushed = ~chance(self.velocity, config.centred_share)
        vx, vy, wz = (uniform(self.velocity, -1, 1) * self.reach * pushed).unbind(1)
        kind = torch.rand_like(each)
        standing = kind < config.standing_share
        in_place = kind < config.standing_share + config.turning_share
        slow = kind < config.standing_share + config.turning_share + config.slow_share
        sprint = ~slow & on_flat & chance(each, config.sprint_share)
        cruise = ~slow & ~sprint & chance(each, config.cruise_share)
        straight = torch.where(on_flat, cruise, ~in_place & chance(each, config.straight_share))

        scale = torch.where(in_place, 0.0, torch.where(slow, _SLOW_SCALE, 1.0))
        vx = torch.where(sprint, uniform(each, 0.3, 1) * self.curriculum.speed_limit, vx * scale)
        vx = torch.where(straight, uniform(each, *config.straight_speed), vx)
        vy = vy * torch.where(straight | sprint, 0.1, scale)
        wz = wz * torch.where(standing, 0.0, torch.where(slow & ~in_place, _SLOW_TURN_SCALE, 1.0))
        self.next_velocity.copy_(torch.stack([vx, vy, wz]).T)
        self.next_turn.copy_(uniform(each, -1, 1) * torch.where(straight | sprint, _STRAIGHT_WITHIN_RAD, math.pi))
        self.next_straight.copy_(straight)
        self.next_steered.copy_(straight | sprint | (~slow & chance(each, config.heading_share)))

    def renew(self, chosen: Tensor, yaw: Tensor) -> None:
        square = (yaw / (math.pi / 2)).round() * (math.pi / 2)
        replace(self.velocity, chosen, self.next_velocity)
        replace(self.goal_yaw, chosen, yaw.lerp(square, self.next_straight) + self.next_turn)
        replace(self.steered, chosen, self.next_steered)

    def steer(self, yaw: Tensor) -> None:
        error = (self.goal_yaw - yaw + math.pi) % math.tau - math.pi
        turn = (self.config.heading_gain * error).clamp(-self.config.turn, self.config.turn)
        replace(self.velocity[:, 2], self.steered > 0, turn)
