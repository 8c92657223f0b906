"""What the simulated Go2 reports in LowState: noisy readings, health and the remote, and nothing a real one lacks."""

import itertools

import numpy as np
from transforms3d.euler import mat2euler

from rlco_bringup.simulation.conditions import Conditions
from rlco_policy import go2, wire
from rlco_policy.remote import Remote
from rlco_sim.robot import Robot

FAULTY_MOTOR = 4
_HOTTEST_MOTOR = 6
_COOL_MOTOR = 33
_DISCHARGING, _NOT_CHARGING = 8, 0x04
_EMPTY_VOLTS, _FULL_VOLTS = 24.0, 33.6
_REMOTE_HEADER = b"\x55\x51"
_GRAVITY_W = np.array([0.0, 0.0, go2.GRAVITY])
_NOISE_SAMPLES = 4999
_GYROSCOPE_NOISE, _ACCELEROMETER_NOISE, _POSITION_NOISE, _SPEED_NOISE = 0.01, 0.05, 0.0002, 0.04
_THUMB_TREMOR = 0.001


class Sensors:
    def __init__(self, robot: Robot, conditions: Conditions) -> None:
        self._robot = robot
        self._state = wire.blank_state()
        # Views, made once: indexing a record by name costs as much as the copy.
        self._imu = {
            name: self._state["imu_state"][name] for name in ("quaternion", "gyroscope", "accelerometer", "rpy")
        }
        self._motors = {name: self._state["motor_state"][name] for name in ("q", "dq", "tau_est")}
        self._rng = rng = np.random.default_rng(0)
        scales = ((_GYROSCOPE_NOISE, 3), (_ACCELEROMETER_NOISE, 3), (_POSITION_NOISE, 12), (_SPEED_NOISE, 12))
        tables = [rng.normal(0, scale, (_NOISE_SAMPLES, size)) for scale, size in scales]
        self._noise = itertools.cycle(zip(*tables, strict=True))
        self.set_conditions(conditions)
        self._measure()

    def set_conditions(self, conditions: Conditions) -> None:
        self._conditions = conditions
        state, motors = self._state, self._state["motor_state"]
        temperatures = np.full(wire.MOTORS, min(_COOL_MOTOR, conditions.motor_temperature))
        temperatures[_HOTTEST_MOTOR] = conditions.motor_temperature
        motors["temperature"] = temperatures.round().astype(int)  # Past 127 it wraps, as Unitree's int8 does.
        faulty = (np.arange(wire.MOTORS) == FAULTY_MOTOR) & conditions.motor_fault
        motors["reserve"][:, 0] = faulty
        wire.set_motor_modes(state, np.where(faulty, 0, wire.MOTOR_RUNNING))
        state["bms_state"]["status"], state["bms_state"]["soc"] = _DISCHARGING, round(conditions.battery)
        state["power_v"] = np.interp(conditions.battery, (0, 100), (_EMPTY_VOLTS, _FULL_VOLTS))
        if conditions.radio == "cleared":
            state["wireless_remote"] = 0
        dropped = conditions.radio != "on" and conditions.radio_flag
        self._flags = _NOT_CHARGING | (wire.REMOTE_TIMEOUT if dropped else 0)

    def read(self, elapsed_ms: int, commands_timed_out: bool) -> bytes | None:
        """The serialised LowState, or None when the robot is silent."""
        conditions, state = self._conditions, self._state
        if conditions.state == "silent":
            return None
        if conditions.state != "frozen":
            state["tick"] = (conditions.first_tick + elapsed_ms) % 2**32
            state["bit_flag"] = self._flags | (wire.COMMAND_TIMEOUT if commands_timed_out else 0)
        if conditions.state in ("live", "non_finite"):
            self._measure()
        if conditions.state == "non_finite":
            self._motors["q"][FAULTY_MOTOR] = np.nan
        return state.tobytes()

    def _measure(self) -> None:
        robot, imu, motors = self._robot, self._imu, self._motors
        gyroscope, accelerometer, position, speed = next(self._noise)
        imu["quaternion"][:] = robot.quaternion
        imu["rpy"][:] = mat2euler(robot.rotation)
        imu["gyroscope"][:] = robot.angular_velocity_b + gyroscope
        imu["accelerometer"][:] = (robot.data.qacc[:3] + _GRAVITY_W) @ robot.rotation + accelerometer
        motors["q"][:] = robot.joint_position + position
        motors["dq"][:] = robot.joint_speed + speed
        motors["tau_est"][:] = robot.torque
        if self._conditions.radio == "on":
            self._state["wireless_remote"] = np.frombuffer(self._remote_bytes(), np.uint8)

    def _remote_bytes(self) -> bytes:
        held = self._conditions
        sticks = np.array([held.remote_lx, held.remote_rx, held.remote_ry, held.remote_ly])
        sticks *= 1 - _THUMB_TREMOR * self._rng.random()
        return _REMOTE_HEADER + Remote(held.remote_keys, *sticks).encode()[len(_REMOTE_HEADER) :]
