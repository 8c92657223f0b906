"""`rlco doctor`"""

import json as json_format
import os
from dataclasses import asdict, replace
from pathlib import Path

import psutil
import tyro

from rlco_bringup import network
from rlco_bringup.destination import Destination, DestinationFlags
from rlco_bringup.doctor import machine, robot
from rlco_bringup.doctor.finding import Finding
from rlco_bringup.resources import DEFAULT_POLICY
from rlco_policy.policy_format import Provider


def doctor(
    destination: DestinationFlags, policy: Path | None = None, provider: Provider = "cpu", json: bool = False
) -> int:
    """Check this computer and the robot, sending no motor command. Without --sim, that is the real robot.

    Args:
        policy: The policy file to time; by default the one that ships with RLCO.
        provider: Where onnxruntime runs it.
        json: Print the findings as JSON.
    """
    destination = destination if destination.sim else replace(destination, robot=True)
    findings = _machine_findings(destination)
    if any(finding.verdict == "fail" for finding in findings):
        findings += robot.skipped("cure the above first")
    else:
        from rlco_bringup.doctor.listening import listen  # needs the ROS that was just checked

        destination.join()
        findings += robot.findings(listen(), destination.sim)
    findings.append(machine.inference(policy or DEFAULT_POLICY, provider))
    failures = [finding for finding in findings if finding.verdict == "fail"]
    if json:
        print(json_format.dumps({"ready": not failures, "checks": [asdict(finding) for finding in findings]}, indent=2))
    else:
        print(*findings, f"\nNot ready. First, {failures[0].cure}" if failures else "\nReady.", sep="\n")
    return int(bool(failures))


def _machine_findings(destination: Destination) -> list[Finding]:
    shell = os.environ
    missing = machine.missing_packages()
    findings = [machine.ros(shell.get("ROS_DISTRO"), missing, destination.sim)]
    if destination.sim:
        variables = destination.variables()
        findings.append(Finding("RMW", "ok", variables["RMW_IMPLEMENTATION"] or "ROS's default"))
        findings += [Finding("interface", "ok", "loopback"), Finding("subnet", "ok", "127.0.0.1")]
        return [*findings, machine.domain(shell, str(variables["ROS_DOMAIN_ID"]), sim=True)]
    prefixes = f"{shell.get('CMAKE_PREFIX_PATH', '')}:{shell.get('AMENT_PREFIX_PATH', '')}"
    rmws = [] if "rclpy" in missing else network.installed_rmws()
    running = {name for name, facts in psutil.net_if_stats().items() if facts.isup}
    findings += [
        machine.middleware(rmws, machine.cyclone_version(prefixes)),
        *machine.cable(destination.interface, running),
    ]
    return [*findings, machine.domain(shell, str(network.ROBOT_DOMAIN), sim=False)]


def main(argv: list[str]) -> int:
    return tyro.cli(doctor, args=argv, prog="rlco doctor", config=(tyro.conf.FlagCreatePairsOff,))
