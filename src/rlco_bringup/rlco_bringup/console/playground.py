"""The robot behind `rlco play`."""

import threading
import time
from collections.abc import Iterator
from contextlib import closing, contextmanager
from copy import deepcopy
from pathlib import Path

import numpy as np

from rlco_bringup.console.feed import Action, Headline, Motion
from rlco_bringup.console.page import Console
from rlco_bringup.simulation.lockstep import Lockstep
from rlco_bringup.simulation.worlds import ground_of
from rlco_policy import frame
from rlco_policy.command import Twist
from rlco_policy.errors import RlcoError
from rlco_policy.modes import Mode
from rlco_policy.policy import Policy
from rlco_policy.vetting import vet

_FRAME_S = 0.02


class Playground:
    """A simulated Go2 that starts in walk. It takes the console's `Controls` on any thread."""

    def __init__(self, policy: Policy, world: str) -> None:
        self._world, self._event, self._events_seen = world, "", 0
        self._lock = threading.RLock()
        self._start(policy)

    def press(self, action: Action) -> None:
        with self._lock, self._showing_refusal():
            if action == "reset":
                self._start(self._stack.controller.swapper.policy)
            elif action == "push":
                self._stack.go2.push()
            elif action == "rollback":
                self._stack.controller.swapper.rollback()
            elif action != "stop":
                self._stack.request(action)

    def swap(self, name: str, data: bytes) -> None:
        with self._showing_refusal():
            self._event = f"checking {name}"
            vet(data, name)
            policy = Policy(data, name)
            with self._lock:
                self._stack.controller.swapper.offer(policy)

    def advance(self, seconds: float, velocity: Twist) -> tuple[Headline, Motion]:
        with self._lock:
            stack, swapper = self._stack, self._stack.controller.swapper
            stack.velocity = velocity
            stack.run(seconds)
            if stack.machine.mode is not Mode.WALK:
                swapper.settle()
            if swapper.event_count != self._events_seen:
                self._event, self._events_seen = swapper.event, swapper.event_count
            return self._headline(), _motion_of(stack)

    def serve(self, port: int) -> None:
        """Runs in real time while a tab is open, until interrupted."""
        with closing(Console(self, ground_of(self._world), port, simulated=True)) as console:
            print(f"Console: {console.url}  (Ctrl-C to stop)", flush=True)
            due = time.monotonic()
            while True:
                due = max(due + _FRAME_S, time.monotonic() - _FRAME_S)
                time.sleep(max(due - time.monotonic(), 0))
                if console.watched:
                    console.drive.set_limits(self._stack.controller.swapper.command_limits)
                    headline, motion = self.advance(_FRAME_S, console.drive.velocity)
                    console.show_headline(headline)
                    console.show_motion(motion)

    def _start(self, policy: Policy) -> None:
        self._stack, self._events_seen = Lockstep(policy, self._world), 0
        self._stack.start_walking()
        self._start_w = self._stack.go2.robot.position_w[:2].copy()  # Standing up has moved it from the origin.

    def _headline(self) -> Headline:
        machine, robot = self._stack.machine, self._stack.go2.robot
        readings = {
            "speed": f"{np.hypot(*robot.velocity_w[:2]):.1f} m/s",
            "from the start": f"{np.hypot(*robot.position_w[:2] - self._start_w):.1f} m",
            "body height": f"{robot.height:.2f} m",
        }
        alerts = [*filter(None, [machine.refusal]), *self._stack.bridge.warnings(self._stack.go2.now)]
        policy = self._stack.controller.swapper.policy
        return Headline(machine.mode.value, machine.reason, Path(policy.name).name, self._event, alerts, readings)

    @contextmanager
    def _showing_refusal(self) -> Iterator[None]:
        try:
            yield
        except RlcoError as error:
            self._event = f"refused: {error}"


def _motion_of(stack: Lockstep) -> Motion:
    robot = stack.go2.robot
    command = stack.target["frame"][frame.COMMAND] * (stack.machine.mode is Mode.WALK)
    return deepcopy(
        Motion(robot.position_w, robot.quaternion, robot.joint_position, robot.torque, command, robot.twist)
    )
