"""The costs that RLCO's second critic learns: what would hurt the robot. Unlike penalties, they are never waived."""

from dataclasses import asdict, dataclass, fields

import numpy as np
import torch
from torch import Tensor, nn

from rlco_training import limits
from rlco_training.bounds import NonNegative
from rlco_training.task.sampling import constant
from rlco_training.task.step import Step

_HARMLESS_TOUCH_N = 30.0
_SAFE_LEG_GAP = 0.07
_LONGEST_HOP_S = 0.2
_SINE_OF_30_DEGREES = 0.5


@dataclass(frozen=True)
class CostConfig:
    """Weights are per second."""

    joint_range: NonNegative = 20.0
    """Per rad beyond 90 % of a joint's range."""
    torque: NonNegative = 0.3
    """Per N m beyond 85 % of the limit."""
    joint_speed: NonNegative = 0.2
    """Per rad/s beyond 80 % of the limit."""
    blow: NonNegative = 180.0
    """Per 300 N on the head or trunk, up to three times that."""
    leg_crossing: NonNegative = 15.0
    """When two calves' axes meet, falling to nothing at 7 cm apart."""
    fall: NonNegative = 100.0
    """For the step that ends in a fall, which would otherwise be a way out of every other cost."""
    rearing: NonNegative = 0.0
    """For standing on the hind legs, by how far the sine of the pitch is past that of 30 degrees."""


COST_NAMES = [entry.name for entry in fields(CostConfig)]


class Costs(nn.Module):
    def __init__(self, config: CostConfig) -> None:
        super().__init__()
        self.weights = constant([[weight] for weight in asdict(config).values()])
        self.limits = constant(np.array([limits.JOINT_CENTRE, limits.JOINT_REACH, limits.TORQUE, limits.SPEED]))

    def forward(self, step: Step, fell: Tensor) -> Tensor:
        """[COST_NAMES, robots]."""
        robots, (centre, reach, torque, speed) = step.robots, self.limits
        costs = {
            "joint_range": _excess(robots.joint_position - centre, reach),
            "torque": _excess(robots.torque, torque),
            "joint_speed": _excess(robots.joint_speed, speed),
            "blow": ((robots.trunk_force - _HARMLESS_TOUCH_N) / limits.HARD_BLOW_N).clamp(0, 3),
            "leg_crossing": (1 - robots.leg_gap / _SAFE_LEG_GAP).clamp(min=0),
            "fall": fell.float(),
            "rearing": _rearing(step),
        }
        return self.weights * torch.stack([costs[name] for name in COST_NAMES])


def _rearing(step: Step) -> Tensor:
    """One slip from a fall backwards. A quick hop is free, since high steps need it."""
    aloft = step.air_time[:, :2].amin(1) > _LONGEST_HOP_S
    return (-step.robots.gravity_b[:, 0] - _SINE_OF_30_DEGREES).clamp(min=0) * aloft


def _excess(values: Tensor, limit: Tensor) -> Tensor:
    return (values.abs() - limit).clamp(min=0).sum(1)
