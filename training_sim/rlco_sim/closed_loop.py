"""A policy driving a simulated Go2 directly, without ROS, through imperfect sensors and a delayed link."""

import math
from collections import deque
from collections.abc import Callable, Sequence
from dataclasses import dataclass

import numpy as np
from transforms3d.euler import euler2mat

from rlco_policy import frame, go2
from rlco_policy.policy import Policy
from rlco_sim.robot import Robot

FALLEN_TILT = math.radians(70)
_NOISE = np.zeros(frame.FRAME_SIZE)
_NOISE[frame.ANGULAR_VELOCITY] = 0.1
_NOISE[frame.GRAVITY] = 0.02
_NOISE[frame.JOINT_POSITION] = 0.005
_NOISE[frame.JOINT_SPEED] = 0.5


@dataclass(frozen=True)
class Flaws:
    """What stands between the true robot and its policy."""

    delay: float = 0.006
    """Seconds from a reading to the motors acting on it."""
    noise: float = 1.0
    """1 is uniform noise of 0.1 rad/s on the gyro, 0.02 on gravity, 0.005 rad and 0.5 rad/s on the joints."""
    gyro_bias: Sequence[float] = (0.0,) * 3
    imu_tilt: Sequence[float] = (0.0, 0.0)
    """Roll and pitch of the IMU on the trunk, rad."""
    encoder_offset: Sequence[float] = (0.0,) * 12
    """Reading minus truth, rad. The motors' own PD loops are misled by it too."""
    gain_scale: float = 1.0


class Pilot:
    """Turns true states into joint targets, on any physics. `policy` may be replaced between steps."""

    def __init__(self, policy: Policy, flaws: Flaws, rng: np.random.Generator) -> None:
        self.policy, self.target, self.time = policy, policy.default_pose, 0.0
        self._rng, self._noise = rng, flaws.noise * _NOISE
        self._imu_from_body = euler2mat(*flaws.imu_tilt, 0.0).T
        self._bias = np.zeros(frame.FRAME_SIZE)
        self._bias[frame.ANGULAR_VELOCITY], self._bias[frame.JOINT_POSITION] = flaws.gyro_bias, flaws.encoder_offset
        self._history: frame.History | None = None

    def act(
        self,
        angular_velocity_b: np.ndarray,
        gravity_b: np.ndarray,
        command: Sequence[float] | np.ndarray,
        joint_position: np.ndarray,
        joint_speed: np.ndarray,
    ) -> np.ndarray:
        imu = self._imu_from_body @ angular_velocity_b, self._imu_from_body @ gravity_b
        sensed = np.concatenate((*imu, command, joint_position, joint_speed, self.target))
        sensed += self._bias + self._noise * self._rng.uniform(-1, 1, frame.FRAME_SIZE)
        if self._history is None:
            self._history = frame.History(sensed)
        self._history.push(sensed)
        self.target = self.policy.run(self._history.last(self.policy.history_length), self.time)["joint_target"]
        self.time += go2.CONTROL_DT
        return self.target


class ClosedLoop:
    """Starts standing at the origin. Swap policies by assigning to `pilot.policy`; push by adding to `velocity_w`."""

    def __init__(self, policy: Policy, robot: Robot, flaws: Flaws = Flaws(), seed: int | Sequence[int] = 0) -> None:
        self.robot, self.flaws, self._rng = robot, flaws, np.random.default_rng(seed)
        self._physics_steps = round(go2.CONTROL_DT / robot.model.opt.timestep)
        self._encoder_offset = np.array(flaws.encoder_offset)
        self.pilot = Pilot(policy, flaws, self._rng)
        self.reset()

    def reset(self, x: float = 0.0, y: float = 0.0, yaw: float = 0.0) -> None:
        policy = self.pilot.policy
        self.robot.place(policy.default_pose, x, y, yaw)
        self.pilot, self.policy_failed = Pilot(policy, self.flaws, self._rng), False
        self._in_transit = deque([policy.default_pose] * round(self.flaws.delay / self.robot.model.opt.timestep))

    def step(self, command: Sequence[float] | np.ndarray, after_physics: Callable[[], None] | None = None) -> None:
        """One control step of 20 ms under (vx, vy, wz). `after_physics` is called after each physics step."""
        robot, policy = self.robot, self.pilot.policy
        target = self.pilot.act(
            robot.angular_velocity_b, -robot.rotation[2], command, robot.joint_position, robot.joint_speed
        )
        self.policy_failed = not np.isfinite(target).all()
        if self.policy_failed:
            return
        self._in_transit.extend([target - self._encoder_offset] * self._physics_steps)
        kp, kd = self.flaws.gain_scale * policy.kp, self.flaws.gain_scale * policy.kd
        for _ in range(self._physics_steps):
            robot.step(self._in_transit.popleft(), kp, kd)
            if after_physics:
                after_physics()

    @property
    def fallen(self) -> bool:
        """Tipped over, or frozen by a non-finite target."""
        return self.policy_failed or bool(self.robot.rotation[2, 2] < math.cos(FALLEN_TILT))
