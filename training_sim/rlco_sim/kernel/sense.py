"""What follows from the state alone, whichever back end produced it."""

from functools import reduce
from typing import Any

import numpy as np

from rlco_policy import go2
from rlco_sim.kernel.algebra import cross, norm, normalised, quaternion_rotation, vector
from rlco_sim.kernel.calves import approaches
from rlco_sim.kernel.collision import Tile
from rlco_sim.kernel.kinematics import Leg, place_legs
from rlco_sim.kernel.lanes import Lane, maximum, minimum
from rlco_sim.table import Robots

_UNDER_THE_BODY = [(x, y) for x in (-0.25, -0.08, 0.08, 0.25) for y in (-0.1, 0.1)]
_AROUND_THE_BODY = [(-0.45, 0.0), (0.45, 0.0), (0.0, -0.25), (0.0, 0.25)]


def sense(robots: Robots, tile: Tile) -> dict[str, Any]:
    """The sensed rows, by name."""
    rotation, legs = quaternion_rotation(robots.quaternion), place_legs(robots.joint_position)
    heading = normalised(rotation[:2, 0])
    under, around = (
        [ground_at(robots.position_w, heading, np.array(offset), tile) for offset in offsets]
        for offsets in (_UNDER_THE_BODY, _AROUND_THE_BODY)
    )
    feet_w = [robots.position_w + rotation @ leg.foot for leg in legs]
    foot_velocities = [_foot_velocity_w(robots, rotation, index, leg) for index, leg in enumerate(legs)]
    return {
        "velocity_b": robots.velocity_w @ rotation,
        "gravity_b": -rotation[2],
        "heading": heading,
        "height": robots.position_w[2] - sum(under) / len(under),
        "unevenness": reduce(maximum, under + around) - reduce(minimum, under + around),
        "foot_clearance": [foot[2] - go2.FOOT.radius - tile.height(foot) for foot in feet_w],
        "foot_height_b": [leg.foot[2] for leg in legs],
        "stance_width": [left.foot[1] - right.foot[1] for right, left in (legs[:2], legs[2:])],
        "front_reach": heading @ ((feet_w[0] + feet_w[1]) / 2 - robots.position_w)[:2],
        "foot_speed": [norm(velocity[:2]) for velocity in foot_velocities],
        "leg_gap": reduce(minimum, [norm(approach.apart_b) for approach in approaches(legs)]),
    }


def ground_at(position_w: np.ndarray, heading: np.ndarray, offset: np.ndarray, tile: Tile) -> Lane:
    """The height of the ground at `offset` metres ahead and to the left."""
    return tile.height(position_w[:2] + heading * offset[0] + vector(-heading[1], heading[0]) * offset[1])


def _foot_velocity_w(robots: Robots, rotation: np.ndarray, index: int, leg: Leg) -> np.ndarray:
    of_joints = robots.joint_speed.reshape(4, 3)[index] @ leg.axes
    return robots.velocity_w + rotation @ (of_joints[3:] + cross(of_joints[:3] + robots.angular_velocity_b, leg.foot))
