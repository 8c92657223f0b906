"""The teleop node: chooses among the operator's inputs and `/cmd_vel`, and turns buttons into requests."""

import sys
import time
from dataclasses import dataclass
from typing import Annotated, Literal, get_args

from geometry_msgs.msg import Twist
from pydantic import Field
from rclpy.node import Node
from rclpy.qos import qos_profile_sensor_data
from sensor_msgs.msg import Joy
from std_srvs.srv import Trigger

from rlco_msgs.msg import Command, Marker, OperatorInput, Proprioception
from rlco_policy import messages, pads
from rlco_policy.arbiter import Arbiter, Choice
from rlco_policy.command import DEFAULT_MAX_SPEED
from rlco_policy.nodes.parameters import read_parameters
from rlco_policy.nodes.qos import NEWEST, RELIABLE
from rlco_policy.nodes.runner import run, steady_timer
from rlco_policy.nodes.settings import MaxSpeed
from rlco_policy.remote import Key, Radio, Remote

_HEARTBEAT = 0.1
_FLOAT32_MAX = 3e38
_KEY_BITS = [key.value for key in Key]
_OWN_ACTIONS = ("marker", "hand_back")


@dataclass(frozen=True)
class TeleopParameters:
    teleop: Annotated[
        Literal["remote", "gamepad", "none"], Field(description="With none, the remote and /joy are ignored")
    ] = "remote"
    gamepad_map: Annotated[str, Field(description="xbox, playstation, or the path of a YAML file")] = "xbox"
    max_speed: MaxSpeed = DEFAULT_MAX_SPEED


class TeleopNode(Node):
    def __init__(self) -> None:
        super().__init__("teleop")
        settings = read_parameters(self, TeleopParameters)
        self._arbiter, self._radio = Arbiter(), Radio()
        self._remote = pads.Pad(pads.remote_map(), settings.max_speed)
        self._gamepad = pads.Pad(pads.gamepad_map(settings.gamepad_map), settings.max_speed)
        self._sent: Choice | None = None
        self._marker_count = 0

        self._commands = self.create_publisher(Command, "/rlco/command", RELIABLE)
        self._markers = self.create_publisher(Marker, "/rlco/marker", RELIABLE)
        self._requests = {
            action: self.create_client(Trigger, f"/rlco/{action}")
            for action in get_args(pads.Action)
            if action not in _OWN_ACTIONS
        }
        self.create_subscription(Twist, "/cmd_vel", self._on_cmd_vel, NEWEST)
        self.create_subscription(OperatorInput, "/rlco/operator_input", self._on_operator, RELIABLE)
        if settings.teleop != "none":
            self.create_subscription(Joy, "/joy", self._on_joy, qos_profile_sensor_data)
            self.create_subscription(Proprioception, "/rlco/proprioception", self._on_frame, NEWEST, raw=True)
        steady_timer(self, _HEARTBEAT, lambda: self._publish(always=True))

    def _on_cmd_vel(self, twist: Twist) -> None:
        self._arbiter.hear_software((twist.linear.x, twist.linear.y, twist.angular.z), time.monotonic())
        self._publish()

    def _on_operator(self, heard: OperatorInput) -> None:
        twist = heard.vx, heard.vy, heard.wz
        engaged, actions = any(twist) or heard.action == "stop", [] if heard.action in ("", "stop") else [heard.action]
        self._obey(heard.source or "operator", pads.Reading(twist, engaged, actions))

    def _on_joy(self, joy: Joy) -> None:
        self._obey("gamepad", self._gamepad.read(joy.axes, joy.buttons))

    def _on_frame(self, payload: bytes) -> None:
        readings = messages.decode(messages.PROPRIOCEPTION, payload)
        remote = Remote.decode(data := readings["wireless_remote"].tobytes())
        # Read even while the radio is down, so that a key left in frozen bytes never counts as a new press.
        reading = self._remote.read(remote.velocity, [remote.keys & bit for bit in _KEY_BITS])
        if self._radio.listen(data, readings["bit_flag"], time.monotonic()):
            self._obey("remote", reading)
        else:
            self._arbiter.lose_operator("remote")
            self._publish()

    def _obey(self, source: str, reading: pads.Reading) -> None:
        self._arbiter.hear_operator(source, reading.twist, reading.engaged, time.monotonic())
        for action in reading.actions:
            self._act(action, source)
        self._publish()

    def _act(self, action: str, source: str) -> None:
        if action == "hand_back":
            self._arbiter.hand_back()
        elif action == "marker":
            self._marker_count += 1
            stamp = self.get_clock().now().to_msg()
            self._markers.publish(Marker(stamp=stamp, source=source, text=f"marker {self._marker_count}"))
        elif (client := self._requests.get(action)) and client.service_is_ready():
            client.call_async(Trigger.Request()).add_done_callback(
                lambda done: self._log_refusal(action, done.result())
            )
        else:
            self.get_logger().warning(f"nothing answers {action!r}")

    def _log_refusal(self, action: str, response: Trigger.Response) -> None:
        if not response.success:
            self.get_logger().warning(f"{action}: {response.message}")

    def _publish(self, always: bool = False) -> None:
        choice = self._arbiter.choose(time.monotonic())
        if always or self._sent is None or (choice.source, choice.twist) != (self._sent.source, self._sent.twist):
            self._sent = choice
            vx, vy, wz = (min(max(value, -_FLOAT32_MAX), _FLOAT32_MAX) for value in choice.twist)
            stamp = self.get_clock().now().to_msg()
            self._commands.publish(Command(stamp=stamp, source=choice.source, age=choice.age, vx=vx, vy=vy, wz=wz))


if __name__ == "__main__":
    sys.exit(run(TeleopNode))
