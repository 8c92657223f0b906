"""What the networks see (section 3.1): the robot's own frames, and the privileged state and scan of the simulator."""

from dataclasses import dataclass
from typing import Annotated, NamedTuple

import numpy as np
import torch
from annotated_types import Ge, Le
from torch import Tensor

from rlco_sim.table import Robots
from rlco_training import mirror
from rlco_training.bounds import NonNegative, Positive
from rlco_training.task.randomisation import Randomiser
from rlco_training.task.step import CONTACT_FORCE

VELOCITY_SCALE = 2.0
ESTIMATED = mirror.joined(mirror.VECTOR, mirror.LEGS)
"""The privileged state starts with what the policy estimates: scaled velocity, then foot contacts."""
PRIVILEGED = mirror.joined(
    ESTIMATED,
    *[mirror.LEGS] * 5,
    *[mirror.SCALAR] * 13,
    *[mirror.VECTOR] * 2,
    *[mirror.ROTATION] * 2,
    mirror.JOINTS,
)
_ScanCount = Annotated[int, Ge(1), Le(41)]


@dataclass(frozen=True)
class ObservationConfig:
    gyro_noise: NonNegative = 0.2
    """Half the width of uniform noise, in SI units, as are the next three."""
    gravity_noise: NonNegative = 0.04
    position_noise: NonNegative = 0.01
    speed_noise: NonNegative = 1.0
    scan_points: tuple[_ScanCount, _ScanCount] = (17, 11)
    """Along and across the robot. Only critics and the teacher see the scan."""
    scan_spacing: tuple[Positive, Positive] = (0.1, 0.1)

    def noise(self) -> np.ndarray:
        sizes = [self.gyro_noise, self.gravity_noise, 0, self.position_noise, self.speed_noise, 0]
        return np.repeat(sizes, [3, 3, 3, 12, 12, 12])

    def scan_offsets(self) -> list[tuple[float, float]]:
        along, across = (
            (np.arange(count) - (count - 1) / 2) * spacing
            for count, spacing in zip(self.scan_points, self.scan_spacing, strict=True)
        )
        return [(x, y) for x in along for y in across]

    def scan_mirror(self) -> mirror.Mirror:
        return mirror.unchanged(self.scan_points[0]).outer(mirror.paired(self.scan_points[1]))


class Observation(NamedTuple):
    history: Tensor
    """[robots, frames, 45], raw and noisy: exactly the policy file's input."""
    clock: Tensor
    """[robots, 1]."""
    true_frame: Tensor
    privileged: Tensor
    scan: Tensor


def true_frame(robots: Robots, command: Tensor, target: Tensor) -> Tensor:
    return _side_by_side(
        robots.angular_velocity_b, robots.gravity_b, command, robots.joint_position, robots.joint_speed, target
    )


def biased_frame(robots: Robots, command: Tensor, target: Tensor, flaws: Randomiser) -> Tensor:
    gyro = robots.angular_velocity_b + flaws.gyro_bias
    gravity = robots.gravity_b + torch.linalg.cross(flaws.imu_tilt, robots.gravity_b)
    position = robots.joint_position + flaws.encoder_offset
    return _side_by_side(gyro, gravity, command, position, robots.joint_speed, target)


def privileged_state(robots: Robots, air_time: Tensor, flaws: Randomiser) -> Tensor:
    """Each value is scaled to about 1. The order is that of `PRIVILEGED`."""
    cos, sin = robots.heading.unbind(1)
    push_x, push_y, push_z = (robots.push_force_w / 10).unbind(1)
    scalars = [
        (robots.trunk_force / 100).clamp(max=3),
        (robots.height - 0.3) * 5,
        robots.unevenness * 3,
        robots.friction.log(),
        robots.restitution * 2,
        robots.compliance * 4000,
        (robots.payload - 1) / 3,
        (robots.kp[:, 0] / flaws.control.kp - 1) * 4,
        (robots.kd[:, 0] / flaws.control.kd - 1) * 3,
        (robots.strength - 1) * 5,
        (robots.joint_friction - 0.2) * 5,
        (robots.latency - 0.01) * 70,
        robots.foot_patch * 50,
    ]
    return _side_by_side(
        robots.velocity_b * VELOCITY_SCALE,
        (robots.foot_force > CONTACT_FORCE).float(),
        (robots.foot_force / 100).clamp(max=3),
        (robots.foot_wall_force > CONTACT_FORCE).float(),
        (robots.leg_force > CONTACT_FORCE).float(),
        (robots.foot_clearance * 8).clamp(max=3),
        air_time.clamp(max=1) * 3,
        torch.stack(scalars).T,
        robots.centre_of_mass_shift * 15,
        torch.stack([cos * push_x + sin * push_y, cos * push_y - sin * push_x, push_z]).T,
        flaws.gyro_bias * 10,
        flaws.imu_tilt * 10,
        flaws.encoder_offset * 10,
    )


def scaled_scan(height_above: Tensor) -> Tensor:
    return ((height_above - 0.3) * 4).clamp(-4, 4)


def _side_by_side(*parts: Tensor) -> Tensor:
    """Joined along the transposed axis, where the simulator's rows are contiguous."""
    return torch.cat([part.T for part in parts]).T
