"""Where each link is, in the base frame."""

from typing import NamedTuple

import numpy as np

from rlco_policy import go2
from rlco_sim.kernel.algebra import axis_rotation, cross, symmetric


class Pose(NamedTuple):
    rotation: np.ndarray
    origin: np.ndarray

    def point(self, local: go2.Vector) -> np.ndarray:
        return self.origin + self.rotation @ np.array(local)

    def inertia(self, link: go2.Link) -> np.ndarray:
        xx, yy, zz, xy, xz, yz = link.inertia
        return symmetric(self.rotation @ np.array([[xx, xy, xz], [xy, yy, yz], [xz, yz, zz]]) @ self.rotation.T)


BASE = Pose(np.eye(3), np.zeros(3))


class Leg(NamedTuple):
    links: tuple[go2.Link, ...]
    poses: list[Pose]
    axes: np.ndarray
    """[3, 6]: the spatial velocity that each joint adds per rad/s."""

    @property
    def foot(self) -> np.ndarray:
        return self.poses[-1].point(go2.FOOT.position)


def place_legs(joint_position: np.ndarray) -> list[Leg]:
    return [_place_leg(*leg) for leg in zip(go2.LEG_LINKS, joint_position.reshape(4, 3), strict=True)]


def _place_leg(links: tuple[go2.Link, ...], angles: np.ndarray) -> Leg:
    pose, poses, axes = BASE, [], []
    for link, angle in zip(links, angles, strict=True):
        axis = pose.rotation @ np.array(link.axis)
        pose = Pose(pose.rotation @ axis_rotation(np.array(link.axis), angle), pose.point(link.origin))
        poses.append(pose)
        axes.append(np.concatenate([axis, cross(pose.origin, axis)]))
    return Leg(links, poses, np.array(axes))
