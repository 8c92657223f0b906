"""`rlco commission`"""

import json as json_format

import tyro

from rlco_bringup import network
from rlco_bringup.destination import DestinationFlags
from rlco_policy.errors import RlcoError
from rlco_policy.text import printable


def commission(destination: DestinationFlags, json: bool = False) -> int:
    """Confirm each joint's order and sign on a hung-up robot, at low gain, and measure what Unitree does not document.

    Run it with the stack stopped. --sim rehearses on a simulated Go2 of its own. Ctrl-C or L2+B lets the legs go limp.

    Args:
        json: Print the findings as JSON.
    """
    destination.join()
    if destination.sim:
        network.claim_simulation(destination.variables()).close()
    from rlco_bringup.commission.over_ros import run_check  # `--help` needs no ROS

    findings = run_check(rehearse=destination.sim)
    failures = [finding for finding in findings if not finding.ok]
    if json:
        print(json_format.dumps({"passed": not failures, "findings": [f._asdict() for f in findings]}, indent=2))
    else:
        for name, result, ok in findings:
            print(f"{'ok' if ok else 'FAIL':<6}{name:<21}{printable(result)}")
    if failures:
        raise RlcoError(f"{failures[-1].name}: {printable(failures[-1].result)}")
    return 0


def main(argv: list[str]) -> int:
    return tyro.cli(commission, args=argv, prog="rlco commission", config=(tyro.conf.FlagCreatePairsOff,))
