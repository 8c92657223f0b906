import math

import numpy as np
from hypothesis import given, settings
from hypothesis import strategies as st
from hypothesis.extra.numpy import arrays
from hypothesis.stateful import RuleBasedStateMachine, initialize, invariant, rule

from rlco_policy import go2, messages, wire
from rlco_policy import unitree_api as api
from rlco_policy.bridge import link
from rlco_policy.bridge.core import REQUESTS, Bridge, Outputs
from rlco_policy.bridge.motors import SINKING, MotorCommand, limit_torque
from rlco_policy.bridge.watchdog import Watchdog
from rlco_policy.remote import DAMP_CHORD, Remote

SEEDED = settings(derandomize=True, deadline=None, database=None)
TRANSITIONS = {
    "passive": {"standing_up"},
    "standing_up": {"stand", "lying_down", "damp"},
    "stand": {"walk", "lying_down", "damp"},
    "walk": {"stand", "lying_down", "damp"},
    "lying_down": {"damp"},
    "damp": {"standing_up", "passive"},
}
DAMPING_FAULTS = ["silent", "frozen", "nan", "tilt", "motor", "chord", "rival"]


def joints(low, high):
    return arrays(float, 12, elements=st.floats(low, high))


@SEEDED
@given(joints(-1e30, 1e30) | joints(-4, 4), joints(1, 150), joints(0, 10), joints(-3, 4.5), joints(-30, 30))
def test_a_limited_command_is_within_the_torque_limits(position, kp, kd, q, dq):
    limited = limit_torque(MotorCommand(position, kp, kd), q, dq)
    assert np.all(np.abs(kp * (limited.position.astype(np.float32) - q) - kd * dq) <= go2.TORQUE_LIMIT)


@SEEDED
@given(joints(-0.5, 0.5), joints(-3, 4.5), joints(-10, 10))
def test_a_modest_command_is_left_alone_even_beyond_a_joints_range(error, q, dq):
    command = MotorCommand(q + error, np.full(12, 30.0), np.full(12, 0.7))
    np.testing.assert_array_equal(limit_torque(command, q, dq).position, command.position)


@SEEDED
@given(st.sampled_from([0, 0.12, 0.75]), st.floats(0, 1e6), st.floats(0, 5))
def test_the_watchdog_never_leaves_a_robot_that_is_ours_before_it_has_sunk(lease, heard_at, silence):
    watchdog, now = Watchdog(), heard_at + silence
    watchdog.on_heartbeat(lease, heard_at)
    if lease and watchdog.may_exit(now):
        assert watchdog.is_overdue(now - SINKING + 1e-6)
    assert lease or not watchdog.is_overdue(now)


class AnySequenceOfEvents(RuleBasedStateMachine):
    """A bridge and a watchdog on a robot that reports whatever Hypothesis chooses. Each command is checked as sent."""

    @initialize(tick=st.sampled_from([1, 2**32 - 2500]), opening=st.integers(0, 2))
    def start(self, tick, opening):
        self.now, self.tick, self.fault, self.fault_since = 100.0, tick, "", math.inf
        self.position, self.mode, self.asked_to_stand, self.replies = 0.0, "passive", False, []
        self.watchdog = Watchdog()
        self.bridge = Bridge(
            Outputs(lambda lease: self.watchdog.on_heartbeat(lease, self.now), self.check, self.answer)
        )
        self.state = wire.blank_state()
        self.time_passes(0.02)
        for name, seconds in [("stand", 1.9), ("walk", 0.05)][:opening]:
            self.request(name)
            self.time_passes(seconds)
        assert self.mode == ["passive", "stand", "walk"][opening]

    def answer(self, call):
        self.replies.append(api.Reply(call.id, call.api_id, api.OK, '{"name": ""}'))

    def check(self, payload):
        command = wire.read_command(payload)
        motors = command["motor_cmd"]
        assert wire.has_valid_crc(payload) and command["gpio"] == command["bms_cmd"]["off"] == 0
        assert not motors["dq"].any() and not motors["tau"].any()
        assert np.all(np.abs(motors["kp"] * (motors["q"] - go2.FOLDED_POSE)) <= go2.TORQUE_LIMIT)
        assert self.bridge.machine.mode != "passive" and not self.watchdog.is_overdue(self.now)
        if self.fault in DAMPING_FAULTS and self.now - self.fault_since > 0.1:
            assert payload == link.DAMPING_PAYLOAD
        self.last_payload = payload

    @rule(name=st.sampled_from(REQUESTS))
    def request(self, name):
        accepted, message = self.bridge.request(name, self.now)
        assert message
        if accepted and name in ("stand", "damp", "lie_down"):
            self.asked_to_stand = name == "stand"
        if name == "damp":
            assert self.bridge.machine.mode in ("passive", "damp")

    @rule(fault=st.sampled_from(["", "", "", "hot", *DAMPING_FAULTS]))
    def set_fault(self, fault):
        self.fault, self.fault_since = fault, self.now

    @rule(position=st.floats(width=32))
    def set_target(self, position):
        self.position = position

    @rule(urgent=st.booleans())
    def shut_down(self, urgent):
        self.bridge.shut_down(urgent, self.now)
        self.only_allowed_transitions()
        if not urgent:
            self.time_passes(4.6, until=lambda: self.bridge.finished)
            assert self.bridge.finished or self.mode == "damp"

    @rule(seconds=st.sampled_from([0.03, 0.11, 0.5]))
    def bridge_stalls(self, seconds):
        self.now += seconds
        self.fault_since += seconds
        taken_over = self.watchdog.is_overdue(self.now)
        self.bridge.step(self.now)
        assert not taken_over or self.last_payload == link.DAMPING_PAYLOAD

    @rule(seconds=st.sampled_from([0.01, 0.15, 0.6]))
    def time_passes(self, seconds, until=lambda: False):
        ends = self.now + seconds
        while self.now < ends and not until():
            self.now += 0.01
            self.report_state()
            while self.replies:
                self.bridge.machine.handover.on_reply(self.replies.pop())
            self.bridge.step(self.now)
            self.only_allowed_transitions()
            target = messages.blank(messages.JOINT_TARGET)
            target["tick"], target["walk_id"] = self.tick, self.bridge.machine.walk_id
            target["position"], target["kp"], target["kd"] = self.position, 25, 0.5
            self.bridge.on_target(target.tobytes(), self.now)
            self.bridge.policy_heard_at = self.now

    def report_state(self):
        fault, state = self.fault, self.state
        self.tick = (self.tick + 10 * (fault != "frozen")) % 2**32
        state["tick"], state["motor_state"]["q"] = self.tick, np.nan if fault == "nan" else go2.FOLDED_POSE
        state["imu_state"]["quaternion"] = (0.8, 0.6, 0, 0) if fault == "tilt" else (1, 0, 0, 0)
        state["motor_state"]["reserve"], state["motor_state"]["temperature"] = (
            fault == "motor",
            40 + 45 * (fault == "hot"),
        )
        state["wireless_remote"] = np.frombuffer(Remote(DAMP_CHORD * (fault == "chord")).encode(), np.uint8)
        if fault != "silent":
            self.bridge.on_state(state.tobytes(), self.now)
        if fault == "rival":
            self.bridge.guards.link.hear(bytes(wire.LOW_CMD.itemsize), self.now)

    @invariant()
    def only_allowed_transitions(self):
        mode = self.bridge.machine.mode.value
        if mode != self.mode:
            assert mode in TRANSITIONS[self.mode] and self.bridge.machine.reason
            assert mode != "standing_up" or self.asked_to_stand
            self.mode, self.asked_to_stand = mode, False


def test_a_stall_during_an_urgent_shutdown_still_ends_in_damping():
    events = AnySequenceOfEvents()
    events.start(tick=1, opening=1)
    events.shut_down(urgent=True)
    events.bridge_stalls(0.5)
    assert events.bridge.finished and events.last_payload == link.DAMPING_PAYLOAD


TestAnySequenceOfEvents = AnySequenceOfEvents.TestCase
TestAnySequenceOfEvents.settings = settings(SEEDED, max_examples=100, stateful_step_count=25)
