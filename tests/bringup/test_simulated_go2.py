import json
from dataclasses import replace

import numpy as np
import pytest

from rlco_bringup.simulation.conditions import Conditions
from rlco_bringup.simulation.go2 import STEP_MS, SimulatedGo2
from rlco_bringup.simulation.worlds import WORLDS
from rlco_policy import go2, wire
from rlco_policy.remote import Key, Remote
from rlco_policy.unitree_api import CHECK_MODE, OK, RELEASE_MODE, SELECT_MODE, STAND_DOWN
from rlco_sim.ground import height_at

STAND = wire.CommandEncoder().encode(go2.STANDING_POSE, 60, 5)
FOLD = wire.CommandEncoder().encode(go2.FOLDED_POSE, 60, 5)
STANDING, LYING = pytest.approx(0.31, abs=0.03), pytest.approx(0.09, abs=0.04)


def run(robot, seconds, command=None):
    """The last LowState, and how many commands the built-in controller sent."""
    sent = 0
    for _ in range(round(seconds * 1000 / STEP_MS)):
        if command:
            robot.receive(command)
        state, own = robot.step()
        if own:
            robot.receive(own)  # It hears itself on /lowcmd.
            sent += 1
    return state and wire.read_state(state), sent


def released(**conditions):
    robot = SimulatedGo2(Conditions(**conditions))
    robot.switch(RELEASE_MODE, "{}")
    run(robot, 0.01)
    return robot


def change(robot, **conditions):
    robot.conditions = replace(robot.conditions, **conditions)


def edited(command, edit):
    payload = bytearray(command)
    record = wire.read_command(payload)
    edit(record)
    record["crc"] = wire.command_crc(bytes(payload))
    return bytes(payload)


def test_the_built_in_controller_stands_lies_down_and_falls_silent_when_released():
    robot = SimulatedGo2(Conditions(mode_name="normal"))
    assert run(robot, 1)[1] == 250
    assert robot.robot.height == STANDING
    assert json.loads(robot.switch(CHECK_MODE, "").data)["name"] == "normal"
    assert robot.sport(STAND_DOWN, "").code == OK
    run(robot, 1.5)
    assert robot.robot.height == LYING
    assert robot.switch(RELEASE_MODE, "").code == OK
    assert run(robot, 0.2)[1] == 0
    assert json.loads(robot.switch(CHECK_MODE, "").data)["name"] == ""
    assert robot.sport(STAND_DOWN, "") is None
    assert (robot.tally.accepted, robot.tally.released_standing) == (0, False)


def test_a_robot_released_while_standing_drops():
    robot = released()
    run(robot, 1)
    assert robot.robot.height == LYING
    assert robot.tally.released_standing


def test_the_built_in_controller_fights_until_released():
    robot = SimulatedGo2(Conditions(hung=True))
    run(robot, 1, FOLD)
    assert robot.tally.fights == 500
    assert np.abs(robot.robot.joint_position - go2.FOLDED_POSE).max() > 0.3
    robot.switch(RELEASE_MODE, "")
    run(robot, 1, FOLD)
    assert robot.robot.joint_position == pytest.approx(go2.FOLDED_POSE, abs=0.05)


def test_control_goes_back_only_by_the_right_name_and_to_a_quiet_topic():
    robot = released()
    run(robot, 0.1, STAND)
    assert robot.switch(SELECT_MODE, '{"name": "mcf"}').code == 7007
    run(robot, 0.1)
    assert robot.switch(SELECT_MODE, '{"name": "normal"}').code == 7004
    assert robot.switch(SELECT_MODE, "mcf").code == 7001
    assert robot.switch(SELECT_MODE, '{"name": "mcf"}').code == OK
    assert run(robot, 0.1)[1] > 0


@pytest.mark.parametrize(
    "switcher", ["silent", "busy", "bad_json", "wrong_id", "failed_check", "stuck", "still_streaming"]
)
def test_a_misbehaving_switcher_leaves_the_built_in_controller_streaming(switcher):
    assert run(released(switcher=switcher), 0.1)[1] == 25


def test_a_rival_streams_on_a_released_robot():
    robot = released()
    change(robot, rival=True)
    assert run(robot, 0.1)[1] == 25


def test_a_command_with_a_bad_crc_moves_nothing():
    robot = released()
    state, _ = run(robot, 1, STAND[:-1] + bytes([STAND[-1] ^ 1]))
    assert (robot.tally.bad_crc, robot.tally.accepted) == (500, 0)
    assert robot.robot.height == LYING
    assert state["bit_flag"] & wire.COMMAND_TIMEOUT


@pytest.mark.parametrize(("behaviour", "height"), [("hold", STANDING), ("slack", LYING)])
def test_when_commands_stop_it_holds_or_goes_slack(behaviour, height):
    robot = released(when_commands_stop=behaviour)
    run(robot, 0.5, STAND)
    assert robot.robot.height == STANDING
    run(robot, 1.5)
    assert robot.robot.height == height


def test_a_stop_sentinel_beside_a_gain_asks_for_far_more_than_the_limit():
    robot = released()
    run(robot, 0.01, edited(STAND, lambda command: command["motor_cmd"]["dq"].fill(16000)))
    assert robot.tally.peak_torque_ratio > 100


def test_the_gpio_bit_cuts_motor_power():
    robot = released()
    robot.receive(edited(STAND, lambda command: command.__setitem__("gpio", 2)))
    run(robot, 1, STAND)
    assert robot.robot.height == LYING


def test_a_standing_robot_reads_as_a_real_one_does():
    robot = SimulatedGo2(Conditions(battery=55, motor_temperature=71, first_tick=2**32 - 400))
    state, _ = run(robot, 1)
    assert state["tick"] == 600
    assert state["imu_state"]["accelerometer"] == pytest.approx([0, 0, 9.81], abs=1)
    assert state["motor_state"]["q"] == pytest.approx(robot.robot.joint_position, abs=0.002)
    assert (state["bms_state"]["soc"], state["motor_state"]["temperature"].max()) == (55, 71)
    assert wire.motor_modes(state) == [wire.MOTOR_RUNNING] * 12


@pytest.mark.parametrize(
    ("fault", "ticks", "measures"), [("live", True, True), ("frozen", False, False), ("frozen_readings", True, False)]
)
def test_a_frozen_state_repeats_itself(fault, ticks, measures):
    robot = SimulatedGo2(Conditions(state=fault))
    first, second = run(robot, 0.1)[0], run(robot, 0.1)[0]
    assert (first["tick"] != second["tick"]) == ticks
    assert (first["motor_state"]["dq"] != second["motor_state"]["dq"]).any() == measures


def test_the_state_can_go_silent_or_non_finite_and_recover():
    robot = SimulatedGo2(Conditions(state="silent"))
    assert robot.step()[0] is None
    change(robot, state="non_finite")
    assert np.isnan(run(robot, 0.01)[0]["motor_state"]["q"]).any()
    change(robot, state="live")
    assert np.isfinite(run(robot, 0.01)[0]["motor_state"]["q"]).all()


def test_a_dropped_radio_freezes_or_clears_the_remote():
    robot = SimulatedGo2(Conditions(radio="on", remote_keys=int(Key.A), remote_ly=0.5, remote_rx=-0.25))
    state, _ = run(robot, 0.01)
    held = state["wireless_remote"].tobytes()
    assert Remote.decode(held) == pytest.approx(Remote(int(Key.A), ly=0.5, rx=-0.25), abs=1e-3)
    assert not state["bit_flag"] & wire.REMOTE_TIMEOUT
    change(robot, radio="frozen", radio_flag=False)
    state, _ = run(robot, 0.01)
    assert state["wireless_remote"].tobytes() == held
    assert not state["bit_flag"] & wire.REMOTE_TIMEOUT
    change(robot, radio="cleared", radio_flag=True)
    state, _ = run(robot, 0.01)
    assert not state["wireless_remote"].any()
    assert state["bit_flag"] & wire.REMOTE_TIMEOUT


def test_it_can_be_pushed_flipped_and_reset():
    robot = SimulatedGo2(Conditions())
    robot.push()
    assert robot.robot.velocity_w[1] == pytest.approx(1.0)
    robot.flip()
    run(robot, 0.5)
    assert robot.robot.rotation[2, 2] < -0.9
    robot.reset()
    run(robot, 0.5)
    assert robot.robot.height == STANDING


@pytest.mark.parametrize("world", WORLDS)
def test_every_world_starts_and_ends_on_the_floor(world):
    heights = [height_at(WORLDS[world], x, 0.0) for x in np.arange(-1, 12, 0.05)]
    assert heights[:40] == [0.0] * 40
    assert heights[-1] == 0.0
    assert np.abs(np.diff(heights)).max() < 0.18
    assert (max(heights) > 0.3) == (world != "flat")
