"""The equations of motion without contact, in coordinates where the mass matrix is the identity.

The mass matrix is an arrow: a 6x6 base block, and four 3x3 leg blocks that touch only the base. So it factors leg by
leg, and a force on one leg has just nine whitened components.
"""

from typing import NamedTuple

import numpy as np

from rlco_policy import go2
from rlco_sim.kernel.algebra import force_at, force_cross, inverse_cholesky, motion_cross, spatial_inertia, symmetric
from rlco_sim.kernel.kinematics import BASE, Leg
from rlco_sim.table import PHYSICS_DT, Robots


class Motion(NamedTuple):
    """A velocity, or a change of one, in whitened coordinates."""

    base: np.ndarray
    legs: np.ndarray


class LegTerms(NamedTuple):
    whiten: np.ndarray
    """[3, 3]: the inverse Cholesky factor of the leg's block."""
    coupling: np.ndarray
    """[3, 6]: the whitened block between the leg and the base."""
    free_impulse: np.ndarray
    """[3]: whitened, from motors, gravity and velocity over one substep."""
    base_inertia: np.ndarray
    base_bias: np.ndarray


class Dynamics(NamedTuple):
    legs: list[LegTerms]
    whiten_base: np.ndarray
    free_change: Motion

    def whitened(self, leg: int, on_base: np.ndarray, on_joints: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        """A generalised force, or a row of a Jacobian, as its base and leg parts."""
        on_leg = self.legs[leg].whiten @ on_joints
        return self.whiten_base @ (on_base - on_leg @ self.legs[leg].coupling), on_leg

    def unwhitened(self, change: Motion) -> tuple[np.ndarray, np.ndarray]:
        """As the base's spatial velocity and twelve joint speeds."""
        base = change.base @ self.whiten_base
        joints = [(part - leg.coupling @ base) @ leg.whiten for leg, part in zip(self.legs, change.legs, strict=True)]
        return base, np.concatenate(joints)


def factor(robots: Robots, rotation: np.ndarray, legs: list[Leg], torque: np.ndarray, damping: np.ndarray) -> Dynamics:
    """`damping` is the part of the joint torques that is integrated implicitly, in N m s/rad."""
    # Forces do not depend on the base's linear velocity, so it is left out. Gravity enters as an upward acceleration.
    velocity = np.concatenate([robots.angular_velocity_b, np.zeros(3)])
    acceleration = np.concatenate([np.zeros(3), rotation[2] * go2.GRAVITY])
    per_leg = (values.reshape(4, 3) for values in (robots.joint_speed, torque, damping))
    terms = [_leg_terms(velocity, acceleration, *leg) for leg in zip(legs, *per_leg, strict=True)]

    centre = go2.TRUNK.centre_of_mass + robots.centre_of_mass_shift
    inertia = spatial_inertia(go2.TRUNK.mass + robots.payload, centre, BASE.inertia(go2.TRUNK))
    force = force_at(centre, robots.push_force_w @ rotation) - _bias(inertia, velocity, acceleration)
    impulse = force * PHYSICS_DT - sum(leg.base_bias * PHYSICS_DT + leg.free_impulse @ leg.coupling for leg in terms)
    whiten = inverse_cholesky(symmetric(inertia + sum(leg.base_inertia for leg in terms)))
    return Dynamics(terms, whiten, Motion(whiten @ impulse, np.array([leg.free_impulse for leg in terms])))


def _bias(inertia: np.ndarray, velocity: np.ndarray, acceleration: np.ndarray) -> np.ndarray:
    return inertia @ acceleration + force_cross(velocity, inertia @ velocity)


def _leg_terms(
    velocity: np.ndarray, acceleration: np.ndarray, leg: Leg, speed: np.ndarray, torque: np.ndarray, damping: np.ndarray
) -> LegTerms:
    """Newton-Euler outwards for the bias forces, then composite inertias inwards for the mass matrix."""
    inertias, forces = [], []
    for link, pose, axis, joint_speed in zip(leg.links, leg.poses, leg.axes, speed, strict=True):
        acceleration = acceleration + motion_cross(velocity, axis * joint_speed)
        velocity = velocity + axis * joint_speed
        inertias.append(spatial_inertia(link.mass, pose.point(link.centre_of_mass), pose.inertia(link)))
        forces.append(_bias(inertias[-1], velocity, acceleration))
    composite, carried = (np.cumsum(np.array(values[::-1]), axis=0)[::-1] for values in (inertias, forces))

    momenta = np.array([inertia @ axis for inertia, axis in zip(composite, leg.axes, strict=True)])
    whiten = inverse_cholesky(symmetric(momenta @ leg.axes.T) + np.diag(go2.ARMATURE + damping * PHYSICS_DT))
    coupling = whiten @ momenta
    impulse = (torque - (leg.axes * carried).sum(1)) * PHYSICS_DT
    return LegTerms(whiten, coupling, whiten @ impulse, composite[0] - coupling.T @ coupling, carried[0])
