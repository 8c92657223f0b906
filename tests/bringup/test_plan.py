import json
from pathlib import Path

import pytest
import rclpy
from rclpy.node import Node

from rlco_bringup import network
from rlco_bringup.commands import walk
from rlco_bringup.resources import DEFAULT_POLICY
from rlco_bringup.stack.node_list import Process, processes
from rlco_bringup.stack.options import Options
from rlco_bringup.stack.parameters import with_parameter_file
from rlco_policy.errors import RlcoError

ON_THE_ROBOT = {"bridge", "watchdog", "control", "loader", "teleop", "console"}


def by_name(started):
    return {process.name: process for process in started}


def parameters_from(tmp_path, text):
    (tmp_path / "params.yaml").write_bytes(text.encode())
    return by_name(with_parameter_file(processes(Options(sim=True)), tmp_path / "params.yaml"))


@pytest.mark.parametrize(
    ("options", "names"),
    [
        (Options(), ON_THE_ROBOT),
        (Options(sim=True, headless=True), ON_THE_ROBOT - {"console"} | {"go2_sim"}),
        (Options(listen_only=True, record=Path("trials")), ON_THE_ROBOT - {"watchdog"} | {"recorder"}),
    ],
)
def test_the_options_choose_the_processes(options, names):
    started = by_name(processes(options))
    assert started.keys() == names
    assert {name for name, process in started.items() if not process.essential} == names & {"console", "recorder"}
    bridge = started["bridge"].parameters
    assert (bridge["simulated"], bridge["listen_only"]) == (options.sim, options.listen_only)


def test_a_gamepad_and_rviz_start_the_programs_of_the_ros_install(tmp_path, monkeypatch):
    index = tmp_path / "share/ament_index/resource_index/packages"
    index.mkdir(parents=True)
    monkeypatch.setenv("AMENT_PREFIX_PATH", str(tmp_path))
    with pytest.raises(RlcoError, match=r"ros-\$ROS_DISTRO-joy"):
        processes(Options(teleop="gamepad"))
    for package in ("joy", "robot_state_publisher", "rviz2"):
        (index / package).touch()
    started = by_name(processes(Options(teleop="gamepad", rviz=True)))
    assert started["joy_node"].command[0] == str(tmp_path / "lib/joy/joy_node")
    assert "<robot" in started["robot_state_publisher"].parameters["robot_description"]
    assert Path(started["rviz2"].program[-1]).is_file()


def test_any_text_reaches_a_node_as_it_was_given():
    texts = ["my trials: #1/ü 犬.onnx", "a'b\"c\\d", "<robot>\n</robot>", "2027", "true", "a:=b", "[1, 2]", ""]
    given = {f"text{index}": text for index, text in enumerate(texts)} | {"speed": 1e-5, "flag": True}
    context = rclpy.Context()
    context.init(Process("node", ["node"], given, essential=True).command, initialize_logging=False)
    node = Node("node", context=context, automatically_declare_parameters_from_overrides=True, enable_rosout=False)
    received = {name: node.get_parameter(name).value for name in given}
    node.destroy_node()
    context.shutdown()
    assert received == given


def test_a_parameter_file_is_read_as_people_save_it(tmp_path):
    text = "\ufeff/bridge:\r\n  ros__parameters:\r\n    timeout: 1e-1\r\ngo2_sim:\r\n  ros__parameters: {battery: 30}"
    started = parameters_from(tmp_path, text)
    assert started["bridge"].parameters["timeout"] == 0.1
    assert started["go2_sim"].parameters["battery"] == 30.0


@pytest.mark.parametrize(
    ("text", "complaint"),
    [
        ("brigde: {ros__parameters: {}}", "brigde"),
        ("bridge: {timeout: 0.1}", "ros__parameters"),
        ("bridge: {ros__parameters: {timout: 0.1}}", "timout"),
        ("bridge: {ros__parameters: {timeout: 60}}", "timeout"),
        ("bridge: {ros__parameters: {simulated: false}}", "launch arguments"),
    ],
)
def test_a_wrong_parameter_file_is_refused_by_name(tmp_path, text, complaint):
    with pytest.raises(RlcoError, match=f"params.yaml.*{complaint}"):
        parameters_from(tmp_path, text)


@pytest.mark.parametrize(
    ("flags", "complaint"),
    [
        (["--demo"], "needs --sim"),
        (["--world", "stairs"], "simulation only"),
        (["--sim", "--interface", "lo"], "loopback"),
        (["--sim", "--world", "moon"], "choose from flat"),
        (["--sim", "--policy", "absent.onnx"], "no such file"),
        (["--sim", "--policy", __file__], "ONNX"),
        (["--sim", "--max-speed", "-1"], "max_speed"),
        (["--sim", "--gamepad-map", "absent.yaml"], "absent.yaml"),
        (["--sim", "--record", __file__], "cannot record"),
    ],
)
def test_a_mistake_is_refused_before_anything_starts(flags, complaint):
    with pytest.raises(RlcoError, match=complaint):
        walk.main([*flags, "--plan"])


def test_the_plan_carries_the_simulations_network_and_the_shipped_policy(capsys, monkeypatch):
    monkeypatch.setenv("CYCLONEDDS_URI", "file:///robot.xml")
    assert walk.main(["--sim", "--plan"]) == 0
    plan = json.loads(capsys.readouterr().out)
    assert plan["variables"].items() >= network.variables(sim=True).items()
    control = next(process for process in plan["processes"] if process["name"] == "control")
    assert f'policy:="{DEFAULT_POLICY}"' in control["command"]
