"""The one list of processes that `rlco walk` and the launch file both start."""

import json
import sys
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from ament_index_python import PackageNotFoundError, get_package_prefix

from rlco_bringup.resources import DEFAULT_POLICY, RVIZ_CONFIG
from rlco_bringup.stack.options import Options
from rlco_policy.errors import RlcoError
from rlco_sim.urdf import build_urdf

Parameters = dict[str, Any]


@dataclass(frozen=True)
class Process:
    name: str
    program: list[str]
    parameters: Parameters
    essential: bool
    """When an essential process exits, the rest are stopped. One that is killed leaves them up, to damp the robot."""

    @property
    def command(self) -> list[str]:
        # ROS reads each value as YAML. JSON is YAML that keeps any path or text as it is.
        given = {name: value for name, value in self.parameters.items() if value is not None}
        rules = [f"{name}:={json.dumps(value, ensure_ascii=False, default=str)}" for name, value in given.items()]
        return [*self.program, "--ros-args", *(word for rule in rules for word in ("-p", rule))]


def processes(options: Options) -> list[Process]:
    sim, cap = options.sim, options.max_speed
    policy: Parameters = {"policy": options.policy or DEFAULT_POLICY, "provider": options.provider}
    world = (options.world or "flat") if sim else ""
    recording = options.record is not None
    started = [
        _own("rlco_policy", "bridge", simulated=sim, listen_only=options.listen_only, recording=recording),
        _own("rlco_policy", "control", **policy, max_speed=cap),
        _own("rlco_policy", "loader", **policy, watch=options.watch, simulated=sim),
        _own("rlco_policy", "teleop", teleop=options.teleop, gamepad_map=options.gamepad_map, max_speed=cap),
    ]
    if not options.listen_only:
        started.append(_own("rlco_policy", "watchdog"))
    if sim:
        started.append(_own("rlco_bringup", "go2_sim", world=world))
    if recording:
        started.append(_own("rlco_bringup", "recorder", essential=False, directory=options.record))
    if not options.headless:
        started.append(_own("rlco_bringup", "console", essential=False, world=world, port=options.port, max_speed=cap))
    if options.teleop == "gamepad":
        started.append(_installed("joy", "joy_node"))
    if options.rviz:
        started.append(_installed("robot_state_publisher", "robot_state_publisher", robot_description=build_urdf()))
        started.append(_installed("rviz2", "rviz2", "--display-config", str(RVIZ_CONFIG)))
    return started


def _own(package: str, name: str, essential: bool = True, **parameters: Any) -> Process:
    return Process(name, [sys.executable, "-m", f"{package}.nodes.{name}"], parameters, essential)


def _installed(package: str, name: str, *arguments: str, **parameters: Any) -> Process:
    try:
        executable = Path(get_package_prefix(package), "lib", package, name)
    except PackageNotFoundError as error:
        debian_name = f"ros-$ROS_DISTRO-{package.replace('_', '-')}"
        raise RlcoError(f"{name} is not installed; source a ROS 2 install that has {debian_name}") from error
    return Process(name, [str(executable), *arguments], parameters, essential=False)
