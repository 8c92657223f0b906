import numpy as np
import pytest
from support.rig import Rig

from rlco_policy import go2, shutdown, wire
from rlco_policy.bridge import posture
from rlco_policy.bridge.link import DAMPING_PAYLOAD


def modes_until(rig, condition):
    modes = {}
    rig.run_until(lambda: modes.setdefault(rig.mode, np.linalg.norm(rig.go2.robot.velocity_w)) is None or condition())
    return modes


def targets(rig):
    return np.frombuffer(b"".join(rig.sent), wire.LOW_CMD)["motor_cmd"]["q"]


def on_the_slope():
    rig = Rig(world="slope").walking(0.6)
    rig.run_until(lambda: rig.go2.robot.position_w[0] > 2.4)
    return rig


@pytest.mark.parametrize("seed", range(4))
def test_it_stands_up_smoothly_from_any_sprawl(seed):
    rig = Rig().stand_up()
    rig.request("damp")
    sprawl = go2.LYING_POSE + np.random.default_rng(seed).uniform([-0.4, -0.6, 0] * 4, [0.4, 0.8, 0.9] * 4)
    rig.go2.robot.place(sprawl, height=0.2)
    rig.run(1.5)
    rig.request("stand")
    rig.run_until(lambda: rig.mode == "standing_up")
    start, rig.sent = rig.go2.robot.joint_position.copy(), rig.sent[-1:]
    rig.run_until(lambda: rig.mode == "stand")
    assert np.abs(np.diff([start, *targets(rig)], axis=0)).max() < 0.02
    assert rig.go2.robot.height > 0.28 and posture.tilt_degrees(rig.bridge.guards.state) < 10


def test_it_refuses_to_stand_upside_down():
    rig = Rig()
    rig.go2.flip()
    rig.run(0.1)
    assert "upside down" in rig.request("stand")[1]
    assert rig.calls == []


def test_requests_out_of_order_say_why_they_are_refused():
    rig = Rig()
    assert rig.request("walk") == (False, "walk refused: the mode is passive, and walking starts from stand")
    assert "passive" in rig.request("lie_down")[1]
    assert rig.request("damp")[0] and rig.mode == "passive"
    rig.stand_up().request("lie_down")
    assert "lying down" in rig.request("stand")[1]


@pytest.mark.parametrize(("request_name", "modes"), [("stand", ["stand"]), ("lie_down", ["lying_down", "damp"])])
def test_a_walk_slows_to_rest_before_a_pose_takes_over(request_name, modes):
    rig = Rig().walking(1.0, seconds=1.5)
    rig.request(request_name)
    speed_on_entry = modes_until(rig, lambda: rig.mode == modes[-1])
    assert list(speed_on_entry) == ["walk", *modes]
    assert speed_on_entry["walk"] > 0.6 and speed_on_entry[modes[0]] < 0.2


def test_asking_to_walk_calls_a_stop_off_and_only_a_new_walk_restarts_the_policy():
    rig = Rig().walking()
    rig.request("stand")
    rig.run(0.1)
    rig.request("walk")
    rig.run(2.5)
    assert (rig.mode, rig.machine.walk_id) == ("walk", 1)
    assert rig.walking().machine.walk_id == 2


def test_a_policy_that_will_not_stop_cannot_hold_up_a_shutdown():
    def keep_going(target):
        target["frame"] = 1
        return target

    rig = Rig().walking()
    rig.tamper = keep_going
    rig.bridge.shut_down(False, rig.now)
    assert rig.run_until(lambda: rig.bridge.finished) < shutdown.PATIENCE


def test_on_a_steep_incline_it_stays_in_walk_at_rest_and_says_why():
    rig = on_the_slope()
    rig.request("lie_down")
    rig.run(3.0)
    assert rig.mode == "walk" and "too steep" in rig.machine.reason and "too steep" in rig.machine.refusal
    assert rig.machine.stopping  # The old command, still coming, does not set it off again.
    rig.velocity = (0.0, 0.0, 0.0)
    rig.run(0.1)
    assert not rig.machine.stopping


def test_shutdown_on_a_steep_incline_crouches_and_then_damps():
    rig = on_the_slope()
    rig.bridge.shut_down(False, rig.now)
    assert list(modes_until(rig, lambda: rig.bridge.finished)) == ["walk", "lying_down", "damp"]
    assert rig.go2.robot.height < 0.15 and posture.tilt_degrees(rig.bridge.guards.state) < 40


@pytest.mark.parametrize("mode", ["standing_up", "stand", "walk"])
def test_shutdown_ends_lying_and_damped_and_dismisses_the_watchdog(mode):
    rig = Rig()
    rig.request("stand")
    if mode == "walk":
        rig.walking(1.0, seconds=1.5)
    rig.run_until(lambda: rig.mode == mode)
    rig.bridge.shut_down(False, rig.now)
    assert "shutting down" in rig.request("stand")[1]
    assert rig.run_until(lambda: rig.bridge.finished) < shutdown.PATIENCE
    assert rig.go2.robot.height < 0.13 and rig.sent[-1] == DAMPING_PAYLOAD and rig.leases[-1] == 0


def test_an_urgent_shutdown_damps_at_once_and_goes_on_until_the_robot_has_sunk():
    rig = Rig(when_commands_stop="slack").walking()
    rig.bridge.shut_down(True, rig.now)
    assert rig.run_until(lambda: rig.sent[-1] == DAMPING_PAYLOAD) < 0.01
    rig.run_until(lambda: rig.bridge.finished)
    assert rig.go2.robot.height < 0.15


@pytest.mark.parametrize("delay", [0.0, 0.1, 0.2, 0.4])
def test_an_urgent_shutdown_while_lying_down_goes_on_until_the_robot_has_landed(delay):
    rig = Rig().walking()
    rig.bridge.shut_down(False, rig.now)
    rig.run_until(lambda: rig.mode == "lying_down")
    rig.run(delay)
    rig.bridge.shut_down(True, rig.now)
    rig.run_until(lambda: rig.bridge.finished)
    assert rig.go2.robot.height < 0.15 and abs(rig.go2.robot.velocity_w[2]) < 0.02


def test_the_shipped_policy_climbs_stairs_through_the_torque_limit():
    rig = Rig(world="stairs").walking()
    rig.run_until(lambda: rig.go2.robot.position_w[0] > 3.0)
    assert rig.mode == "walk" and rig.go2.robot.position_w[2] > 0.6
