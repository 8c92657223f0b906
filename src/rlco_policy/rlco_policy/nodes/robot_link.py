"""The Go2's own topics, as whoever commands its motors needs them."""

import time
from collections.abc import Callable

from rclpy.node import Node
from rclpy.qos import QoSProfile, qos_profile_sensor_data
from unitree_api.msg import Request, Response
from unitree_go.msg import LowCmd, LowState

from rlco_policy import unitree_api as api
from rlco_policy.nodes.qos import NEWEST, RELIABLE

Listener = Callable[[bytes, float], None]


def listen(node: Node, on_state: Listener, on_command: Listener) -> None:
    """Each listener takes a payload and the time of its arrival."""
    node.create_subscription(LowState, "/lowstate", _timed(on_state), NEWEST, raw=True)
    node.create_subscription(LowCmd, "/lowcmd", _timed(on_command), qos_profile_sensor_data, raw=True)


def _timed(listener: Listener) -> Callable[[bytes], None]:
    return lambda payload: listener(payload, time.monotonic())


def command_sender(node: Node) -> Callable[[bytes], None]:
    """Reliable, which matches any reader, and one deep, so that an old command is never sent again."""
    return node.create_publisher(LowCmd, "/lowcmd", QoSProfile(depth=1)).publish


class ApiClient:
    def __init__(self, node: Node, on_reply: Callable[[api.Reply], None]) -> None:
        self._on_reply = on_reply
        self._publishers = {
            service: node.create_publisher(Request, f"{service}/request", RELIABLE)
            for service in (api.SWITCHER, api.SPORT)
        }
        node.create_subscription(Response, f"{api.SWITCHER}/response", self._on_response, qos_profile_sensor_data)

    def send(self, call: api.Call) -> None:
        request = Request(parameter=call.parameter)
        request.header.identity.id, request.header.identity.api_id = call.id, call.api_id
        self._publishers[call.service].publish(request)

    def _on_response(self, response: Response) -> None:
        identity = response.header.identity
        self._on_reply(api.Reply(identity.id, identity.api_id, response.header.status.code, response.data))
