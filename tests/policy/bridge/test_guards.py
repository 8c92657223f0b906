import numpy as np
import pytest
from support.rig import Rig
from transforms3d.euler import euler2quat

from rlco_policy import go2, wire
from rlco_policy.bridge import health
from rlco_policy.bridge.guards import Guards
from rlco_policy.bridge.link import DAMPING_PAYLOAD
from rlco_policy.remote import DAMP_CHORD


def injecting(**conditions):
    return lambda rig: rig.inject(**conditions)


def tampering(**fields):
    def tamper(target):
        for name, value in fields.items():
            target[name] = value(target) if callable(value) else value
        return target

    return lambda rig: setattr(rig, "tamper", tamper)


def tipping(rig):
    rig.go2.robot.position_w[2] += 0.2
    rig.go2.robot.quaternion[:] = euler2quat(np.radians(70), 0, 0)


FAULTS = {
    "silent state": (injecting(state="silent"), "/lowstate is stale"),
    "frozen state": (injecting(state="frozen"), "/lowstate is frozen"),
    "frozen readings": (injecting(state="frozen_readings"), "/lowstate is frozen"),
    "non-finite state": (injecting(state="non_finite"), "non-finite readings"),
    "no target": (lambda rig: setattr(rig, "tamper", lambda _: None), "joint target is stale"),
    "late target": (tampering(tick=lambda target: target["tick"] - 200), "joint target is stale"),
    "target of another walk": (tampering(walk_id=77), "joint target is stale"),
    "NaN target": (tampering(position=np.nan), "joint target is non-finite"),
    "infinite gain": (tampering(kd=np.inf), "joint target is non-finite"),
    "absurd gain": (tampering(kp=1000), "absurd gains"),
    "negative gain": (tampering(kd=-1), "absurd gains"),
    "tilt": (tipping, "tilt past 65 degrees"),
    "motor fault": (injecting(motor_fault=True), "motor fault: FL_thigh_joint"),
    "wrapped temperature": (injecting(motor_temperature=140.0), "motor fault: RR_hip_joint"),
    "rival": (injecting(rival=True), "rival"),
    "chord": (injecting(radio="on", remote_keys=int(DAMP_CHORD)), "L2+B"),
}


@pytest.mark.parametrize("name", FAULTS)
def test_a_fault_damps_within_100_ms_names_itself_and_latches(name):
    inject, reason = FAULTS[name]
    rig = Rig().walking()
    healthy = rig.go2.conditions
    inject(rig)
    assert rig.run_until(lambda: rig.sent[-1] == DAMPING_PAYLOAD) <= 0.1
    assert reason in rig.machine.reason and reason in rig.machine.fault
    rig.go2.conditions, rig.tamper, rig.sent = healthy, lambda target: target, []
    rig.run(0.5)
    assert rig.mode == "damp" and not rig.request("walk")[0]
    assert set(rig.sent) == {DAMPING_PAYLOAD} and len(rig.sent) >= 99


@pytest.mark.parametrize(
    "name", ["silent state", "frozen state", "non-finite state", "motor fault", "wrapped temperature", "chord"]
)
def test_standing_is_refused_while_a_fault_holds(name):
    inject, reason = FAULTS[name]
    rig = Rig()
    inject(rig)
    rig.run(0.2)
    accepted, message = rig.request("stand")
    assert not accepted and reason in message and message == rig.machine.refusal
    assert reason in rig.bridge.warnings(rig.now)[0]


@pytest.mark.parametrize("mode", ["standing_up", "stand", "lying_down"])
def test_the_damp_chord_works_in_the_scripted_modes_too(mode):
    rig = Rig()
    rig.request("stand")
    if mode == "lying_down":
        rig.stand_up().request("lie_down")
    rig.run_until(lambda: rig.mode == mode)
    rig.inject(radio="on", remote_keys=int(DAMP_CHORD))
    assert rig.run_until(lambda: rig.mode == "damp") <= 0.01


@pytest.mark.parametrize(
    ("field", "fine", "warn", "rest", "reason"),
    [("motor_temperature", 69.0, 70.0, 80.0, "motor hot: RR_hip_joint"), ("battery", 21.0, 20.0, 10.0, "battery low")],
)
def test_heat_and_a_low_battery_warn_and_then_lie_the_robot_down(field, fine, warn, rest, reason):
    rig = Rig(**{field: fine}).walking()
    assert rig.bridge.warnings(rig.now) == []
    rig.inject(**{field: warn})
    rig.run(0.5)
    assert reason in rig.bridge.warnings(rig.now)[0] and not rig.machine.stopping
    rig.inject(**{field: rest})
    rig.run_until(lambda: rig.machine.stopping, 0.02)
    rig.inject(**{field: warn})  # A reading that recovers does not call the stop off, and nor can the operator.
    assert reason in rig.request("walk")[1]
    rig.run_until(lambda: rig.mode == "lying_down")
    assert np.linalg.norm(rig.go2.robot.velocity_w) < 0.2
    rig.inject(**{field: rest})
    rig.run_until(lambda: rig.mode == "damp")
    assert rig.go2.robot.height < 0.13 and reason in rig.machine.reason and reason in rig.request("stand")[1]


def test_walking_carries_on_through_the_tick_wrapping():
    rig = Rig(first_tick=2**32 - 5000).walking(seconds=0.1)
    assert rig.bridge.guards.state["tick"] > 2**31
    rig.run_until(lambda: 500 < rig.bridge.guards.state["tick"] < 2**31)
    assert rig.mode == "walk" and rig.go2.robot.velocity_w[0] > 0.2


def test_a_policy_that_never_starts_leaves_the_pose_held_and_then_damps():
    rig = Rig().stand_up()
    rig.tamper = lambda _: None
    rig.request("walk")
    rig.run(0.2)
    assert rig.mode == "walk" and rig.go2.robot.height > 0.28
    rig.run_until(lambda: "joint target is stale" in rig.machine.fault, 0.2)


def test_walking_is_refused_without_a_policy_node():
    rig = Rig().stand_up()
    rig.bridge.policy_heard_at -= 2
    assert rig.request("walk") == (False, "walk refused: the policy node is not running")
    assert rig.bridge.warnings(rig.now) == ["the policy node is not running"]


def test_a_battery_alarm_or_an_unreported_battery_only_warns():
    state = wire.blank_state()
    assert health.concerns(state) == [("the robot does not report its battery", False)]
    state["power_v"] = 24
    assert health.concerns(state) == [("battery low: 0 %", True)]
    state["bms_state"]["soc"], state["bms_state"]["status"] = 80, 11
    assert health.concerns(state) == [("the battery reports an alarm", False)]


@pytest.mark.parametrize("position", [1e30, lambda target: 50.0 * (-1) ** (int(target["step"]) // 3)])
def test_huge_and_stepped_targets_never_ask_for_more_than_the_torque_limits(position):
    rig = Rig().walking()
    tampering(position=position)(rig)
    peak = 0.0
    while rig.mode == "walk" and len(rig.sent) < 800:
        count = len(rig.sent)
        rig.run(0.002)
        state = rig.bridge.guards.state["motor_state"]
        for payload in rig.sent[count:] if rig.mode == "walk" else []:
            motors = wire.read_command(payload)["motor_cmd"]
            torque = motors["kp"] * (motors["q"] - state["q"]) - motors["kd"] * state["dq"]
            peak = max(peak, np.abs(torque / go2.TORQUE_LIMIT).max())
    assert 0.8 < peak <= 1


def guards_after(change, seconds=0.2):
    """Of a lying robot whose every reading jitters, apart from what `change` sets."""
    guards, rng = Guards(0.08), np.random.default_rng(0)
    for tick in range(2, round(1000 * seconds), 2):
        state = wire.blank_state()
        state["tick"], state["imu_state"]["gyroscope"] = tick, rng.normal(0, 0.01, 3)
        state["motor_state"]["dq"] = rng.normal(0, 0.01, 12)
        change(state)
        guards.states.update(state, tick / 1000)
        guards.link.encode((0, 0, 3), tick / 1000)
    return guards.fault(seconds)


def setting(*path):
    *parents, name, value = path
    return lambda state: (state[parents[0]] if parents else state).__setitem__(name, value)


@pytest.mark.parametrize(
    ("change", "reason"),
    [
        (setting("imu_state", "gyroscope", 0.3), "its IMU has stopped changing"),
        (setting("motor_state", "dq", 0.3), "its joint data has stopped changing"),
        (setting("imu_state", "quaternion", 0), "impossible readings"),
        (setting("motor_state", "q", 2.146e9), "impossible readings"),
        (setting("imu_state", "gyroscope", np.inf), "non-finite readings"),
        (setting("bit_flag", wire.MOTOR_TIMEOUT), "motor timeout"),
    ],
)
def test_one_bad_sensor_is_a_fault(change, reason):
    assert reason in guards_after(change)


@pytest.mark.parametrize(
    "change",
    [
        setting("motor_state", "dq", 0),
        setting("bit_flag", 0x04 | wire.COMMAND_TIMEOUT | wire.REMOTE_TIMEOUT),
        setting("imu_state", "quaternion", -euler2quat(np.radians(60), 0, 3.0)),
        setting("crc", 123),
    ],
    ids=["perfect stillness", "everyday flags", "60 degrees, any heading and sign", "a wrong state CRC"],
)
def test_what_a_healthy_robot_may_report_is_no_fault(change):
    assert guards_after(change) == ""


def test_a_stopped_motor_is_a_fault_only_once_it_has_had_time_to_start():
    def stop(state):
        wire.set_motor_modes(state, [1] * 11 + [0])

    assert guards_after(stop, 0.3) == ""
    assert guards_after(stop, 0.7) == "motor fault: RL_calf_joint has stopped"
