import json
import subprocess
from ipaddress import IPv4Address
from xml.etree import ElementTree

import pytest

from rlco_bringup import network
from rlco_bringup.commands import env
from rlco_policy.errors import RlcoError

SHELL_SET_UP_FOR_THE_ROBOT = {
    "ROS_DOMAIN_ID": "0",
    "RMW_IMPLEMENTATION": network.CYCLONE,
    "CYCLONEDDS_URI": "file:///home/user/robot.xml",
    "FASTRTPS_DEFAULT_PROFILES_FILE": "/home/user/fast.xml",
    "ROS_DISCOVERY_SERVER": "somewhere",
    "ROS_STATIC_PEERS": "somewhere",
}


@pytest.fixture
def ports(monkeypatch):
    table = {
        "lo": [IPv4Address("127.0.0.1")],
        "wlan0": [IPv4Address("10.0.0.5")],
        "eth0": [IPv4Address("192.168.123.99")],
    }
    monkeypatch.setattr(network, "interfaces", lambda: table)
    return table


def cyclone_interface(variables):
    return ElementTree.fromstring(variables["CYCLONEDDS_URI"]).find(".//NetworkInterface").attrib


@pytest.mark.parametrize(("given", "used"), [(None, "42"), ("", "42"), ("0", "42"), ("00", "42"), (" 7 ", "7")])
def test_a_simulation_is_never_on_the_robots_domain(given, used):
    shell = {} if given is None else {"ROS_DOMAIN_ID": given}
    assert network.simulation_variables(shell)["ROS_DOMAIN_ID"] == used


@pytest.mark.parametrize("domain", ["-0", "robot", "233", "1.5"])
def test_an_impossible_domain_is_refused(domain):
    with pytest.raises(RlcoError, match="ROS_DOMAIN_ID"):
        network.simulation_variables({"ROS_DOMAIN_ID": domain})


def test_a_simulation_overrides_a_shell_that_is_set_up_for_the_robot():
    variables = network.simulation_variables(SHELL_SET_UP_FOR_THE_ROBOT)
    assert cyclone_interface(variables) == {"address": "127.0.0.1"}
    profile = ElementTree.parse(variables["FASTRTPS_DEFAULT_PROFILES_FILE"])
    assert {address.text for address in profile.iterfind(".//{*}interfaceWhiteList/*")} == {"127.0.0.1"}
    assert profile.findtext(".//{*}useBuiltinTransports") == "false"
    assert variables["ROS_DISCOVERY_SERVER"] is None
    assert variables["ROS_STATIC_PEERS"] is None


def test_a_simulation_drops_a_middleware_that_it_cannot_confine():
    assert network.simulation_variables({"RMW_IMPLEMENTATION": "rmw_zenoh_cpp"})["RMW_IMPLEMENTATION"] is None


def test_the_robot_is_on_domain_0_and_the_port_on_its_subnet_even_after_a_simulation(ports):
    shell = {name: value for name, value in network.simulation_variables({}).items() if value}
    variables = network.robot_variables(shell, None)
    assert (variables["ROS_DOMAIN_ID"], variables["RMW_IMPLEMENTATION"]) == ("0", network.CYCLONE)
    assert cyclone_interface(variables) == {"name": "eth0"}


def test_the_users_cyclone_configuration_stands_unless_an_interface_is_named(ports):
    assert network.robot_variables(SHELL_SET_UP_FOR_THE_ROBOT, None)["CYCLONEDDS_URI"] == "file:///home/user/robot.xml"
    assert cyclone_interface(network.robot_variables(SHELL_SET_UP_FOR_THE_ROBOT, "wlan0")) == {"name": "wlan0"}


def test_a_missing_or_ambiguous_interface_is_refused(ports):
    with pytest.raises(RlcoError, match="choose from lo, wlan0, eth0"):
        network.robot_interface("eth1")
    ports["eth1"] = [IPv4Address("192.168.123.98")]
    with pytest.raises(RlcoError, match="eth0 and eth1"):
        network.robot_interface(None)
    del ports["eth0"], ports["eth1"]
    with pytest.raises(RlcoError, match="plug in the cable"):
        network.robot_interface(None)


def test_a_simulation_takes_no_interface():
    with pytest.raises(RlcoError, match="loopback"):
        network.variables(sim=True, interface="lo")


@pytest.mark.parametrize("flags", [[], ["--sim", "--robot"]])
def test_env_must_be_told_which_stack(flags):
    with pytest.raises(RlcoError, match="--sim or --robot"):
        env.main(flags)


def test_a_shell_that_evaluates_env_has_exactly_those_variables(capsys):
    env.main(["--sim", "--json"])
    wanted = json.loads(capsys.readouterr().out)
    env.main(["--sim"])
    script = capsys.readouterr().out + "/usr/bin/env"
    printed = subprocess.check_output(["/bin/sh", "-c", script], env=SHELL_SET_UP_FOR_THE_ROBOT, text=True)
    found = dict(line.split("=", 1) for line in printed.splitlines())
    assert {name: found.get(name) for name in wanted} == wanted
