"""The reference back end: MuJoCo advances each robot, with the same spheres, motors and parameters as the kernel."""

from collections.abc import Callable
from functools import cache, cached_property

import mujoco
import numpy as np

from rlco_policy import go2
from rlco_sim.ground import Ground
from rlco_sim.kernel.program import Stage
from rlco_sim.mjcf import BASE, FEET, build_spec
from rlco_sim.physics import Physics
from rlco_sim.table import MAX_BODY_FRICTION, PATCH_REACH, PHYSICS_DT, SUBSTEPS, Robots, view_robots

_STIFFEST_CONTACT = 2 * PHYSICS_DT
"""Seconds per radian of the contact spring."""
_SOFT_GROUND_LOAD_KG = 4.0
_LEAST_UPRIGHT_FLOOR = 0.7


class MujocoPhysics(Physics):
    """Only flat tiles continue past their rim."""

    @cached_property
    def _world(self) -> Callable[[int], "_World"]:
        return cache(lambda tile: _World(self.tiles[tile]))

    @cached_property
    def _each(self) -> list[Robots]:
        return [view_robots(column[:, None]) for column in self.table.T]

    def step(self) -> None:
        for robot in self._each:
            self._world(int(robot.tile[0])).advance(robot)
        self._run(Stage.SENSE)


class _World:
    """One tile's model, lent to each robot on that tile in turn. `robot` is a batch of one."""

    def __init__(self, ground: Ground) -> None:
        self.model = model = build_spec(ground, "spheres", PHYSICS_DT).compile()
        model.opt.disableflags |= mujoco.mjtDisableBit.mjDSBL_AUTORESET | mujoco.mjtDisableBit.mjDSBL_WARMSTART
        self.data = mujoco.MjData(model)
        self.base = model.body(BASE).id
        self.feet = [model.geom(name).id for name in FEET]
        model.geom_priority[model.geom_bodyid > 0] = 1

    def advance(self, robot: Robots) -> None:
        data = self.data
        self._configure(robot)
        data.qpos[:] = np.hstack([robot.position_w, robot.quaternion, robot.joint_position])
        data.qvel[:] = np.hstack([robot.velocity_w, robot.angular_velocity_b, robot.joint_speed])
        for forces in (robot.foot_force, robot.foot_wall_force, robot.leg_force, robot.trunk_force):
            forces[:] = 0
        if not np.isfinite(data.qpos.sum() + data.qvel.sum()):
            return
        last, before = robot.delayed_targets.reshape(2, 12)
        for substep in range(1, SUBSTEPS + 1):
            arrived = np.clip(substep + (np.array([0, go2.CONTROL_DT]) - robot.latency) / PHYSICS_DT, 0, 1)
            target = before + arrived[1] * (last - before) + arrived[0] * (robot.target - last)
            wanted = robot.kp * (target - data.qpos[7:]) - robot.kd * data.qvel[6:]
            data.ctrl[:] = robot.strength * go2.available_torque(wanted, data.qvel[6:])
            mujoco.mj_step(self.model, data)
            self._add_contact_forces(robot)
        robot.position_w[:], robot.quaternion[:], robot.joint_position[:] = np.split(data.qpos, [3, 7])
        robot.velocity_w[:], robot.angular_velocity_b[:], robot.joint_speed[:] = np.split(data.qvel, [3, 6])
        robot.delayed_targets[:] = np.concatenate([robot.target[0], last])
        robot.torque[:] = data.ctrl

    def _configure(self, robot: Robots) -> None:
        model = self.model
        model.body_mass[self.base] = go2.TRUNK.mass + robot.payload[0]
        model.body_ipos[self.base] = go2.TRUNK.centre_of_mass + robot.centre_of_mass_shift[0]
        model.dof_frictionloss[6:] = robot.joint_friction
        model.geom_friction[:, 0] = min(robot.friction[0], MAX_BODY_FRICTION)
        model.geom_friction[self.feet, 0] = robot.friction
        model.geom_condim[self.feet] = 6 if robot.foot_patch[0] else 3
        model.geom_friction[self.feet, 1:] = robot.foot_patch[0] * np.array(PATCH_REACH)[[2, 0]]
        ratio = _damping_ratio(float(robot.restitution[0]))
        period = max(_STIFFEST_CONTACT, np.sqrt(robot.compliance[0] * _SOFT_GROUND_LOAD_KG))
        model.geom_solref[:] = period / ratio, ratio
        self.data.xfrc_applied[self.base, :3] = robot.push_force_w

    def _add_contact_forces(self, robot: Robots) -> None:
        contacts = self.data.contact
        for geoms, address, frame in zip(contacts.geom, contacts.efc_address, contacts.frame, strict=True):
            bodies = self.model.geom_bodyid[geoms]
            if address < 0 or bodies.min() > 0:
                continue
            force, leg = self.data.efc_force[address] / SUBSTEPS, (bodies.max() - self.base - 1) // 3
            if bodies.max() == self.base:
                robot.trunk_force[0] += force
            elif geoms[bodies.argmax()] not in self.feet:
                robot.leg_force[0, leg] += force
            else:
                (robot.foot_force if abs(frame[2]) > _LEAST_UPRIGHT_FLOOR else robot.foot_wall_force)[0, leg] += force


def _damping_ratio(restitution: float) -> float:
    """Of the spring and damper that rebounds with this share of its speed."""
    decay = -np.log(np.clip(restitution, 1e-9, 1))
    return max(decay / np.hypot(np.pi, decay), 0.05)
