"""The mode machine: what the motors are told in each mode, and what moves the robot from one mode to the next."""

from collections.abc import Callable
from typing import NamedTuple

import numpy as np

from rlco_policy import go2
from rlco_policy.bridge import motions, posture
from rlco_policy.bridge.guards import Guards
from rlco_policy.bridge.handover import Handover
from rlco_policy.bridge.motors import DAMPING, SINKING, MotorCommand, limit_torque
from rlco_policy.bridge.walk import Walk
from rlco_policy.errors import RlcoError
from rlco_policy.modes import Mode
from rlco_policy.unitree_api import Call

STEEP = 15
"""Degrees of incline on which a held pose may slide or topple, so that only the policy can stand there."""
_LIMP = (Mode.PASSIVE, Mode.DAMP)
_DAMP_LYING = 0.3
"""Seconds of damping before the process may end, if the robot is already lying."""


class _Goal(NamedTuple):
    """Where a walk leads once the robot is at rest."""

    mode: Mode
    reason: str
    forced: bool = False


class ModeMachine:
    """A request that cannot be met raises `RlcoError` with the reason, and changes nothing."""

    def __init__(self, guards: Guards, send: Callable[[Call], None]) -> None:
        self.mode, self.walk_id = Mode.PASSIVE, 0
        self.fault = ""
        """The guard that ended the last spell on its feet."""
        self.refusal = ""
        self._reason = "waiting for a stand request"
        self._guards, self.handover = guards, Handover(guards, send)
        self._entered_at = 0.0
        self._motion = motions.Motion(0.0, go2.STANDING_POSE)
        self._walk = Walk(0, guards.timeout, 0.0)
        self._goal: _Goal | None = None
        self._taking = self._shutting_down = self._dropped = False

    @property
    def reason(self) -> str:
        return self.handover.activity or self._reason

    @property
    def stopping(self) -> bool:
        return self.mode is Mode.WALK and self._walk.stopping

    def stand(self, now: float) -> None:
        self._refuse_if_committed()
        if self.mode is Mode.WALK:
            self._stop_walking(_Goal(Mode.STAND, "stand requested"), now)
        elif self.mode is Mode.LYING_DOWN:
            raise RlcoError("the robot is lying down; ask again once it is down")
        elif self.mode in _LIMP:
            self._begin_standing(now)

    def walk(self, now: float) -> None:
        self._refuse_if_committed()
        if self.mode is Mode.STAND:
            self.walk_id += 1
            self._walk = Walk(self.walk_id, self._guards.timeout, now)
        elif self.mode is not Mode.WALK:
            raise RlcoError(f"the mode is {self.mode.value}, and walking starts from stand")
        self._walk.carry_on()
        self._enter(Mode.WALK, "walk requested", now)

    def lie_down(self, now: float) -> None:
        if self.mode is Mode.PASSIVE and not self._taking:
            raise RlcoError("the mode is passive, so the robot is not ours to move")
        self._bring_down(_Goal(Mode.LYING_DOWN, "lie down requested"), now)

    def damp(self, now: float, reason: str = "damp requested") -> None:
        self._cancel_taking()
        if self.mode not in _LIMP:
            self._enter(Mode.DAMP, reason, now)
            self._dropped = not posture.is_lying(self._guards.state)

    def return_control(self, now: float) -> None:
        """The robot has no torque while its own controller starts, so it must be lying."""
        if not self.handover.mode_name:
            raise RlcoError("we released no controller, so we know no mode to restore; restart the robot")
        if fault := self._guards.states.fault(now):
            raise RlcoError(fault)
        if self.mode not in _LIMP or self.handover.activity or not posture.is_lying(self._guards.state):
            raise RlcoError("the robot must be lying down and still")
        if posture.tilt_degrees(self._guards.state) > STEEP:
            raise RlcoError("the robot must be on its belly, on level ground")
        self._enter(Mode.PASSIVE, f"control handed back to {self.handover.mode_name}", now)
        self.handover.begin_returning()

    def shut_down(self, urgent: bool, now: float) -> None:
        self._shutting_down = True
        if urgent:
            self.damp(now, "shutdown: second Ctrl-C")
        else:
            self._bring_down(_Goal(Mode.LYING_DOWN, "shutdown", forced=True), now)

    def has_shut_down(self, now: float) -> bool:
        if not self._shutting_down or self.mode not in _LIMP:
            return False
        # Legs that fold slowly under a sinking trunk look like those of a lying robot.
        needed = _DAMP_LYING if posture.is_lying(self._guards.state) and not self._dropped else SINKING
        return self.mode is Mode.PASSIVE or now - self._entered_at > needed

    def trip(self, fault: str, now: float) -> None:
        if self.mode not in _LIMP:
            self.fault = fault
            self.damp(now, fault)

    def on_target(self, target: np.void, now: float) -> bool:
        """Whether it has changed what the motors are to be told."""
        if self.mode is not Mode.WALK or not self._walk.accept(target, self._guards.state, now):
            return False
        if fault := self._walk.fault(now):
            self.trip(fault, now)
        return True

    def on_velocity_command(self, moving: bool) -> None:
        """After a stop that the incline forbade, the robot waits for the command to pass through zero."""
        if self._goal is None and not moving:
            self._walk.carry_on()

    def step(self, now: float) -> None:
        """Applies the guards, and moves on whatever is under way."""
        if self.mode in _LIMP:
            self._step_handover(now)
        elif fault := self._guards.fault(now) or self._walk_fault(now):
            self.trip(fault, now)
        else:
            if need := self._guards.need_to_rest():
                self.fault = self.fault or need
                self._bring_down(_Goal(Mode.LYING_DOWN, need, forced=True), now)
            self._advance(now)

    def command(self, now: float) -> MotorCommand | None:
        if self.mode in _LIMP:
            return DAMPING if self.mode is Mode.DAMP else None
        motors = self._guards.state["motor_state"]
        wanted = (self._walk.command if self.mode is Mode.WALK else None) or self._motion.command(now)
        return limit_torque(wanted, motors["q"].astype(float), motors["dq"].astype(float))

    def _enter(self, mode: Mode, reason: str, now: float) -> None:
        self.mode, self._reason, self._entered_at, self._goal = mode, reason, now, None
        self._dropped = False

    def _walk_fault(self, now: float) -> str:
        """When states stop, targets stop too and may time out first. Looking ahead finds the true cause."""
        fault = self._walk.fault(now) if self.mode is Mode.WALK else ""
        return fault and (self._guards.states.fault(now + self._guards.timeout / 2) or fault)

    def _refuse_if_committed(self) -> None:
        if self._shutting_down:
            raise RlcoError("the stack is shutting down")
        if self._goal and self._goal.forced:
            raise RlcoError(self._goal.reason)

    def _begin_standing(self, now: float) -> None:
        if obstacle := self._guards.obstacle_to_standing(now):
            raise RlcoError(obstacle)
        if self._guards.listen_only:
            self._stand_up(now)
        elif not self.handover.activity:
            # Also from damp: the robot may have been restarted meanwhile, and its own controller with it.
            self.handover.begin_taking()
            self._taking = True
        elif not self._taking:
            raise RlcoError(self.handover.activity)

    def _cancel_taking(self) -> None:
        if self._taking:
            self.handover.cancel()
            self._taking = False

    def _step_handover(self, now: float) -> None:
        try:
            if self._taking and (obstacle := self._guards.obstacle_to_standing(now)):
                raise RlcoError(obstacle)
            if self.handover.step(now) and self._taking:
                self._taking = False
                self._stand_up(now)
        except RlcoError as error:
            self.refusal = f"{'stand' if self._taking else 'return_control'} refused: {error}"
            if not self._taking:
                self._reason = "control could not be handed back"
            self._cancel_taking()

    def _stand_up(self, now: float) -> None:
        self.fault = ""
        self._motion = motions.stand_up(now, self._guards.state["motor_state"]["q"])
        self._enter(Mode.STANDING_UP, "stand requested", now)

    def _bring_down(self, goal: _Goal, now: float) -> None:
        self._cancel_taking()
        if self.mode is Mode.WALK:
            self._stop_walking(goal, now)
        elif self.mode in (Mode.STANDING_UP, Mode.STAND):
            self._move_to(goal, now)

    def _stop_walking(self, goal: _Goal, now: float) -> None:
        if not (self._goal and self._goal.forced):
            self._goal, self._reason = goal, f"slowing to rest: {goal.reason}"
            self._walk.begin_stopping(now)

    def _advance(self, now: float) -> None:
        if self.mode is Mode.STANDING_UP and now >= self._motion.ends:
            self._enter(Mode.STAND, self._reason, now)
        elif self.mode is Mode.LYING_DOWN and now >= self._motion.ends:
            self._enter(Mode.DAMP, self._reason, now)
        elif self._goal and self._walk.has_stopped(now):
            self._end_walk(self._goal, now)

    def _end_walk(self, goal: _Goal, now: float) -> None:
        incline = posture.incline_degrees(self._guards.state)
        if incline <= STEEP or goal.forced:
            self._move_to(goal, now)
        else:
            self._enter(Mode.WALK, f"the incline is too steep ({incline:.0f} degrees); walk to level ground", now)
            self.refusal = f"{'stand' if goal.mode is Mode.STAND else 'lie_down'} refused: {self._reason}"

    def _move_to(self, goal: _Goal, now: float) -> None:
        motion = motions.settle if goal.mode is Mode.STAND else motions.lie_down
        self._motion = motion(now, self._guards.state["motor_state"]["q"], self.command(now) or DAMPING)
        self._enter(goal.mode, goal.reason, now)
