"""Runs the first-day check over the robot's topics, for `rlco commission`."""

import signal
import subprocess
import sys
import time
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager

import rclpy
from rcl_interfaces.srv import SetParametersAtomically
from rclpy.node import Node
from rclpy.parameter import Parameter
from rclpy.topic_endpoint_info import TopicEndpointInfo

from rlco_bringup.commission.procedure import commission, to_the_end
from rlco_bringup.commission.prompts import Task, Terminal
from rlco_bringup.commission.rehearsal import CONDITIONS
from rlco_bringup.commission.session import Finding, Session
from rlco_policy.bridge import link
from rlco_policy.nodes import robot_link
from rlco_policy.nodes.runner import steady_timer, tool_node
from rlco_policy.shutdown import STOP_SIGNALS


class _Rehearsal(Terminal):
    """Does to the simulated Go2 what the operator would do to a real one."""

    def __init__(self, node: Node) -> None:
        self._client = node.create_client(SetParametersAtomically, "/go2_sim/set_parameters_atomically")

    def assign(self, task: Task) -> None:
        changes = [Parameter(name, value=value).to_parameter_msg() for name, value in CONDITIONS[task].items()]
        self._client.call_async(SetParametersAtomically.Request(parameters=changes))
        self.ask(f"{task.value} The simulation does this for you. Go on?")


def run_check(rehearse: bool) -> list[Finding]:
    with ExitStack() as cleanup:
        if rehearse:
            cleanup.enter_context(_simulated_go2())
        node, executor = cleanup.enter_context(tool_node("commission"))
        client = robot_link.ApiClient(node, lambda reply: session.handover.on_reply(reply))
        session: Session = Session(
            _Rehearsal(node) if rehearse else Terminal(), robot_link.command_sender(node), client.send
        )
        robot_link.listen(node, session.on_state, session.guards.link.hear)
        for number in STOP_SIGNALS:
            signal.signal(number, lambda *_: session.interrupt())
        steps, done = to_the_end(session, commission(session, lambda: _endpoints(node))), rclpy.Future()

        def step() -> None:
            session.now = time.monotonic()
            if next(steps, done) is done:
                done.set_result(None)

        steady_timer(node, link.PERIOD, step)
        while not done.done():
            executor.spin_until_future_complete(done, timeout_sec=0.1)
        return session.findings


@contextmanager
def _simulated_go2() -> Iterator[None]:
    with subprocess.Popen([sys.executable, "-m", "rlco_bringup.nodes.go2_sim"], stdin=subprocess.DEVNULL) as process:
        try:
            yield
        finally:
            process.terminate()


def _endpoints(node: Node) -> dict[str, str]:
    def describe(endpoints: list[TopicEndpointInfo]) -> str:
        theirs = [endpoint.qos_profile for endpoint in endpoints if endpoint.node_name != node.get_name()]
        return ", ".join(sorted(f"{qos.reliability.short_key} {qos.durability.short_key}" for qos in theirs)) or "none"

    return {
        "/lowstate writers": describe(node.get_publishers_info_by_topic("/lowstate")),
        "/lowcmd readers": describe(node.get_subscriptions_info_by_topic("/lowcmd")),
        "/lowcmd writers": describe(node.get_publishers_info_by_topic("/lowcmd")),
    }
