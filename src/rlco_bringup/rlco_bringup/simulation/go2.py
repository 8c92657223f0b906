"""A Go2 as its network sees it: LowCmd and requests in, LowState and replies out. Its clock is the count of steps."""

from collections import deque
from dataclasses import asdict, dataclass

import numpy as np

from rlco_bringup.simulation.built_in import Answer, BuiltInController
from rlco_bringup.simulation.conditions import Conditions
from rlco_bringup.simulation.motors import Motors
from rlco_bringup.simulation.sensors import Sensors
from rlco_bringup.simulation.worlds import ground_of
from rlco_policy import go2, wire
from rlco_sim.robot import Robot

STEP_MS = 2
PUSH_SPEED = 1.0
_BUILT_IN_PERIOD_MS = 4
_STANDING_HEIGHT, _HUNG_HEIGHT, _LYING_BELOW = 0.32, 0.8, 0.18
_IMMOVABLE = 1e9
_UNIT_GAIN, _NO_GAIN = np.ones(wire.MOTORS), np.zeros(wire.MOTORS)


@dataclass
class Tally:
    """What the robot has been put through by commands from outside."""

    accepted: int = 0
    bad_crc: int = 0
    non_finite: int = 0
    fights: int = 0
    """Commands that came while another controller was streaming."""
    peak_torque_ratio: float = 0.0
    """The most that was asked of a motor, over its limit."""
    released_standing: bool = False


class SimulatedGo2:
    """It starts as a real one does, standing under its built-in controller."""

    def __init__(self, conditions: Conditions) -> None:
        self.robot = Robot(ground_of(conditions.world))
        self.tally = Tally()
        self.elapsed_ms = 0
        self._conditions = conditions
        self._built_in = BuiltInController()
        self._own_commands: deque[bytes] = deque(maxlen=64)
        self._built_in_streams = True
        self._commanded_at = -np.inf
        self._push_side = 1.0
        self._motors = Motors(self.robot)
        self.reset()
        self._sensors = Sensors(self.robot, conditions)

    @property
    def now(self) -> float:
        return self.elapsed_ms / 1000

    @property
    def conditions(self) -> Conditions:
        return self._conditions

    @conditions.setter
    def conditions(self, conditions: Conditions) -> None:
        rehung = conditions.hung != self._conditions.hung
        self._conditions = conditions
        self._sensors.set_conditions(conditions)
        if rehung:
            self.reset()

    def step(self) -> tuple[bytes | None, bytes | None]:
        """Advances 2 ms. Returns what the robot publishes, if anything: a LowState and the built-in's LowCmd."""
        command = self._built_in_command() if self.elapsed_ms % _BUILT_IN_PERIOD_MS == 0 else None
        torque = self._motors.wanted_torque(self._conditions, self.now)
        if not self._built_in_streams:
            ratio = float((np.abs(torque) / go2.TORQUE_LIMIT).max())
            self.tally.peak_torque_ratio = max(self.tally.peak_torque_ratio, ratio)
        self.robot.step(self.robot.joint_position + torque, _UNIT_GAIN, _NO_GAIN)  # a PD loop that asks for `torque`
        self.elapsed_ms += STEP_MS
        return self._sensors.read(self.elapsed_ms, self._motors.timed_out(self.now)), command

    def receive(self, payload: bytes) -> None:
        """A LowCmd from the network."""
        if payload in self._own_commands:
            return
        if not wire.has_valid_crc(payload):
            self.tally.bad_crc += 1
        elif not self._motors.obey(payload, self.now):
            self.tally.non_finite += 1
        else:
            self.tally.accepted += 1
            self.tally.fights += self._built_in_streams
            self._commanded_at = self.now

    def sport(self, api_id: int, parameter: str) -> Answer | None:
        return self._built_in.sport(api_id, self.now)

    def switch(self, api_id: int, parameter: str) -> Answer | None:
        was_selected = self._built_in.selected
        reply = self._built_in.switch(api_id, parameter, self._conditions, self.now - self._commanded_at)
        if was_selected and not self._built_in.selected:
            self._motors.go_slack()
            self.tally.released_standing |= bool(self.robot.height > _LYING_BELOW and not self._conditions.hung)
        return reply

    def reset(self) -> None:
        """Back to the start of the course, on its feet. Whoever has control keeps it."""
        hung = self._conditions.hung
        self.robot.model.dof_armature[:6] = _IMMOVABLE if hung else 0
        self.robot.place(go2.STANDING_POSE, height=_HUNG_HEIGHT if hung else _STANDING_HEIGHT)

    def push(self) -> None:
        """A shove from the side, left and right in turn."""
        if not self._conditions.hung:
            self.robot.velocity_w += self._push_side * PUSH_SPEED * self.robot.rotation[:, 1]
            self._push_side = -self._push_side

    def flip(self) -> None:
        x, y, _ = self.robot.position_w
        self.robot.place(go2.FOLDED_POSE, x, y, height=_LYING_BELOW)
        self.robot.quaternion[:] = 0, 1, 0, 0

    def report(self) -> dict[str, object]:
        mode_name = self._conditions.mode_name if self._built_in.selected else ""
        return asdict(self.tally) | {
            "mode_name": mode_name,
            "powered": self._motors.powered,
            "height": self.robot.height,
        }

    def _built_in_command(self) -> bytes | None:
        command = self._built_in.command(self.robot.joint_position, self._conditions, self.now)
        self._built_in_streams = command is not None
        if command is not None:
            self._motors.obey(command, self.now)
            self._own_commands.appendleft(command)
        return command
