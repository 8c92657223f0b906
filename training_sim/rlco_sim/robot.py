"""One Go2 in MuJoCo, with its motors' PD loops and torque-speed curve. Needs neither torch nor numba."""

import mujoco
import numpy as np

from rlco_policy import go2
from rlco_sim.ground import FLAT, Ground, height_at
from rlco_sim.mjcf import BASE, FEET, build_spec


class Robot:
    """The array attributes are live views of MuJoCo's state."""

    def __init__(
        self, ground: Ground = FLAT, friction: float = 0.8, payload: float = 0.0, strength: float = 1.0
    ) -> None:
        spec = build_spec(ground)
        spec.body(BASE).mass += payload
        self.ground, self.strength = ground, strength
        self.model = spec.compile()
        self.model.geom_friction[:, 0] = friction
        self.data = data = mujoco.MjData(self.model)
        self.base = self.model.body(BASE).id
        self.feet = [self.model.geom(name).id for name in FEET]
        self.position_w, self.quaternion = data.qpos[:3], data.qpos[3:7]
        self.velocity_w, self.angular_velocity_b = data.qvel[:3], data.qvel[3:6]
        self.joint_position, self.joint_speed, self.torque = data.qpos[7:], data.qvel[6:], data.ctrl
        self.rotation = data.xmat[self.base].reshape(3, 3)

    @property
    def height(self) -> float:
        """Of the base above the ground."""
        x, y, z = self.position_w
        return z - height_at(self.ground, x, y)

    @property
    def twist(self) -> np.ndarray:
        """The true (vx, vy, wz), in the body frame."""
        twist = self.velocity_w @ self.rotation
        twist[2] = self.angular_velocity_b[2]
        return twist

    def place(self, pose: np.ndarray, x: float = 0.0, y: float = 0.0, yaw: float = 0.0, height: float = 0.34) -> None:
        """At rest, with the base `height` above the ground."""
        mujoco.mj_resetData(self.model, self.data)
        self.position_w[:] = x, y, height_at(self.ground, x, y) + height
        self.quaternion[:] = np.cos(yaw / 2), 0, 0, np.sin(yaw / 2)
        self.joint_position[:] = pose
        mujoco.mj_forward(self.model, self.data)

    def step(self, target: np.ndarray, kp: np.ndarray, kd: np.ndarray) -> None:
        """One physics step of 2 ms."""
        wanted = kp * (target - self.joint_position) - kd * self.joint_speed
        self.torque[:] = self.strength * go2.available_torque(wanted, self.joint_speed)
        mujoco.mj_step(self.model, self.data)
