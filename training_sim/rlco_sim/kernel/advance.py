"""One control step: four substeps of semi-implicit Euler."""

from dataclasses import replace
from typing import Any, NamedTuple

import numpy as np

from rlco_sim.kernel import dynamics, joints, solver
from rlco_sim.kernel.algebra import quaternion_rotation, turned
from rlco_sim.kernel.calves import approaches
from rlco_sim.kernel.collision import Tile
from rlco_sim.kernel.contacts import find_contacts
from rlco_sim.kernel.kinematics import place_legs
from rlco_sim.kernel.lanes import Real, repeat
from rlco_sim.table import PHYSICS_DT, SUBSTEPS, Robots


class _State(NamedTuple):
    position_w: np.ndarray
    quaternion: np.ndarray
    velocity_w: np.ndarray
    angular_velocity_b: np.ndarray
    joint_position: np.ndarray
    joint_speed: np.ndarray


class _Progress(NamedTuple):
    state: _State
    elapsed: Real
    torque: np.ndarray
    mean_forces: np.ndarray


def advance(robots: Robots, tile: Tile) -> dict[str, Any]:
    """The rows that change, by name."""

    def substep(progress: _Progress) -> _Progress:
        now = replace(robots, **progress.state._asdict())
        torque = joints.motor_torque(now, joints.arrived_target(now, progress.elapsed))
        state, forces = _integrate(now, tile, torque)
        return _Progress(state, progress.elapsed + PHYSICS_DT, torque, progress.mean_forces + forces / SUBSTEPS)

    start = _Progress(_State(*(getattr(robots, name) for name in _State._fields)), 0.0, np.zeros(12), np.zeros(13))
    end = repeat(SUBSTEPS, substep, start, like=robots.tile)
    trunk, legs, foot_walls, feet = np.split(end.mean_forces, [1, 5, 9])
    return end.state._asdict() | {
        "delayed_targets": np.concatenate([robots.target, robots.delayed_targets[:12]]),
        "torque": end.torque,
        "trunk_force": trunk,
        "leg_force": legs,
        "foot_wall_force": foot_walls,
        "foot_force": feet,
    }


def _integrate(robots: Robots, tile: Tile, motor_torque: np.ndarray) -> tuple[_State, np.ndarray]:
    rotation, legs = quaternion_rotation(robots.quaternion), place_legs(robots.joint_position)
    passive, damping = joints.passive_torque(robots)
    factored = dynamics.factor(robots, rotation, legs, motor_torque + passive, damping)
    constraints = [
        solver.constrain(robots, rotation, factored, legs, leg, contact)
        for kind in find_contacts(robots, rotation, legs, tile)
        for leg, contact in enumerate(kind)
    ]
    patches = [solver.patch(robots, factored, legs, leg) for leg in range(4)]
    clashes = [solver.clash(robots, factored, legs, approach) for approach in approaches(legs)]
    change, forces = solver.solve(constraints, patches, clashes, factored.free_change)
    base_change, joint_change = factored.unwhitened(change)

    velocity = robots.velocity_w + rotation @ base_change[3:]
    spin, speed = robots.angular_velocity_b + base_change[:3], robots.joint_speed + joint_change
    position, quaternion = robots.position_w + velocity * PHYSICS_DT, turned(robots.quaternion, spin * PHYSICS_DT)
    return _State(position, quaternion, velocity, spin, robots.joint_position + speed * PHYSICS_DT, speed), forces
