import json
from ipaddress import IPv4Address

import pytest

from rlco_bringup import network
from rlco_bringup.commands import doctor
from rlco_bringup.doctor import machine, robot
from rlco_bringup.simulation.conditions import Conditions
from rlco_bringup.simulation.go2 import SimulatedGo2
from rlco_policy.unitree_api import CHECK_MODE, Reply


def mode(data, code=0):
    return Reply(1, CHECK_MODE, code, data)


BUILT_IN, RELEASED = mode('{"form": "0", "name": "mcf"}'), mode('{"form": "0", "name": ""}')


def states(period=0.002, **conditions):
    go2 = SimulatedGo2(Conditions(**conditions))
    return [(go2.step()[0], step * period) for step in range(100)]


def problems(findings):
    assert all(finding.cure for finding in findings if finding.verdict in ("warn", "fail"))
    return {finding.check: finding.verdict for finding in findings if finding.verdict in ("warn", "fail")}


@pytest.mark.parametrize(
    ("conditions", "expected"),
    [
        ({}, {}),
        ({"period": 0.01}, {"state rate": "fail"}),
        ({"state": "frozen"}, {"state rate": "fail"}),
        ({"state": "non_finite"}, {"state rate": "fail"}),
        ({"battery": 18}, {"battery": "warn"}),
        ({"battery": 9}, {"battery": "fail"}),
        ({"motor_temperature": 72}, {"temperatures": "warn"}),
        ({"motor_temperature": 85}, {"temperatures": "fail"}),
        ({"motor_temperature": 140}, {"temperatures": "fail"}),
        ({"motor_fault": True}, {"temperatures": "fail"}),
    ],
)
def test_each_ailment_of_the_robot_is_found_alone_and_has_a_cure(conditions, expected):
    assert problems(robot.findings(robot.Heard(states(**conditions), 50, BUILT_IN), sim=False)) == expected


@pytest.mark.parametrize(
    ("reply", "commands", "ours", "fails"),
    [
        (RELEASED, 0, False, False),
        (RELEASED, 50, True, False),
        (RELEASED, 50, False, True),
        (None, 0, False, True),
        (mode(RELEASED.data, code=7006), 0, False, True),
        (mode("{"), 0, False, True),
    ],
)
def test_rivals_are_known_by_the_switcher_and_by_traffic(reply, commands, ours, fails):
    found = problems(robot.findings(robot.Heard(states(), commands, reply, ours), sim=False))
    assert found == ({"rivals": "fail"} if fails else {})


def test_a_silent_robot_is_one_failure():
    assert problems(robot.findings(robot.Heard(), sim=False)) == {"state rate": "fail"}


@pytest.mark.parametrize(
    ("distro", "missing", "sim", "verdict"),
    [
        ("humble", [], False, "ok"),
        ("jazzy", ["unitree_go"], False, "fail"),
        ("foxy", [], False, "fail"),
        ("rolling", [], False, "warn"),
        (None, [], False, "fail"),
        (None, [], True, "ok"),
    ],
)
def test_the_ros_distro_is_judged(distro, missing, sim, verdict):
    assert machine.ros(distro, missing, sim).verdict == verdict


@pytest.mark.parametrize(("version", "verdict"), [("0.10.5", "ok"), ("11.0.1", "warn")])
def test_the_cyclone_version_is_named(tmp_path, version, verdict):
    (tmp_path / "share/cyclonedds").mkdir(parents=True)
    (tmp_path / "share/cyclonedds/package.xml").write_text(f"<package><version>{version}</version></package>")
    finding = machine.middleware([network.CYCLONE], machine.cyclone_version(f":/nowhere:{tmp_path}"))
    assert finding.verdict == verdict
    assert version in finding.found


@pytest.mark.parametrize(
    ("address", "named", "running", "expected"),
    [
        ("192.168.123.99", None, {"eth0"}, {}),
        ("192.168.123.99", None, set(), {"interface": "fail"}),
        ("192.168.123.99", "eth1", {"eth0"}, {"interface": "fail"}),
        ("192.168.123.161", None, {"eth0"}, {"subnet": "fail"}),
        ("192.168.1.99", "eth0", {"eth0"}, {"subnet": "fail"}),
        ("192.168.1.99", None, {"eth0"}, {"interface": "fail"}),
    ],
)
def test_the_cable_is_checked(monkeypatch, address, named, running, expected):
    monkeypatch.setattr(network, "interfaces", lambda: {"eth0": [IPv4Address(address)]})
    assert problems(machine.cable(named, running)) == expected


def test_a_machine_that_cannot_reach_a_robot_fails_and_ends_with_a_cure(capsys):
    flags = ["--interface", "no-such-port"]
    assert doctor.main(flags) == 1
    assert capsys.readouterr().out.splitlines()[-1].startswith("Not ready. First, ")
    assert doctor.main([*flags, "--json"]) == 1
    verdicts = {check["check"]: check["verdict"] for check in json.loads(capsys.readouterr().out)["checks"]}
    assert (verdicts["interface"], verdicts["state rate"], verdicts["inference"]) == ("fail", "skip", "ok")
