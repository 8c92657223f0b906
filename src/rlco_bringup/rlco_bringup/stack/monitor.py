"""The view that `rlco walk` has of its running stack, and the demonstration's hands on it."""

import math
import time
from collections.abc import Callable

from geometry_msgs.msg import Twist, Vector3
from nav_msgs.msg import Odometry
from rclpy.client import Client
from rclpy.node import Node
from rclpy.task import Future
from std_srvs.srv import Trigger
from transforms3d.euler import quat2euler

from rlco_bringup.stack.demo import Shuttle
from rlco_msgs.msg import Status
from rlco_policy.modes import Mode
from rlco_policy.nodes.qos import LATCHED, NEWEST, RELIABLE

_SILENCE = 2.0
_REPLY_PATIENCE = 2.0


class Monitor:
    def __init__(self, node: Node, sim: bool) -> None:
        self.status: Status | None = None
        self.odometry = Odometry()
        self._heard_at = -math.inf
        node.create_subscription(Status, "/rlco/status", self._on_status, LATCHED)
        node.create_subscription(Odometry, "/sim/ground_truth" if sim else "/odom", self._on_odometry, NEWEST)

    def _on_status(self, status: Status) -> None:
        self.status, self._heard_at = status, time.monotonic()

    def _on_odometry(self, odometry: Odometry) -> None:
        self.odometry = odometry

    def line(self) -> str:
        if self.status is None:
            return "starting"
        if time.monotonic() - self._heard_at > _SILENCE:
            return "the bridge is silent"
        status, twist = self.status, self.odometry.twist.twist
        parts = [
            f"{status.mode:<11} {twist.linear.x:+.2f} m/s {twist.angular.z:+.2f} rad/s",
            status.refusal or status.reason,
            *status.warnings,
            f"input {status.command_source or 'none'}",
            status.policy_name,
            "" if math.isnan(status.battery) else f"battery {status.battery:.0f} %",
            f"motors {status.motor_temperature:.0f} C",
            status.recorder,
        ]
        return " | ".join(filter(None, parts))


class Demonstration:
    """Stands the robot up once and drives it, until anyone else does."""

    def __init__(self, node: Node, monitor: Monitor, say: Callable[[str], None]) -> None:
        self._monitor, self._say = monitor, say
        self._shuttle = Shuttle()
        self._node = node
        self._velocity = node.create_publisher(Twist, "/cmd_vel", RELIABLE)
        self._requests = {
            Mode.PASSIVE: node.create_client(Trigger, "/rlco/stand"),
            Mode.STAND: node.create_client(Trigger, "/rlco/walk"),
        }
        self._reply: Future | None = None
        self._asked_at = -math.inf
        self._over = False

    def step(self) -> None:
        status = self._monitor.status
        if status is None or math.isnan(status.battery) or self._over:  # No battery means no /lowstate yet.
            return
        if status.command_source not in ("", "none", "cmd_vel") or self._node.count_publishers("/cmd_vel") > 1:
            self._over = True
            self._say("The demonstration is over: you have the controls.")
        elif status.mode == Mode.WALK:
            self._requests.clear()
            self._drive()
        elif client := self._requests.get(Mode(status.mode)):
            self._ask(client)

    def _ask(self, client: Client) -> None:
        """Again and again: until the nodes have started and found each other, a request is refused or unanswered."""
        awaited = self._reply and not self._reply.done() and time.monotonic() - self._asked_at < _REPLY_PATIENCE
        if client.service_is_ready() and not awaited:
            self._reply, self._asked_at = client.call_async(Trigger.Request()), time.monotonic()

    def _drive(self) -> None:
        pose = self._monitor.odometry.pose.pose
        turn = pose.orientation
        yaw = quat2euler((turn.w, turn.x, turn.y, turn.z))[2]
        forward, rate = self._shuttle.command(pose.position.x, pose.position.y, yaw)
        self._velocity.publish(Twist(linear=Vector3(x=forward), angular=Vector3(z=rate)))
