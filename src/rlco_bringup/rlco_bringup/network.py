"""Which DDS network a process joins: the simulation's, on loopback, or the robot's, on its cable.

A real Go2 listens on domain 0, which is also ROS's default, so nothing here inherits the shell's choice of network.
"""

import os
import socket
from collections.abc import Mapping
from ipaddress import IPv4Address, IPv4Network
from xml.sax.saxutils import quoteattr

import psutil

from rlco_bringup.resources import LOOPBACK_PROFILE
from rlco_policy.errors import RlcoError

Variables = dict[str, str | None]
"""Environment variables to set; None for one that must be unset."""

ROBOT_SUBNET = IPv4Network("192.168.123.0/24")
ROBOT_DOMAIN, SIMULATION_DOMAIN, MAX_DOMAIN = 0, 42, 232
CYCLONE, FAST_DDS = "rmw_cyclonedds_cpp", "rmw_fastrtps_cpp"

_CYCLONE_LOOPBACK = (
    "<CycloneDDS><Domain><General><Interfaces><NetworkInterface address='127.0.0.1'/></Interfaces>"
    "<AllowMulticast>false</AllowMulticast></General><Discovery><ParticipantIndex>auto</ParticipantIndex>"
    "<MaxAutoParticipantIndex>32</MaxAutoParticipantIndex><Peers><Peer address='127.0.0.1'/></Peers></Discovery>"
    "</Domain></CycloneDDS>"
)
# Each of these can redirect discovery, whatever the DDS configuration says.
_CLEARED: Variables = dict.fromkeys(
    (
        "ROS_LOCALHOST_ONLY",
        "ROS_STATIC_PEERS",
        "ROS_DISCOVERY_SERVER",
        "ROS_SUPER_CLIENT",
        "FASTDDS_BUILTIN_TRANSPORTS",
        "FASTDDS_ENVIRONMENT_FILE",
        "FASTDDS_DEFAULT_PROFILES_FILE",
    )
)


def simulation_variables(shell: Mapping[str, str]) -> Variables:
    """Loopback only, on the shell's domain unless that is the robot's."""
    domain = shell.get("ROS_DOMAIN_ID", "").strip() or "0"
    if not domain.isdecimal() or int(domain) > MAX_DOMAIN:
        raise RlcoError(f"ROS_DOMAIN_ID is {domain!r}; unset it or choose a number from 1 to {MAX_DOMAIN}")
    rmw = shell.get("RMW_IMPLEMENTATION")
    return _CLEARED | {
        "ROS_DOMAIN_ID": str(int(domain) or SIMULATION_DOMAIN),
        "RMW_IMPLEMENTATION": rmw if rmw in (CYCLONE, FAST_DDS) else None,  # the two that we know how to confine
        "ROS_AUTOMATIC_DISCOVERY_RANGE": "SYSTEM_DEFAULT",  # obey the two configurations below
        "CYCLONEDDS_URI": _CYCLONE_LOOPBACK,
        "FASTRTPS_DEFAULT_PROFILES_FILE": str(LOOPBACK_PROFILE),
        "SKIP_DEFAULT_XML_FILE": "1",  # Fast DDS would also read a profile from the working directory
    }


def claim_simulation(chosen: Variables) -> socket.socket:
    """Two simulations on one domain would drive each other's robots. The claim lasts while the socket is open."""
    domain = chosen["ROS_DOMAIN_ID"]
    claim = socket.socket(socket.AF_UNIX)
    try:
        claim.bind(f"\0rlco-simulation-{domain}")
    except OSError as error:
        claim.close()
        raise RlcoError(
            f"a simulation already runs on domain {domain}; stop it or set another ROS_DOMAIN_ID"
        ) from error
    return claim


def robot_variables(shell: Mapping[str, str], interface: str | None) -> Variables:
    """Cyclone DDS on domain 0. With no interface named, the user's own Cyclone configuration wins over detection."""
    configuration = shell.get("CYCLONEDDS_URI")
    if interface or not configuration or configuration == _CYCLONE_LOOPBACK:
        name = quoteattr(robot_interface(interface))
        configuration = (
            f"<CycloneDDS><Domain><General><Interfaces><NetworkInterface name={name}/></Interfaces></General>"
            "</Domain></CycloneDDS>"
        )
    return _CLEARED | {
        "ROS_DOMAIN_ID": str(ROBOT_DOMAIN),
        "RMW_IMPLEMENTATION": CYCLONE,
        "ROS_AUTOMATIC_DISCOVERY_RANGE": None,
        "CYCLONEDDS_URI": configuration,
        "FASTRTPS_DEFAULT_PROFILES_FILE": None,
    }


def interfaces() -> dict[str, list[IPv4Address]]:
    return {
        name: [IPv4Address(entry.address) for entry in entries if entry.family == socket.AF_INET]
        for name, entries in psutil.net_if_addrs().items()
    }


def robot_interface(name: str | None) -> str:
    """`name` if there is such an interface; with no name, the only one on the robot's subnet."""
    known = interfaces()
    if name:
        if name not in known:
            raise RlcoError(f"there is no network interface {name!r}; choose from {', '.join(known)}")
        return name
    wired = [name for name, addresses in known.items() if any(address in ROBOT_SUBNET for address in addresses)]
    if not wired:
        raise RlcoError(
            f"no network interface is on the robot's subnet, {ROBOT_SUBNET}; plug in the cable and give that port the "
            "address 192.168.123.99/24, or ask for the simulation (--sim, sim:=true)"
        )
    if len(wired) > 1:
        raise RlcoError(f"{' and '.join(wired)} are both on the robot's subnet; name the interface to use")
    return wired[0]


def installed_rmws() -> list[str]:
    if not os.environ.get("AMENT_PREFIX_PATH"):
        return []
    from ament_index_python import get_resources  # `rlco env --sim` and `rlco doctor` also run without ROS

    return sorted(get_resources("rmw_typesupport").keys() - {"rmw_implementation"})


def require_cyclone() -> None:
    if CYCLONE not in installed_rmws():
        raise RlcoError(
            f"a real Go2 needs {CYCLONE}, which this ROS 2 lacks; source ROS 2 Humble or Jazzy with "
            "ros-$ROS_DISTRO-rmw-cyclonedds-cpp installed (docs/real-robot.md)"
        )


def variables(sim: bool, interface: str | None = None) -> Variables:
    if sim and interface:
        raise RlcoError("a simulation stays on loopback, so it takes no interface")
    if sim:
        return simulation_variables(os.environ)
    chosen = robot_variables(os.environ, interface)
    require_cyclone()
    return chosen


def apply(chosen: Variables) -> None:
    """For this process and its children. Call it before `rclpy.init`."""
    for name, value in chosen.items():
        if value is None:
            os.environ.pop(name, None)
        else:
            os.environ[name] = value
