"""Runs the policy in use, and changes it for another while the robot walks.

A newcomer first runs in the shadow on the live history, is then blended in, and then serves a probation. If it
misbehaves in the shadow it is refused; after that, the policy before it comes back.
"""

from typing import Literal, NamedTuple

import numpy as np

from rlco_policy import frame
from rlco_policy.conduct import Conduct, target_fault
from rlco_policy.errors import RlcoError
from rlco_policy.policy import Policy

Phase = Literal["steady", "shadow", "blend", "probation"]
SHADOW_STEPS = 25
BLEND_STEPS = 25
PROBATION_STEPS = 150
RESCUE_STEPS = 5
"""The blend back from a policy that misbehaves."""


class Action(NamedTuple):
    outputs: dict[str, np.ndarray]
    """Of `policy` alone."""
    position: np.ndarray
    policy: Policy
    outgoing: Policy | None = None
    blend: float = 1.0

    @property
    def gains(self) -> tuple[np.ndarray, np.ndarray]:
        if self.outgoing is None:
            return self.policy.kp, self.policy.kd
        return _mix(self.policy.kp, self.outgoing.kp, self.blend), _mix(self.policy.kd, self.outgoing.kd, self.blend)


class Swapper:
    """`event` tells of the latest swap, refusal or rollback, and `event_count` changes with each."""

    def __init__(self, policy: Policy) -> None:
        self.policy = policy
        self.event, self.event_count = "", 0
        self._previous: Policy | None = None
        self._candidate: Policy | None = None
        self._outgoing: Policy | None = None
        self._conduct: Conduct | None = None
        self._candidate_conduct: Conduct | None = None
        self._blend, self._blend_steps = 1.0, BLEND_STEPS
        self._shadow_left = self._probation_left = 0

    @property
    def phase(self) -> Phase:
        if self._candidate:
            return "shadow"
        if self._outgoing:
            return "blend"
        return "probation" if self._probation_left else "steady"

    @property
    def command_limits(self) -> np.ndarray:
        """[3, 2]: what every policy that now runs was trained on."""
        other = self._candidate or self._outgoing
        if other is None:
            return self.policy.command_limits
        return np.clip(self.policy.command_limits, other.command_limits[:, :1], other.command_limits[:, 1:])

    @property
    def swapping(self) -> bool:
        return self.phase in ("shadow", "blend")

    def note(self, event: str) -> None:
        self.event, self.event_count = event, self.event_count + 1

    def offer(self, policy: Policy) -> None:
        if self.swapping:
            raise RlcoError(f"{policy.name}: another swap is under way; try again in a second")
        self._candidate, self._shadow_left = policy, SHADOW_STEPS
        self._candidate_conduct = None

    def rollback(self) -> None:
        """Calls off a swap that is still in the shadow, or else returns to the policy before this one."""
        if self._candidate:
            self._refuse(self._candidate, "called off by the operator")
        elif self._previous:
            self._return_to_previous("on request", BLEND_STEPS)
        else:
            raise RlcoError("there is no earlier policy to roll back to")

    def settle(self) -> None:
        """Completes a swap at once, for a robot that is not walking. The probation waits until it is."""
        if self._candidate:
            self._admit(self._candidate)
        self._outgoing, self._conduct, self._blend = None, None, 1.0

    def act(self, history: frame.History, clock: float) -> Action:
        outputs = _run(self.policy, history, clock)
        if self._probation_left and (fault := self._serve_probation(history, outputs["joint_target"])):
            self._return_to_previous(f"because {fault}", RESCUE_STEPS)
            outputs = _run(self.policy, history, clock)
        action = self._blended(outputs, history, clock)
        if self._candidate and not self._outgoing:
            self._shadow(self._candidate, history, clock)
        return action

    def _blended(self, outputs: dict[str, np.ndarray], history: frame.History, clock: float) -> Action:
        target = outputs["joint_target"]
        if self._outgoing:
            self._blend = round(self._blend + 1 / self._blend_steps, 6)
            fading = _run(self._outgoing, history, clock)["joint_target"]
            if self._blend < 1 and not target_fault(fading):
                return Action(outputs, _mix(target, fading, self._blend), self.policy, self._outgoing, self._blend)
            self._outgoing, self._blend = None, 1.0
        return Action(outputs, target, self.policy)

    def _shadow(self, candidate: Policy, history: frame.History, clock: float) -> None:
        newest = history.last(1)[0]
        command, (low, high) = newest[frame.COMMAND], candidate.command_limits.astype(np.float32).T
        if np.any((command < low) | (command > high)):
            return  # the robot is still slowing to a speed that the newcomer knows
        self._candidate_conduct = self._candidate_conduct or Conduct(newest)
        self._shadow_left -= 1
        if fault := self._candidate_conduct.judge_target(_run(candidate, history, clock)["joint_target"]):
            self._refuse(candidate, f"in the shadow {fault}")
        elif not self._shadow_left:
            self._admit(candidate)

    def _serve_probation(self, history: frame.History, target: np.ndarray) -> str | None:
        newest = history.last(1)[0]
        self._conduct = self._conduct or Conduct(newest)
        self._probation_left -= 1
        return self._conduct.judge_target(target) or self._conduct.judge_robot(newest)

    def _admit(self, candidate: Policy) -> None:
        self.note(f"swapped to {candidate.name}")
        self._previous = self.policy
        self._blend_to(candidate, BLEND_STEPS)
        self._candidate, self._conduct, self._probation_left = None, None, BLEND_STEPS + PROBATION_STEPS

    def _refuse(self, candidate: Policy, reason: str) -> None:
        self.note(f"refused {candidate.name}: {reason}")
        self._candidate = None

    def _return_to_previous(self, why: str, steps: int) -> None:
        assert self._previous
        self.note(f"rolled back from {self.policy.name} to {self._previous.name} {why}")
        self._blend_to(self._previous, steps)
        self._previous, self._conduct, self._probation_left = None, None, 0

    def _blend_to(self, policy: Policy, steps: int) -> None:
        """Turning round in the middle of a blend starts from the mixture reached."""
        self.policy, self._outgoing = policy, self.policy
        self._blend, self._blend_steps = 1 - self._blend, steps


def _run(policy: Policy, history: frame.History, clock: float) -> dict[str, np.ndarray]:
    try:
        return policy.run(history.last(policy.history_length), clock)
    except RlcoError:  # handled like any other non-finite target: by a rollback, or else by the bridge's damping
        return {"joint_target": np.full(12, np.nan, np.float32)}


def _mix(new: np.ndarray, old: np.ndarray, blend: float) -> np.ndarray:
    return blend * new + (1 - blend) * old
