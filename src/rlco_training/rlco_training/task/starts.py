"""How each robot's next episode begins. It is drawn ahead, so that a reset is little more than a copy."""

import math
from collections.abc import Sequence

import torch
from torch import Tensor, nn

from rlco_policy import go2
from rlco_sim.ground import Ground, height_at, steepest_grade
from rlco_sim.table import ROW_COUNT, Robots, view_robots
from rlco_training.task.randomisation import Randomiser
from rlco_training.task.sampling import constant, per_robot, uniform

_HEIGHT = 0.39
_REACH = 0.45


class Starts(nn.Module):
    def __init__(self, tiles: Sequence[Ground], slope_grip: float, count: int) -> None:
        super().__init__()
        self.pose, self.states = constant(go2.STANDING_POSE), per_robot(count, ROW_COUNT)
        self.heights = constant([height_at(tile, 0, 0) + _HEIGHT for tile in tiles])
        self.least_frictions = constant([slope_grip * steepest_grade(tile) for tile in tiles])

    def draw(self, randomiser: Randomiser) -> None:
        robots = view_robots(self.states.T)
        half_yaw = uniform(robots.height, -math.pi / 2, math.pi / 2)
        robots.position_w[:, :2] = uniform(robots.heading, -_REACH, _REACH)
        robots.quaternion[:, 0], robots.quaternion[:, 3] = half_yaw.cos(), half_yaw.sin()
        robots.joint_position[:] = self.pose * uniform(robots.joint_position, 0.85, 1.2)
        robots.delayed_targets[:] = self.pose.repeat(2)
        randomiser.draw(robots)

    def fit_to_tiles(self, robots: Robots, chosen: Tensor, tile: Tensor) -> None:
        """For robots that have just been given their `states`. The tile is not known until an episode has ended."""
        robots.tile.copy_(tile)
        index = tile.long()
        robots.position_w[:, 2].add_(self.heights[index] * chosen)
        robots.friction.copy_(torch.maximum(robots.friction, self.least_frictions[index] * chosen))
