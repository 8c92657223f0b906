"""The simulated Go2's motor controllers, which obey the latest sound LowCmd whoever sent it."""

import numpy as np

from rlco_bringup.simulation.conditions import Conditions
from rlco_bringup.simulation.sensors import FAULTY_MOTOR
from rlco_policy import wire
from rlco_sim.robot import Robot

COMMAND_TIMEOUT = 0.25
"""Seconds. Unitree documents no figure."""
_BATTERY_OFF, _MOTOR_POWER_OFF = 0xA5, 0x02


class Motors:
    def __init__(self, robot: Robot) -> None:
        self._robot = robot
        self._commanded_at = -np.inf
        self.powered = True
        self.go_slack()

    def go_slack(self) -> None:
        self._target, self._kp, self._kd, self._feedforward = np.zeros((4, wire.MOTORS))

    def obey(self, payload: bytes, now: float) -> bool:
        """False if the command holds a non-finite number. Stop sentinels are numbers like any other."""
        command = wire.read_command(payload)
        motors = command["motor_cmd"]
        q, dq, tau, kp, kd = values = np.array([motors[name] for name in ("q", "dq", "tau", "kp", "kd")], float)
        if not np.isfinite(values).all():
            return False
        values *= np.equal(wire.motor_modes(command), wire.MOTOR_RUNNING)
        self._target, self._kp, self._kd, self._feedforward = q, kp, kd, tau + kd * dq
        self._commanded_at = now
        if command["bms_cmd"]["off"] == _BATTERY_OFF or command["gpio"] & _MOTOR_POWER_OFF:
            self.powered = False
        return True

    def timed_out(self, now: float) -> bool:
        return now - self._commanded_at > COMMAND_TIMEOUT

    def wanted_torque(self, conditions: Conditions, now: float) -> np.ndarray:
        """Before the motors' own limits."""
        if not self.powered or (conditions.when_commands_stop == "slack" and self.timed_out(now)):
            self.go_slack()
        robot = self._robot
        torque = self._feedforward + self._kp * (self._target - robot.joint_position) - self._kd * robot.joint_speed
        if conditions.motor_fault:
            torque[FAULTY_MOTOR] = 0
        return torque
