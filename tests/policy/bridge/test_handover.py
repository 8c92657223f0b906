import json

import pytest
from support.rig import Rig

from rlco_policy import unitree_api as api


def switcher_calls(rig):
    return [call.api_id for call in rig.calls if call.service == api.SWITCHER]


def lying_in_damp(**conditions):
    rig = Rig(**conditions).stand_up()
    rig.request("lie_down")
    rig.run_until(lambda: rig.mode == "damp")
    rig.run(0.5)
    return rig


def test_nothing_is_sent_until_a_stand_request():
    rig = Rig()
    rig.run(1.0)
    assert (rig.mode, rig.sent, rig.calls, set(rig.leases)) == ("passive", [], [], {0.0})


def test_the_robot_is_lain_down_and_released_before_the_first_command():
    rig = Rig().stand_up()
    assert switcher_calls(rig) == [api.CHECK_MODE, api.RELEASE_MODE, api.CHECK_MODE]
    assert (rig.calls[1].service, rig.calls[1].api_id) == (api.SPORT, api.STAND_DOWN)
    tally = rig.go2.tally
    assert (tally.released_standing, tally.fights, tally.bad_crc) == (False, 0, 0)
    assert rig.go2.robot.height > 0.28


@pytest.mark.parametrize(
    ("switcher", "explanation"),
    [
        ("silent", "does not answer CheckMode"),
        ("busy", "is busy"),
        ("bad_json", "not JSON"),
        ("wrong_id", "wrong id"),
        ("failed_check", "code 7006"),
        ("stuck", "still active"),
        ("still_streaming", "still publishes on /lowcmd"),
    ],
)
def test_a_switcher_that_does_not_prove_release_ends_in_an_explained_refusal(switcher, explanation):
    rig = Rig(switcher=switcher)
    rig.request("stand")
    rig.run_until(lambda: rig.machine.refusal)
    assert explanation in rig.machine.refusal
    assert (rig.mode, rig.sent) == ("passive", [])
    rig.inject(switcher="normal")
    assert rig.stand_up().machine.refusal == ""


def test_a_switcher_that_is_busy_for_a_moment_is_asked_again():
    rig = Rig(switcher="busy")
    rig.request("stand")
    rig.run(0.2)
    rig.inject(switcher="normal")
    rig.run_until(lambda: rig.mode == "stand")


def test_a_robot_that_stays_on_its_feet_is_never_released():
    rig = Rig()
    rig.go2.sport = lambda *_: None
    rig.request("stand")
    rig.run_until(lambda: rig.machine.refusal)
    assert "did not lie the robot down" in rig.machine.refusal
    assert api.RELEASE_MODE not in switcher_calls(rig)


@pytest.mark.parametrize(
    "interrupt",
    [
        lambda rig: rig.request("damp"),
        lambda rig: rig.request("lie_down"),
        lambda rig: rig.bridge.shut_down(False, rig.now),
        lambda rig: rig.inject(radio="on", remote_keys=1 << 5 | 1 << 9),
    ],
    ids=["damp", "lie_down", "shutdown", "L2+B"],
)
def test_an_interrupted_hand_over_never_stands_the_robot_up(interrupt):
    rig = Rig()
    rig.request("stand")
    rig.run(0.5)
    interrupt(rig)
    rig.run(0.1)
    rig.inject(remote_keys=0)
    rig.run(3.0)
    assert (rig.mode, rig.sent) == ("passive", [])


@pytest.mark.parametrize("name", ["mcf", "normal"])
def test_handing_back_restores_the_name_that_was_read(name):
    rig = lying_in_damp(mode_name=name)
    assert rig.request("return_control")[0]
    sent = len(rig.sent)
    rig.run(1.0)
    assert json.loads(rig.calls[-1].parameter) == {"name": name}
    assert (rig.go2.report()["mode_name"], rig.mode, rig.leases[-1], len(rig.sent)) == (name, "passive", 0, sent)
    assert rig.stand_up().go2.tally.fights == 0


def test_handing_back_is_refused_unless_we_took_control_and_are_lying():
    rig = Rig()
    assert "no mode to restore" in rig.request("return_control")[1]
    assert "must be lying down" in rig.stand_up().request("return_control")[1]
    rig.request("damp")
    assert "must be lying down" in rig.request("return_control")[1]


def test_a_failed_return_control_is_explained_and_can_be_tried_again():
    rig = lying_in_damp()
    rig.inject(switcher="busy")
    rig.request("return_control")
    rig.run_until(lambda: rig.machine.refusal)
    assert rig.machine.refusal.startswith("return_control refused: the motion switcher is busy")
    rig.inject(switcher="normal")
    rig.request("return_control")
    rig.run_until(lambda: rig.go2.report()["mode_name"] == "mcf")


def test_listen_only_runs_every_mode_and_sends_nothing():
    rig = Rig(listen_only=True).walking()
    assert (rig.mode, rig.sent, rig.calls, set(rig.leases)) == ("walk", [], [], {0.0})
