"""Domain randomisation (Table 2), with the sensor flaws and disturbances that hardware adds."""

import math
from dataclasses import dataclass
from typing import Annotated

import torch
from annotated_types import Ge, Le
from torch import Tensor, nn

from rlco_policy import go2
from rlco_sim.table import MAX_LATENCY, Robots
from rlco_training.bounds import NonNegative, NonNegativeSpan, Ordered, Positive, PositiveSpan, Share
from rlco_training.task.control import ControlConfig
from rlco_training.task.sampling import chance, constant, per_robot, replace, uniform

_Payload = Annotated[float, Ge(-5), Le(20)]
_Shift = Annotated[float, Ge(-0.3), Le(0.3)]
_KICK_SHARE_OFF_FLAT = 0.25
_FIRST_KICK_SHARE = 0.2


@dataclass(frozen=True)
class RandomisationConfig:
    friction: PositiveSpan = (0.3, 1.8)
    """Log-uniform."""
    slope_grip: NonNegative = 1.15
    """The least friction, as a multiple of the tile's steepest grade. A slope too slick to climb teaches nothing."""
    foot_patch: Annotated[float, Ge(0), Le(0.05)] = 0.025
    """The most that a foot resists twisting, in N m per N. A third of the robots have point feet."""
    restitution: Annotated[tuple[Share, Share], Ordered] = (0.0, 0.4)
    compliance: Annotated[float, Ge(0), Le(1e-3)] = 3e-4
    """The softest ground, in m/N. Most draws are near zero."""
    payload: Annotated[tuple[_Payload, _Payload], Ordered] = (-1.0, 5.0)
    """kg. Light loads are commoner."""
    centre_of_mass: Annotated[tuple[_Shift, _Shift], Ordered] = (-0.04, 0.04)
    """Shift of the trunk's, in metres along each axis. Sideways shifts go either way."""
    kp: PositiveSpan = (0.8, 1.25)
    kd: PositiveSpan = (0.75, 1.35)
    strength: PositiveSpan = (0.75, 1.1)
    joint_friction: NonNegativeSpan = (0.0, 0.35)
    """N m."""
    latency: Annotated[float, Ge(0), Le(MAX_LATENCY)] = 0.03
    """The longest, in seconds. Short delays are commoner."""
    gyro_bias: NonNegative = 0.02
    """rad/s."""
    imu_tilt: NonNegative = 0.025
    """rad."""
    encoder_offset: NonNegative = 0.02
    """rad."""
    push_force: NonNegative = 10.0
    """The strongest steady push, in N."""
    push_interval: Positive = 15.0
    """Seconds between draws of the push."""
    kick_speed: NonNegative = 6.5
    """The largest sudden change of velocity, in m/s. It grows with the command curriculum."""
    kick_interval: Positive = 5.0
    """Mean seconds between kicks on flat ground. Elsewhere they are four times as rare, and a quarter as hard."""


class Randomiser(nn.Module):
    def __init__(self, config: RandomisationConfig, control: ControlConfig, count: int) -> None:
        super().__init__()
        self.config, self.control = config, control
        self.sensor_flaws, self.next_sensor_flaws = per_robot(count, 18), per_robot(count, 18)
        self.largest_flaws = constant([config.gyro_bias] * 3 + [config.imu_tilt] * 3 + [config.encoder_offset] * 12)

    @property
    def gyro_bias(self) -> Tensor:
        return self.sensor_flaws[:, :3]

    @property
    def imu_tilt(self) -> Tensor:
        return self.sensor_flaws[:, 3:6]

    @property
    def encoder_offset(self) -> Tensor:
        return self.sensor_flaws[:, 6:]

    def draw(self, robots: Robots) -> None:
        """For the next episodes: the bodies and grounds of `robots`, and `next_sensor_flaws`."""
        config, each = self.config, robots.friction
        robots.friction[:] = uniform(each, *map(math.log, config.friction)).exp()
        robots.foot_patch[:] = config.foot_patch * uniform(each, -0.5, 1).clamp(min=0)
        robots.restitution[:] = uniform(each, *config.restitution)
        robots.compliance[:] = config.compliance * torch.rand_like(each) ** 4
        robots.payload[:] = _mostly_low(each, *config.payload)
        robots.centre_of_mass_shift[:] = uniform(robots.centre_of_mass_shift, *config.centre_of_mass)
        robots.centre_of_mass_shift[:, 1] *= torch.where(chance(each, 0.5), -1, 1)
        robots.kp[:] = self.control.kp * uniform(each, *config.kp)[:, None]
        robots.kd[:] = self.control.kd * uniform(each, *config.kd)[:, None]
        robots.strength[:] = uniform(each, *config.strength)
        robots.joint_friction[:] = uniform(each, *config.joint_friction)
        robots.latency[:] = _mostly_low(each, 0, config.latency)
        self.next_sensor_flaws.copy_(self.largest_flaws * uniform(self.sensor_flaws, -1, 1))

    def disturb(self, robots: Robots, age: Tensor, on_flat: Tensor, curriculum: Tensor) -> Tensor:
        """Gives which robots were kicked. `age` is in control steps, and `curriculum` runs from 0 to 1."""
        config = self.config
        angle = uniform(age, 0, math.tau)
        direction = torch.stack([angle.cos(), angle.sin()]).T
        push = direction * uniform(age, 0, config.push_force)[:, None]
        replace(robots.push_force_w[:, :2], age % control_steps(config.push_interval) == 0, push)

        strongest = config.kick_speed * (_FIRST_KICK_SHARE + (1 - _FIRST_KICK_SHARE) * curriculum)
        share = torch.where(on_flat, 1.0, _KICK_SHARE_OFF_FLAT)
        kicked = chance(age, share * go2.CONTROL_DT / config.kick_interval)
        speed = strongest * share * torch.rand_like(age).sqrt()
        robots.velocity_w[:, :2] += direction * (speed * kicked)[:, None]
        return kicked


def control_steps(seconds: float) -> int:
    return max(round(seconds / go2.CONTROL_DT), 1)


def _mostly_low(like: Tensor, low: float, high: float) -> Tensor:
    return low + (high - low) * torch.rand_like(like) ** 1.5
