"""What the checks are made of: gentle moves, questions and observations, all under the bridge's own guards."""

from collections.abc import Callable
from typing import NamedTuple

import numpy as np

from rlco_bringup.commission.prompts import Operator
from rlco_policy import wire
from rlco_policy.bridge.guards import Guards
from rlco_policy.bridge.handover import Handover, Steps
from rlco_policy.bridge.motions import Motion
from rlco_policy.bridge.motors import DAMPING, MotorCommand
from rlco_policy.errors import RlcoError
from rlco_policy.unitree_api import Call

KP, KD = np.full(12, 8.0), np.full(12, 0.5)
MAX_TORQUE = 4.0
"""N m from the spring: enough to swing a free leg, and too little to lift the robot."""
_STATE_TIMEOUT = 0.5


class Finding(NamedTuple):
    name: str
    result: str
    ok: bool = True


class Sample(NamedTuple):
    time: float
    state: np.void


class Session:
    def __init__(self, operator: Operator, send: Callable[[bytes], None], call: Callable[[Call], None]) -> None:
        self.operator, self._send = operator, send
        self.guards = Guards(_STATE_TIMEOUT)
        self.handover = Handover(self.guards, call)
        self.findings: list[Finding] = []
        self.now = 0.0
        self.in_control = self.interrupted = False
        self.pose: np.ndarray | None = None
        """What the motors are to hold; None for damping."""
        self._samples: list[Sample] | None = None

    @property
    def q(self) -> np.ndarray:
        return self.guards.state["motor_state"]["q"].astype(float)

    def on_state(self, payload: bytes, now: float) -> None:
        state = wire.read_state(payload)
        self.guards.states.update(state, now)
        if self._samples is not None:
            self._samples.append(Sample(now, state))

    def note(self, name: str, result: str, ok: bool = True) -> None:
        self.findings.append(Finding(name, result, ok))

    def interrupt(self) -> None:
        self.interrupted = True

    def take_control(self) -> Steps[None]:
        self.handover.begin_taking()
        while not self.handover.step(self.now):
            yield from self._period()
        self.in_control = True

    def hold(self, seconds: float, spoil: Callable[[bytes], bytes | None] | None = None) -> Steps[list[Sample]]:
        """Returns the states that arrived meanwhile. `spoil` may change or withhold each command."""
        samples = self._samples = []
        ends = self.now + seconds
        while self.now < ends or not samples:
            yield from self._period(spoil)
        self._samples = None
        return samples

    def move(self, pose: np.ndarray, seconds: float) -> Steps[None]:
        motion = Motion(self.now, self.q if self.pose is None else self.pose, (pose, seconds))
        while self.now < motion.ends:
            self.pose = motion.position(self.now)
            yield from self._period()
        self.pose = pose

    def await_answer(self) -> Steps[bool]:
        while (answer := self.operator.answer()) is None:
            yield from self._period()
        return answer

    def go_limp(self) -> Steps[None]:
        """The last word to the motors, whatever the guards say."""
        self.pose, ends = None, self.now + 0.3
        while self.in_control and self.now < ends:
            self._send(self._payload())
            yield

    def _period(self, spoil: Callable[[bytes], bytes | None] | None = None) -> Steps[None]:
        if fault := self._fault():
            raise RlcoError(fault)
        if self.in_control and (payload := spoil(self._payload()) if spoil else self._payload()):
            self._send(payload)
        yield

    def _fault(self) -> str:
        if self.interrupted:
            return "interrupted"
        if self.in_control:
            return self.guards.fault(self.now) or self.guards.need_to_rest()
        return self.guards.obstacle_to_standing(self.now)

    def _payload(self) -> bytes:
        command = DAMPING
        if self.pose is not None:
            reach = MAX_TORQUE / KP
            command = MotorCommand(np.clip(self.pose, self.q - reach, self.q + reach), KP, KD)
        return self.guards.link.encode(command, self.now)
