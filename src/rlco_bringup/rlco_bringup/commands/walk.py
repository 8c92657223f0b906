"""`rlco walk`"""

import json
import sys
import time
from contextlib import closing
from dataclasses import replace
from typing import Annotated

import tyro

from rlco_bringup import network
from rlco_bringup.stack.options import Options
from rlco_bringup.stack.screen import Screen
from rlco_policy.errors import RlcoError

_PERIOD = 0.1


def walk(
    options: Annotated[Options, tyro.conf.OmitArgPrefixes, tyro.conf.arg(name="")],
    demo: bool = False,
    plan: bool = False,
) -> int:
    """Run the nodes on the real Go2, or on a simulated one. They send nothing until asked to stand.

    Ctrl-C slows the robot, lies it down and exits; a second Ctrl-C damps it at once.

    Args:
        demo: Stand the simulated robot up and walk it over a course, until you take the controls.
        plan: Start nothing; check the options and print the processes and their environment as JSON.
    """
    # Imported late, so that --help needs no ROS.
    from rclpy import Future

    from rlco_bringup.stack.monitor import Demonstration, Monitor
    from rlco_bringup.stack.plan import make_plan
    from rlco_bringup.stack.supervisor import Supervisor
    from rlco_policy.nodes.runner import tool_node

    if demo and not options.sim:
        raise RlcoError("--demo stands the robot up by itself, so it needs --sim")
    chosen = make_plan(replace(options, world=options.world or "course") if demo else options)
    if plan:
        print(json.dumps(chosen.as_json(), indent=2))
        return 0
    network.apply(chosen.variables)
    screen = Screen(sys.stdout)
    where = f"a simulated Go2 on domain {chosen.variables['ROS_DOMAIN_ID']}" if options.sim else "the real Go2"
    screen.say(f"Starting the nodes for {where}. Ctrl-C lies it down and exits.")
    with closing(Supervisor(chosen.processes, screen.say)) as supervisor, tool_node("rlco_walk") as (node, executor):
        monitor = Monitor(node, options.sim)
        demonstration = Demonstration(node, monitor, screen.say) if demo else None
        while supervisor.poll():
            executor.spin_until_future_complete(Future(), timeout_sec=_PERIOD)
            if demonstration and not supervisor.stopping:
                demonstration.step()
            screen.show(monitor.line(), time.monotonic())
    screen.show("", time.monotonic())
    screen.say(f"Stopped in mode {monitor.status.mode}." if monitor.status else "Stopped.")
    return int(supervisor.failed)


def main(argv: list[str]) -> int:
    return tyro.cli(walk, args=argv, prog="rlco walk", config=(tyro.conf.FlagCreatePairsOff,))
