"""Listens to the robot. All that it sends is CheckMode, which changes nothing."""

import time

from rclpy import Future

from rlco_bringup.doctor.robot import Heard
from rlco_msgs.msg import Status
from rlco_policy import unitree_api as api
from rlco_policy.nodes import robot_link
from rlco_policy.nodes.qos import LATCHED
from rlco_policy.nodes.runner import tool_node

_PATIENCE = 4.0
_SAMPLE = 1.0
_ASKING_PERIOD = 0.25


def listen() -> Heard:
    heard, asked = Heard(), set[int]()

    def on_command(payload: bytes, now: float) -> None:
        heard.commands += 1

    def on_reply(reply: api.Reply) -> None:
        if reply.id in asked and reply.api_id == api.CHECK_MODE:
            heard.mode = reply

    def on_status(status: Status) -> None:
        heard.rlco_in_control = status.in_control

    with tool_node("rlco_doctor") as (node, executor):
        robot_link.listen(node, lambda payload, now: heard.states.append((payload, now)), on_command)
        node.create_subscription(Status, "/rlco/status", on_status, LATCHED)
        client = robot_link.ApiClient(node, on_reply)
        deadline = time.monotonic() + _PATIENCE
        while not (heard.states and heard.mode) and time.monotonic() < deadline:
            asked.add(call_id := time.monotonic_ns())
            client.send(api.Call(api.SWITCHER, call_id, api.CHECK_MODE, "{}"))
            executor.spin_until_future_complete(Future(), timeout_sec=_ASKING_PERIOD)
        heard.states.clear()  # Discovery makes the first ones uneven.
        executor.spin_until_future_complete(Future(), timeout_sec=_SAMPLE)
    return heard
