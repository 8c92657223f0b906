"""What happened when: from the stack's own status, or else inferred from `/lowstate` and `/lowcmd`."""

import math
import re
from dataclasses import dataclass
from typing import Any, Literal

import numpy as np

from rlco_bringup.trial import topics
from rlco_bringup.trial.bag import Bag
from rlco_bringup.trial.signals import up_b
from rlco_bringup.trial.topics import Topic
from rlco_policy.bridge.guards import MAX_TILT
from rlco_policy.modes import Mode

TOPICS = (topics.STATUS, topics.POLICY_STATUS, topics.MARKER)
_SILENCE_S = 0.1
_START_UP_S = 2.0
"""Until then the nodes warn of one another's absence."""
_CALM_S = 1.0
"""A condition counts anew only after it has been absent for this long."""

Kind = Literal["mode", "fault", "warning", "refusal", "policy", "marker"]


@dataclass(frozen=True)
class Event:
    time: float
    kind: Kind
    title: str
    detail: str = ""


class Timeline:
    def __init__(self, bag: Bag) -> None:
        self.inferred = topics.STATUS not in bag.topics
        self.simulated: bool | None = None
        self._events: list[Event] = []
        self._status: Any = None
        self._warnings: dict[str, str] = {}
        self._policy_events: int | None = None
        self._last_true: dict[str, float] = {}
        self._last_state = math.nan

    @property
    def events(self) -> list[Event]:
        return sorted(self._events, key=lambda event: event.time)

    def add(self, topic: Topic, times: np.ndarray, messages: Any) -> None:
        if topic in TOPICS:
            read = {topics.STATUS: self._read_status, topics.POLICY_STATUS: self._read_policy}.get(
                topic, self._read_marker
            )
            for time, message in zip(times.tolist(), messages, strict=True):
                read(time, message)
        elif self.inferred and topic is topics.LOW_STATE:
            self._infer_faults(times, messages)
        elif self.inferred and topic is topics.LOW_CMD:
            self._infer_modes(times, messages)

    def _read_status(self, time: float, status: Any) -> None:
        before, self._status, self.simulated = self._status, status, status.simulated

        def changed(field: str) -> bool:
            return bool(getattr(status, field)) and getattr(status, field) != getattr(before, field, None)

        if changed("fault"):
            self._events.append(Event(time, "fault", status.fault))
        if changed("mode"):
            self._events.append(Event(time, "mode", status.mode, status.reason))
        if changed("refusal"):
            self._events.append(Event(time, "refusal", status.refusal))
        if time > _START_UP_S:
            warnings = {_without_numbers(text): text for text in status.warnings if text != status.fault}
            self._events += [Event(time, "warning", warnings[key]) for key in warnings if key not in self._warnings]
            self._warnings = warnings

    def _read_policy(self, time: float, status: Any) -> None:
        if status.event_count != self._policy_events:
            self._policy_events = status.event_count
            self._events.append(Event(time, "policy", status.event or f"loaded {status.name}", f"{status.id} in use"))

    def _read_marker(self, time: float, marker: Any) -> None:
        self._events.append(Event(time, "marker", marker.text or "marker", f"from {marker.source}"))

    def _infer_faults(self, times: np.ndarray, states: np.ndarray) -> None:
        motors, up = states["motor_state"], up_b(states)[2]
        faults = {
            f"tilted past {MAX_TILT} degrees": up < math.cos(math.radians(MAX_TILT)),
            "a motor reports an error": motors["reserve"][..., 0].any(1),
            "non-finite readings": ~np.isfinite(up + motors["q"].sum(1) + motors["dq"].sum(1)),
            f"no state for over {_SILENCE_S} s": np.diff(times, prepend=self._last_state) > _SILENCE_S,
        }
        self._last_state = times[-1]
        for title, holds in faults.items():
            self._add_onsets("fault", title, times[holds])

    def _infer_modes(self, times: np.ndarray, commands: np.ndarray) -> None:
        stiff = commands["motor_cmd"]["kp"].any(1)
        self._add_onsets("mode", "driven", times[stiff], "the commands hold position targets")
        self._add_onsets("mode", Mode.DAMP.value, times[~stiff], "the commands have no stiffness")

    def _add_onsets(self, kind: Kind, title: str, times: np.ndarray, detail: str = "") -> None:
        if len(times):
            onsets = times[np.diff(times, prepend=self._last_true.get(title, -math.inf)) > _CALM_S]
            self._last_true[title] = times[-1]
            self._events += [Event(time, kind, title, detail) for time in onsets.tolist()]


def _without_numbers(text: str) -> str:
    """A motor at 72 C is not news after one at 71."""
    return re.sub(r"[\d.]+", "", text)
