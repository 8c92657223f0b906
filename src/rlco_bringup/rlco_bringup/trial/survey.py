"""One streaming pass over a bag that gathers all that its report shows, and a second look before each fault."""

from dataclasses import dataclass
from itertools import pairwise
from typing import Any

import numpy as np

from rlco_bringup.trial import signals, timeline, topics
from rlco_bringup.trial.bag import Bag
from rlco_bringup.trial.signals import Signal, Signals
from rlco_bringup.trial.symmetry import Symmetry
from rlco_bringup.trial.timeline import Event, Timeline
from rlco_policy.modes import Mode

BEFORE_S, AFTER_S = 4.0, 1.0
MOST_CLOSE_UPS = 40
_BINS, _CLOSE_UP_BINS = 700, 250
_PARAMETER_FIELDS = (
    "bool",
    "integer",
    "double",
    "string",
    "byte_array",
    "bool_array",
    "integer_array",
    "double_array",
    "string_array",
)


@dataclass(frozen=True)
class Spread:
    """In ms."""

    median: float
    p99: float
    worst: float


class Survey:
    def __init__(self, bag: Bag) -> None:
        self.path, self.start_ns, self.duration = bag.path, bag.start_ns, bag.duration
        self.signals, self.timeline, self.symmetry = Signals(bag, (0, bag.duration), _BINS), Timeline(bag), Symmetry()
        self.policies: dict[str, tuple[str, int]] = {}
        """Name and size, by id."""
        self.parameters: dict[tuple[str, str], str] = {}
        """By node and name."""
        with np.errstate(all="ignore"):  # A fault may be that the robot sent NaN or nonsense.
            for topic, times, messages in bag.batches(
                (*signals.TOPICS, *timeline.TOPICS, topics.POLICY_FILE, topics.PARAMETERS)
            ):
                self._add(topic, times, messages)
            self.events = self.timeline.events
            self.incidents = _incidents(self.events)
            self.close_ups = [(event, _close_up(bag, event)) for event in self.incidents[:MOST_CLOSE_UPS]]
        self.close_ups.sort(key=lambda close_up: close_up[0].time)

    def mode_spans(self) -> list[tuple[float, float, str]]:
        changes = [(event.time, event.title) for event in self.events if event.kind == "mode"]
        return [(start, end, mode) for (start, mode), (end, _) in pairwise([*changes, (self.duration, "")])]

    def timings(self) -> dict[Signal, Spread]:
        spreads = {}
        for signal in filter(self.signals.timings.get, signals.TIMINGS):
            times, values = np.concatenate(self.signals.timings[signal]).T
            counted = np.isfinite(values)
            if signal is Signal.COMMAND_INTERVAL:  # Taking control includes a pause, to listen for rivals.
                began = times - values / 1000
                for start, end, mode in self.mode_spans():
                    if mode == Mode.PASSIVE:
                        counted &= (times < start) | (began > end)
            if counted.any():
                spreads[signal] = Spread(*np.percentile(values[counted], (50, 99, 100)).tolist())
        return spreads

    def _add(self, topic: topics.Topic, times: np.ndarray, messages: Any) -> None:
        self.signals.add(topic, times, messages)
        self.timeline.add(topic, times, messages)
        if topic is topics.LOW_STATE:
            self.symmetry.add(messages)
        elif topic is topics.POLICY_FILE:
            self.policies |= {file.id: (file.name, len(file.data)) for file in messages}
        elif topic is topics.PARAMETERS:
            self.parameters |= {(m.node, p.name): _parameter_text(p.value) for m in messages for p in m.new_parameters}


def _parameter_text(value: Any) -> str:
    return str(getattr(value, f"{_PARAMETER_FIELDS[value.type - 1]}_value"))


def _incidents(events: list[Event]) -> list[Event]:
    """The moments that deserve a close look, gravest first: faults, other damping while walking, and markers."""
    faults = [event for event in events if event.kind == "fault"]
    fault_times = np.array([fault.time for fault in faults])
    damping = [
        after
        for before, after in pairwise(event for event in events if event.kind == "mode")
        if before.title in (Mode.WALK, "driven")
        and after.title == Mode.DAMP
        and not np.any(np.abs(fault_times - after.time) < AFTER_S)
    ]
    return [*faults, *damping, *(event for event in events if event.kind == "marker")]


def _close_up(bag: Bag, event: Event) -> Signals:
    span = max(event.time - BEFORE_S, 0.0), event.time + AFTER_S
    close_up = Signals(bag, span, _CLOSE_UP_BINS)
    for batch in bag.batches(signals.TOPICS, span):
        close_up.add(*batch)
    return close_up
