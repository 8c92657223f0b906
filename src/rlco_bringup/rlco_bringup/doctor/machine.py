"""Checks of this computer, which need no robot."""

from collections.abc import Mapping
from importlib.util import find_spec
from ipaddress import IPv4Address
from pathlib import Path
from xml.etree import ElementTree

from rlco_bringup import network
from rlco_bringup.doctor.finding import Finding
from rlco_policy.errors import RlcoError
from rlco_policy.policy_format import MAX_POLICY_MB, Provider
from rlco_policy.user_files import read_bytes
from rlco_policy.vetting import vet

SUPPORTED_DISTROS = ("humble", "jazzy")
_ROS_PACKAGES = ("rclpy", "rlco_msgs", "unitree_go", "unitree_api", "tf2_msgs")
_ROBOT_CYCLONE = "0.10"
_CONTROL_BOARD = IPv4Address("192.168.123.161")
_ADDRESS_CURE = "plug in the cable and give its port an address: sudo ip address add 192.168.123.99/24 dev PORT"
_ROS_CURE = "source ROS 2 Humble or Jazzy and build there, as docs/real-robot.md shows"


def missing_packages() -> list[str]:
    return [package for package in _ROS_PACKAGES if find_spec(package) is None]


def ros(distro: str | None, missing: list[str], sim: bool) -> Finding:
    if distro in ("foxy", "galactic"):
        return Finding("ROS distro", "fail", f"{distro} is too old", _ROS_CURE)
    if missing:
        cure = "run `make setup && source activate.bash` in the checkout, or source your built workspace"
        return Finding("ROS distro", "fail", f"cannot import {', '.join(missing)}", cure)
    if distro is None and not sim:
        return Finding("ROS distro", "fail", "Jazzy's wheels, which are for simulation only", _ROS_CURE)
    if distro not in (None, *SUPPORTED_DISTROS):
        return Finding("ROS distro", "warn", f"{distro} is not supported", _ROS_CURE)
    return Finding("ROS distro", "ok", distro or "Jazzy's wheels")


def cyclone_version(prefixes: str) -> str | None:
    """Of the first Cyclone DDS on `prefixes`, a search path."""
    manifests = (Path(prefix, "share/cyclonedds/package.xml") for prefix in prefixes.split(":") if prefix)
    return next((ElementTree.parse(path).findtext("version") for path in manifests if path.is_file()), None)


def middleware(installed: list[str], version: str | None) -> Finding:
    if network.CYCLONE not in installed:
        found = f"no {network.CYCLONE}; installed: {', '.join(installed) or 'none'}"
        return Finding("RMW", "fail", found, "sudo apt install ros-$ROS_DISTRO-rmw-cyclonedds-cpp")
    found = f"{network.CYCLONE}, Cyclone DDS {version or 'of unknown version'}"
    if version is None or not version.startswith(f"{_ROBOT_CYCLONE}."):
        cure = f"if no data arrives, use Cyclone DDS {_ROBOT_CYCLONE} as the robot does; Humble and Jazzy have it"
        return Finding("RMW", "warn", found, cure)
    return Finding("RMW", "ok", found)


def cable(name: str | None, running: set[str]) -> list[Finding]:
    """The interface and its subnet. `running` holds the interfaces that are up and have a link."""
    try:
        name = network.robot_interface(name)
    except RlcoError as error:
        found, _, cure = str(error).partition("; ")
        return [Finding("interface", "fail", found, cure), Finding("subnet", "skip", "no interface")]
    if name in running:
        interface = Finding("interface", "ok", name)
    else:
        interface = Finding("interface", "fail", f"{name} has no link", "plug in the cable and switch the robot on")
    return [interface, _subnet(name, network.interfaces()[name])]


def _subnet(name: str, addresses: list[IPv4Address]) -> Finding:
    cure = _ADDRESS_CURE.replace("PORT", name)
    found = ", ".join(map(str, addresses)) or "no address"
    if _CONTROL_BOARD in addresses:
        return Finding("subnet", "fail", f"{_CONTROL_BOARD} is the robot's own address", cure)
    if not any(address in network.ROBOT_SUBNET for address in addresses):
        return Finding("subnet", "fail", f"{name} has {found}, outside {network.ROBOT_SUBNET}", cure)
    return Finding("subnet", "ok", found)


def domain(shell: Mapping[str, str], used: str, sim: bool) -> Finding:
    own = shell.get("ROS_DOMAIN_ID", "").strip() or "0"
    if own == used:
        return Finding("domain", "ok", used)
    cure = f'for `ros2` to see the stack, run: eval "$(rlco env --{"sim" if sim else "robot"})"'
    return Finding("domain", "warn", f"the stack uses {used}, but this shell has {own}", cure)


def inference(policy: Path, provider: Provider) -> Finding:
    try:
        facts = vet(read_bytes(policy, MAX_POLICY_MB), str(policy), provider)
    except RlcoError as error:
        return Finding("inference", "fail", str(error), "choose another policy or provider")
    return Finding("inference", "ok", f"{facts['inference_ms']:.2f} ms a step for {policy.name} on {provider}")
