"""A trial on the fused simulator, under the same setup and with the same sensor noise as in MuJoCo."""

import math

import numba
import numpy as np
from transforms3d.quaternions import quat2mat

from rlco_policy import go2
from rlco_policy.policy import Policy
from rlco_sim.closed_loop import FALLEN_TILT, Pilot
from rlco_sim.ground import Ground
from rlco_sim.physics import Physics
from rlco_training.evaluation.conditions import Setup
from rlco_training.evaluation.trace import Motion, stack
from rlco_training.evaluation.trial import Driver


def record_fused(
    policy: Policy, setup: Setup, ground: Ground, size: tuple[float, float], seconds: float, driver: Driver
) -> Motion:
    """`ground` must cover `size` around the origin. Shorter than `seconds` if the robot falls."""
    numba.set_num_threads(1)
    physics, flaws = Physics(1, [ground], size), setup.flaws()
    pilot, robot = Pilot(policy, flaws, np.random.default_rng(setup.seed)), physics.robots
    robot.joint_position[:], robot.delayed_targets[:] = policy.default_pose, np.tile(policy.default_pose, 2)
    robot.kp[:], robot.kd[:], robot.strength[:], robot.latency[:] = policy.kp, policy.kd, setup.strength, flaws.delay
    robot.friction[:], robot.payload[:] = setup.friction, setup.payload_kg
    physics.observe()
    rows = []
    for _ in range(round(seconds * go2.CONTROL_RATE_HZ)):
        command = driver(pilot.time, quat2mat(robot.quaternion[0]))
        robot.target[0] = pilot.act(
            robot.angular_velocity_b[0], robot.gravity_b[0], command, robot.joint_position[0], robot.joint_speed[0]
        )
        physics.step()
        sensed = ("position_w", "velocity_b", "joint_position", "joint_speed", "torque", "foot_force")
        row = {"command": command, "yaw_rate": robot.angular_velocity_b[0, 2], "joint_target": pilot.target}
        rows.append(row | {name: getattr(robot, name)[0].copy() for name in sensed})
        if not -robot.gravity_b[0, 2] > math.cos(FALLEN_TILT) or not np.isfinite(pilot.target).all():
            break
    return Motion(**stack(rows))
