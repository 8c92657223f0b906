"""One fault of each family, through the real processes. Deadlines are tested on an injected clock, and benchmarked."""

import os
import signal
import time

import pytest
from diagnostic_msgs.msg import DiagnosticArray, DiagnosticStatus
from support.stack import Stack
from unitree_go.msg import LowCmd

from rlco_msgs.msg import RecorderStatus, Status
from rlco_policy.bridge.link import DAMPING_PAYLOAD
from rlco_policy.nodes.qos import LATCHED
from rlco_policy.remote import DAMP_CHORD

HEALTHY = {
    "state": "live",
    "switcher": "normal",
    "rival": False,
    "motor_fault": False,
    "motor_temperature": 45.0,
    "remote_keys": 0,
}


@pytest.fixture(scope="module")
def running():
    with Stack(parameters={"go2_sim": {"first_tick": 2**32 - 8000}}) as stack:
        stack.commands = stack.listen(LowCmd, "/lowcmd", raw=True)
        stack.diagnostics = stack.listen(DiagnosticArray, "/diagnostics")
        yield stack


@pytest.fixture
def stack(running):
    yield running
    running.inject(**HEALTHY)
    running.trigger("/rlco/damp")
    running.set_down_level()
    running.wait_for(lambda: running.status.mode in ("passive", "damp") and not running.status.warnings)


def assert_damps(stack, reason):
    status = stack.wait_for_mode("damp")
    assert reason in status.reason and reason in status.fault

    def diagnosed():
        entries = [entry for _, array in stack.diagnostics[-5:] for entry in array.status]
        return any(entry.level == DiagnosticStatus.ERROR and reason in entry.message for entry in entries)

    stack.wait_for(diagnosed)
    stack.wait_for(lambda: stack.commands[-1][1] == DAMPING_PAYLOAD)


def test_a_failed_hand_over_is_explained_in_the_status(stack):
    accepted = stack.sim_report()["accepted"]
    stack.inject(switcher="bad_json")
    assert stack.trigger("/rlco/stand").success
    stack.wait_for(lambda: "not JSON" in stack.status.refusal)
    assert stack.status.in_control or stack.sim_report()["accepted"] == accepted


@pytest.mark.parametrize(
    ("fault", "reason"),
    [({"state": "frozen"}, "/lowstate is frozen"), ({"motor_fault": True}, "motor fault"), ({"rival": True}, "rival")],
)
def test_a_fault_on_the_robot_damps_it(stack, fault, reason):
    stack.start_walking()
    stack.inject(**fault)
    assert_damps(stack, reason)


def test_a_robot_on_its_back_is_damped_and_not_stood_up(stack):
    assert stack.trigger("/rlco/stand").success
    stack.wait_for(lambda: stack.status.mode in ("standing_up", "stand"))
    stack.trigger("/sim/flip")
    assert_damps(stack, "tilt")
    assert "upside down" in stack.trigger("/rlco/stand").message


def test_a_stopped_policy_process_damps_the_robot(stack):
    stack.start_walking()
    os.kill(stack.pid("control"), signal.SIGSTOP)
    try:
        assert_damps(stack, "joint target is stale")
    finally:
        os.kill(stack.pid("control"), signal.SIGCONT)


def test_the_damp_chord_works_without_teleop(stack):
    assert stack.trigger("/rlco/stand").success
    stack.wait_for(lambda: stack.status.mode in ("standing_up", "stand"))
    os.kill(stack.pid("teleop"), signal.SIGSTOP)
    try:
        stack.inject(radio="on", remote_keys=int(DAMP_CHORD))
        assert_damps(stack, "L2+B")
    finally:
        stack.inject(remote_keys=0)
        os.kill(stack.pid("teleop"), signal.SIGCONT)


def test_the_watchdog_stands_in_for_a_stopped_bridge_and_the_two_never_fight(stack):
    stack.start_walking()
    os.kill(stack.pid("bridge"), signal.SIGSTOP)
    try:
        assert_damps(stack, "watchdog")
        stack.commands.clear()
    finally:
        os.kill(stack.pid("bridge"), signal.SIGCONT)
    stack.wait_for(lambda: "the bridge stalled" in stack.status.reason and len(stack.commands) > 100)
    # The signal may catch the bridge between its last check and one send.
    assert sum(payload != DAMPING_PAYLOAD for _, payload in stack.commands[:]) <= 1
    late_joiner = stack.listen(Status, "/rlco/status", qos=LATCHED)
    stack.wait_for(lambda: len(late_joiner) > 2)
    assert all("stalled" in status.reason for _, status in late_joiner[:])


def test_a_stopped_watchdog_does_not_blame_the_bridge(stack):
    stack.start_walking()
    os.kill(stack.pid("watchdog"), signal.SIGSTOP)
    time.sleep(1.0)
    os.kill(stack.pid("watchdog"), signal.SIGCONT)
    time.sleep(0.5)
    assert stack.status.mode == "walk"


def test_a_hot_motor_warns_then_lies_the_robot_down_and_control_can_be_handed_back(stack):
    stack.start_walking()
    stack.inject(motor_temperature=72.0)
    stack.wait_for(lambda: any("motor hot" in warning for warning in stack.status.warnings))
    assert stack.status.mode == "walk"
    stack.inject(motor_temperature=81.0)
    stack.wait_for_mode("lying_down")
    assert_damps(stack, "motor hot")
    stack.wait_for(lambda: stack.trigger("/rlco/return_control").success)
    stack.wait_for(lambda: stack.sim_report()["mode_name"] == "mcf")
    assert (stack.status.mode, stack.status.in_control, stack.sim_report()["bad_crc"]) == ("passive", False, 0)


def test_the_status_shows_the_input_the_policy_and_the_recorder(stack):
    stack.drive(0.2)
    stack.wait_for(lambda: stack.status.command_source == "cmd_vel" and stack.status.command_age < 0.5)
    stack.drive(None)
    assert stack.status.simulated and stack.status.policy_name.endswith("default.onnx")
    stack.publish("/rlco/recorder_status", RecorderStatus(problem="the disk is full"))
    stack.wait_for(lambda: stack.status.recorder == "the disk is full" and "the disk is full" in stack.status.warnings)
    stack.wait_for(lambda: stack.status.recorder == "the recorder is dead")
    stack.publish("/rlco/recorder_status", RecorderStatus())
    stack.wait_for(lambda: stack.status.recorder == "recording")
