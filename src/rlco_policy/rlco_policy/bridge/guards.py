"""The faults that show in the robot's own topics, whatever is driving it."""

import numpy as np

from rlco_policy.bridge import health, posture
from rlco_policy.bridge.link import CommandLink
from rlco_policy.bridge.state_stream import StateStream
from rlco_policy.remote import DAMP_CHORD, Remote

MAX_TILT = 65
UPRIGHT = 35
"""Degrees of tilt from which the robot can still stand up."""


class Guards:
    """Each check returns its reason in words, or an empty string."""

    def __init__(self, timeout: float, listen_only: bool = False) -> None:
        self.timeout, self.listen_only = timeout, listen_only
        self.states = StateStream(timeout)
        self.link = CommandLink()

    @property
    def state(self) -> np.void:
        return self.states.latest

    def damp_chord(self) -> str:
        held = Remote.decode(self.state["wireless_remote"].tobytes()).holds(DAMP_CHORD)
        return "L2+B on the remote" if held else ""

    def fault(self, now: float) -> str:
        """Why the robot must be damped at once. When we only listen, another controller is expected."""
        return self._robot_fault(now) or ("" if self.listen_only else self.link.rival(now))

    def need_to_rest(self) -> str:
        """Why the robot must stop and lie down."""
        return next((concern.text for concern in health.concerns(self.state) if concern.must_rest), "")

    def obstacle_to_standing(self, now: float) -> str:
        """Rivals are left out: dealing with them is the hand-over's job."""
        if not self.states.fault(now) and (tilt := posture.tilt_degrees(self.state)) > UPRIGHT:
            return f"the robot is {'upside down' if tilt > 120 else 'not upright'}; set it on its belly"
        return self._robot_fault(now) or self.need_to_rest()

    def _robot_fault(self, now: float) -> str:
        if fault := self.states.fault(now) or self.damp_chord():
            return fault
        if posture.tilt_degrees(self.state) > MAX_TILT:
            return f"tilt past {MAX_TILT} degrees"
        return health.motor_fault(self.state, self.link.has_driven_motors(now))
