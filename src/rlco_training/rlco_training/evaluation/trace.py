"""Recording a trial in detail."""

from dataclasses import dataclass

import mujoco
import numpy as np

from rlco_policy import go2
from rlco_sim.robot import Robot
from rlco_training.evaluation.trial import Driver, Trial


@dataclass(frozen=True)
class Motion:
    """What any physics can report, with one row per control step."""

    command: np.ndarray
    position_w: np.ndarray
    velocity_b: np.ndarray
    yaw_rate: np.ndarray
    joint_target: np.ndarray
    joint_position: np.ndarray
    joint_speed: np.ndarray
    torque: np.ndarray
    foot_force: np.ndarray
    """[steps, 4], vertical."""


@dataclass(frozen=True)
class Trace(Motion):
    foot_height: np.ndarray
    """[steps, 4]: of each sole, above zero."""
    foot_offset_b: np.ndarray
    """[steps, 4, 3]: from the trunk."""
    trunk_force: np.ndarray
    legs_touch: np.ndarray
    fine_torque: np.ndarray
    """With one row per physics step, since heat, power and peaks do not wait for the control step."""
    fine_speed: np.ndarray
    """The joint speeds at which `fine_torque` was applied."""


class ForceMeter:
    """The mean contact force on each body between one reading and the next."""

    def __init__(self, robot: Robot) -> None:
        self._model, self._data, self._wrench = robot.model, robot.data, robot.data.cfrc_ext
        self._total, self._samples = np.zeros_like(self._wrench), 0

    def sample(self) -> None:
        mujoco.mj_rnePostConstraint(self._model, self._data)
        self._total += self._wrench
        self._samples += 1

    def read(self) -> np.ndarray:
        """[bodies, 3], in the world frame."""
        force = self._total[:, 3:] / max(self._samples, 1)
        self._total[:], self._samples = 0.0, 0
        return force


def record(trial: Trial, seconds: float, driver: Driver) -> Trace:
    """Shorter than `seconds` if the robot falls. It must not have fallen yet."""
    robot, meter = trial.robot, ForceMeter(trial.robot)
    calves, leg_of_geom = robot.model.geom_bodyid[robot.feet], _leg_of_each_geom(robot)
    torques, speeds, rows = [], [robot.joint_speed.copy()], []

    def sample() -> None:
        meter.sample()
        torques.append(robot.torque.copy())
        speeds.append(robot.joint_speed.copy())

    for command in trial.steps(seconds, driver, sample):
        force, feet_w = meter.read(), robot.data.geom_xpos[robot.feet]
        touching = leg_of_geom[robot.data.contact.geom].tolist()
        row = {
            "command": command,
            "position_w": robot.position_w.copy(),
            "velocity_b": robot.velocity_w @ robot.rotation,
            "yaw_rate": robot.angular_velocity_b[2],
            "joint_target": trial.loop.pilot.target,
            "joint_position": robot.joint_position.copy(),
            "joint_speed": speeds[-1],
            "torque": robot.torque.copy(),
            "foot_force": force[calves, 2],
            "foot_height": feet_w[:, 2] - go2.FOOT.radius,
            "foot_offset_b": (feet_w - robot.position_w) @ robot.rotation,
            "trunk_force": np.linalg.norm(force[robot.base]),
            "legs_touch": any(one and other and one != other for one, other in touching),
        }
        rows.append(row)
    fine_torque, fine_speed = np.reshape(torques, (-1, 12)), np.reshape(speeds[:-1], (-1, 12))
    return Trace(**stack(rows), fine_torque=fine_torque, fine_speed=fine_speed)


def stack(rows: list[dict]) -> dict[str, np.ndarray]:
    return {name: np.array([row[name] for row in rows]) for name in rows[0]}


def _leg_of_each_geom(robot: Robot) -> np.ndarray:
    """1 to 4, or 0 for the trunk and the ground."""
    legs = {f"{leg}_{part}": number for number, leg in enumerate(go2.LEGS, 1) for part in go2.LEG_PARTS}
    return np.array([legs.get(robot.model.body(body).name, 0) for body in robot.model.geom_bodyid])
