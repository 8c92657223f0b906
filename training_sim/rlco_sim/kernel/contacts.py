"""Which parts may touch the ground in this substep: three contacts per leg and one for the trunk."""

from functools import reduce
from typing import NamedTuple

import numpy as np

from rlco_policy import go2
from rlco_sim.kernel.collision import Tile, Touch, nearer
from rlco_sim.kernel.kinematics import BASE, Leg, Pose
from rlco_sim.kernel.lanes import Real, minimum, where
from rlco_sim.table import MAX_BODY_FRICTION, Robots


class Contact(NamedTuple):
    touch: Touch
    centre_b: np.ndarray
    radius: Real
    moved_by: np.ndarray
    """[3]: 1 for each joint of the leg that moves this part, else 0."""
    friction: Real


class Contacts(NamedTuple):
    """In the order of solution, with the feet last so that they converge best."""

    trunk: list[Contact]
    legs: list[Contact]
    foot_walls: list[Contact]
    feet: list[Contact]


def find_contacts(robots: Robots, rotation: np.ndarray, legs: list[Leg], tile: Tile) -> Contacts:
    body_friction = minimum(robots.friction, MAX_BODY_FRICTION)

    def touches(centre_b: np.ndarray, radius: float) -> tuple[Touch, Touch]:
        return tile.touch(robots.position_w + rotation @ centre_b, radius)

    def link_contacts(link: go2.Link, pose: Pose, moved_by: np.ndarray) -> list[Contact]:
        placed = [(pose.point(sphere.position), sphere.radius) for sphere in link.spheres]
        return [Contact(nearer(*touches(*sphere)), *sphere, moved_by, body_friction) for sphere in placed]

    contacts = Contacts([_deepest(link_contacts(go2.TRUNK, BASE, np.zeros(3)))], [], [], [])
    for leg in legs:
        per_link = map(link_contacts, leg.links, leg.poses, np.tri(3))
        contacts.legs.append(_deepest([contact for candidates in per_link for contact in candidates]))
        on_floor, on_edge = touches(leg.foot, go2.FOOT.radius)
        contacts.foot_walls.append(Contact(on_edge, leg.foot, go2.FOOT.radius, np.ones(3), body_friction))
        contacts.feet.append(Contact(on_floor, leg.foot, go2.FOOT.radius, np.ones(3), robots.friction))
    return contacts


def _deepest(contacts: list[Contact]) -> Contact:
    return reduce(lambda a, b: where(a.touch.gap < b.touch.gap, a, b), contacts)
