"""Contact impulses by projected Gauss-Seidel, with a round friction cone."""

from typing import NamedTuple

import numpy as np

from rlco_policy import go2
from rlco_sim.kernel.algebra import cross, force_at, norm, normalised, vector
from rlco_sim.kernel.calves import Approach
from rlco_sim.kernel.contacts import Contact
from rlco_sim.kernel.dynamics import Dynamics, Motion
from rlco_sim.kernel.kinematics import Leg
from rlco_sim.kernel.lanes import Lane, Real, clip, maximum, minimum, repeat, where
from rlco_sim.table import PATCH_REACH, PHYSICS_DT, Robots

_SWEEPS = 8
_RECOVERY_TIME = 0.025
"""Penetration decays with this time constant, which is also that of soft ground."""
_MAX_RECOVERY_SPEED = 1.0
_LEAST_BOUNCING_SPEED = 0.5
_FRICTION_RELAXATION = 1.6
_CLASH_SOFTNESS = 0.05
"""Bounds the step where no joint can part two calves."""


class Constraint(NamedTuple):
    """A contact's normal row and two tangent rows."""

    leg: int
    on_base: np.ndarray
    on_leg: np.ndarray
    velocity_error: np.ndarray
    """Before the substep's forces act."""
    softness: Lane
    normal_step: Lane
    tangent_step: Lane
    friction: Real


class Patch(NamedTuple):
    """A foot's three rows of friction against turning."""

    on_base: np.ndarray
    on_leg: np.ndarray
    spin: np.ndarray
    step: np.ndarray
    reach: np.ndarray


class Clash(NamedTuple):
    """The one frictionless row that keeps two calves apart."""

    legs: list[int]
    on_base: np.ndarray
    on_legs: np.ndarray
    velocity_error: Lane
    step: Lane


class _Solution(NamedTuple):
    change: Motion
    impulses: np.ndarray
    twists: np.ndarray
    shoves: np.ndarray


def constrain(
    robots: Robots, rotation: np.ndarray, dynamics: Dynamics, legs: list[Leg], leg: int, contact: Contact
) -> Constraint:
    normal = contact.touch.normal_w @ rotation
    point = contact.centre_b - normal * contact.radius
    base_rows = np.array([force_at(point, direction) for direction in (normal, *_tangents(normal))])
    joint_rows = base_rows @ legs[leg].axes.T * contact.moved_by
    base_velocity = np.concatenate([robots.angular_velocity_b, robots.velocity_w @ rotation])
    velocity = base_rows @ base_velocity + joint_rows @ robots.joint_speed.reshape(4, 3)[leg]
    wanted = _wanted_normal_speed(contact.touch.gap, velocity[0], robots.restitution)

    on_base, on_leg, mobility = _whitened_rows(dynamics, leg, base_rows, joint_rows)
    softness = robots.compliance / (PHYSICS_DT * _RECOVERY_TIME)
    # One step size for both tangents keeps sliding friction opposite to the slip.
    steps = 1 / (mobility[0] + softness), _FRICTION_RELAXATION / (mobility[1] + mobility[2])
    return Constraint(leg, on_base, on_leg, velocity - vector(wanted, 0.0, 0.0), softness, *steps, contact.friction)


def patch(robots: Robots, dynamics: Dynamics, legs: list[Leg], leg: int) -> Patch:
    base_rows, joint_rows = np.eye(3, 6), legs[leg].axes[:, :3].T
    spin = robots.angular_velocity_b + joint_rows @ robots.joint_speed.reshape(4, 3)[leg]
    on_base, on_leg, mobility = _whitened_rows(dynamics, leg, base_rows, joint_rows)
    return Patch(on_base, on_leg, spin, 1 / mobility, np.array(PATCH_REACH) * robots.foot_patch)


def clash(robots: Robots, dynamics: Dynamics, legs: list[Leg], approach: Approach) -> Clash:
    """Each calf is taken to be as thick as its foot."""
    pair, force = list(approach.legs), force_at(approach.point_b, normalised(approach.apart_b))
    joint_rows = np.array([legs[pair[0]].axes @ force, legs[pair[1]].axes @ -force])
    speed = (joint_rows * robots.joint_speed.reshape(4, 3)[pair]).sum()
    wanted = _resting_speed(norm(approach.apart_b) - 2 * go2.FOOT.radius)
    base_parts, leg_parts = zip(*map(dynamics.whitened, pair, np.zeros((2, 6)), joint_rows), strict=True)
    on_base, on_legs = np.sum(base_parts, 0), np.array(leg_parts)
    mobility = on_base @ on_base + (on_legs * on_legs).sum()
    return Clash(pair, on_base, on_legs, speed - wanted, 1 / (mobility + _CLASH_SOFTNESS))


def solve(
    constraints: list[Constraint], patches: list[Patch], clashes: list[Clash], free_change: Motion
) -> tuple[Motion, np.ndarray]:
    """The change of velocity, and each contact's normal force. The last four constraints are the feet's."""

    def sweep(solution: _Solution) -> _Solution:
        (base, legs), impulses, twists, shoves = solution
        for index, pair in enumerate(clashes):
            base, legs[pair.legs], shoves[index] = _relax_clash(pair, base, legs[pair.legs], shoves[index])
        for leg, foot in enumerate(patches):
            base, legs[leg], twists[leg] = _relax_patch(foot, base, legs[leg], twists[leg], impulses[leg - 4, 0])
        for index, contact in enumerate(constraints):
            base, legs[contact.leg], impulses[index] = _relax(contact, base, legs[contact.leg], impulses[index])
        return _Solution(Motion(base, legs), impulses, twists, shoves)

    start = _Solution(free_change, np.zeros((len(constraints), 3)), np.zeros((4, 3)), np.zeros(len(clashes)))
    solution = repeat(_SWEEPS, sweep, start, like=free_change.base[0])
    return solution.change, solution.impulses[:, 0] / PHYSICS_DT


def _whitened_rows(
    dynamics: Dynamics, leg: int, base_rows: np.ndarray, joint_rows: np.ndarray
) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """With each row's mobility: the speed that a unit impulse along it adds."""
    whitened = [dynamics.whitened(leg, *row) for row in zip(base_rows, joint_rows, strict=True)]
    on_base, on_leg = map(np.array, zip(*whitened, strict=True))
    return on_base, on_leg, (on_base * on_base).sum(1) + (on_leg * on_leg).sum(1)


def _tangents(normal: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    across = where(abs(normal[1]) < 0.7, vector(0.0, 1.0, 0.0), vector(1.0, 0.0, 0.0))
    first = normalised(cross(across, normal))
    return first, cross(normal, first)


def _resting_speed(gap: Lane) -> Lane:
    """The least separating speed: a gap may close exactly, and a penetration recovers."""
    return where(gap > 0, -gap / PHYSICS_DT, minimum(-gap / _RECOVERY_TIME, _MAX_RECOVERY_SPEED))


def _wanted_normal_speed(gap: Lane, speed: Lane, restitution: Lane) -> Lane:
    resting = _resting_speed(gap)
    bounces = (speed < -_LEAST_BOUNCING_SPEED) & (gap + speed * PHYSICS_DT < 0) & (restitution > 0)
    return where(bounces, maximum(resting, -restitution * speed), resting)


def _relax(
    c: Constraint, base: np.ndarray, leg: np.ndarray, impulse: np.ndarray
) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    error = c.velocity_error[0] + c.on_base[0] @ base + c.on_leg[0] @ leg + c.softness * impulse[0]
    normal = maximum(impulse[0] - error * c.normal_step, 0.0)
    base, leg = base + c.on_base[0] * (normal - impulse[0]), leg + c.on_leg[0] * (normal - impulse[0])

    slip = c.velocity_error[1:] + c.on_base[1:] @ base + c.on_leg[1:] @ leg
    tangent = impulse[1:] - slip * c.tangent_step
    tangent = tangent * minimum(c.friction * normal / norm(tangent), 1.0)
    added = tangent - impulse[1:]
    return base + added @ c.on_base[1:], leg + added @ c.on_leg[1:], vector(normal, *tangent)


def _relax_clash(c: Clash, base: np.ndarray, legs: np.ndarray, shove: Lane) -> tuple[np.ndarray, np.ndarray, Lane]:
    relaxed = maximum(shove - (c.velocity_error + c.on_base @ base + (c.on_legs * legs).sum()) * c.step, 0.0)
    return base + c.on_base * (relaxed - shove), legs + c.on_legs * (relaxed - shove), relaxed


def _relax_patch(
    p: Patch, base: np.ndarray, leg: np.ndarray, twist: np.ndarray, load: Lane
) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    relaxed = []
    for on_base, on_leg, spin, step, reach, old in zip(*p, twist, strict=True):
        relaxed.append(clip(old - (spin + on_base @ base + on_leg @ leg) * step, -reach * load, reach * load))
        base, leg = base + on_base * (relaxed[-1] - old), leg + on_leg * (relaxed[-1] - old)
    return base, leg, np.array(relaxed)
