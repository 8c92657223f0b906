"""The console node: shows the stack in a browser, and passes on what the operator does there."""

import math
import os
import sys
import time
from array import array
from dataclasses import dataclass
from typing import Annotated, Any

import numpy as np
from nav_msgs.msg import Odometry
from pydantic import Field
from rclpy.client import Client
from rclpy.node import Node
from rclpy.subscription import Subscription
from sensor_msgs.msg import JointState
from std_srvs.srv import Trigger
from transforms3d.quaternions import quat2mat

from rlco_bringup.console.feed import Action, Headline, Motion
from rlco_bringup.console.page import Console
from rlco_bringup.simulation.worlds import ground_of
from rlco_msgs.msg import Command, Marker, OperatorInput, PolicyStatus, Status
from rlco_msgs.srv import LoadPolicy
from rlco_policy import go2
from rlco_policy.command import DEFAULT_MAX_SPEED, STILL, Twist
from rlco_policy.kinematics import foot_positions
from rlco_policy.nodes.parameters import read_parameters
from rlco_policy.nodes.qos import LATCHED, NEWEST, RELIABLE
from rlco_policy.nodes.runner import run, steady_timer
from rlco_policy.nodes.settings import MaxSpeed
from rlco_policy.pads import FULL_TURN_RATE
from rlco_policy.policy_format import MAX_POLICY_MB
from rlco_policy.user_files import MEGABYTE

SOURCE = "browser"
_PERIOD = 0.04
_STATUS_SILENCE = 1.5
_BELLY_HEIGHT = 0.07
_SERVICES = {
    **{action: f"/rlco/{action}" for action in ("stand", "walk", "lie_down", "damp", "rollback")},
    **{action: f"/sim/{action}" for action in ("push", "reset")},
}
_NO_BRIDGE = Headline("unknown", "the bridge is not answering")


@dataclass(frozen=True)
class ConsoleParameters:
    world: Annotated[str, Field(description="The simulation's ground; empty on a real robot")] = ""
    port: Annotated[int, Field(description="On 127.0.0.1; if it is taken, the next free one", ge=0, le=65535)] = 8080
    max_speed: MaxSpeed = DEFAULT_MAX_SPEED


class ConsoleNode(Node):
    def __init__(self) -> None:
        super().__init__("console")
        settings = read_parameters(self, ConsoleParameters)
        self._simulated = bool(settings.world)
        self._status, self._status_at = Status(), -math.inf
        self._policy, self._policy_event, self._unanswered = PolicyStatus(), "", ""
        self._motion = Motion(np.zeros(3), np.eye(4)[0], go2.LYING_POSE, np.zeros(12), np.zeros(3), np.zeros(3))
        self._streams: list[Subscription] = []

        self._inputs = self.create_publisher(OperatorInput, "/rlco/operator_input", RELIABLE)
        self._markers = self.create_publisher(Marker, "/rlco/marker", RELIABLE)
        self._loader = self.create_client(LoadPolicy, "/rlco/load_policy")
        # Straight to the services, so that damp works with the teleop node dead.
        self._triggers = {action: self.create_client(Trigger, name) for action, name in _SERVICES.items()}
        self.create_subscription(Status, "/rlco/status", self._on_status, LATCHED)
        self.create_subscription(PolicyStatus, "/rlco/policy_status", self._on_policy, LATCHED)

        ground = ground_of(settings.world or "flat")
        self._console = Console(self, ground, settings.port, simulated=self._simulated, mark=self._mark)
        speed = settings.max_speed
        self._console.drive.set_limits(np.array([speed, speed / 2, FULL_TURN_RATE])[:, None] * (-1, 1))
        steady_timer(self, _PERIOD, self._refresh)
        print(f"Console: {self._console.url}", flush=True)

    def destroy_node(self) -> None:
        self._console.close()
        super().destroy_node()

    def press(self, action: Action) -> None:
        if action in self._triggers:
            self._call(self._triggers[action], Trigger.Request())
        else:
            self._send(STILL, action)

    def swap(self, name: str, data: bytes) -> None:
        # Without data the loader would take the name for a path, and a huge file would swamp the network.
        fit = 0 < len(data) <= MAX_POLICY_MB * MEGABYTE
        self._policy_event = f"checking {name}" if fit else f"{name}: empty, or larger than {MAX_POLICY_MB} MB"
        if fit:
            self._call(self._loader, LoadPolicy.Request(path=name, data=array("B", data)))

    def _mark(self, text: str) -> None:
        self._markers.publish(Marker(stamp=self.get_clock().now().to_msg(), source=SOURCE, text=text))

    def _send(self, velocity: Twist, action: str = "") -> None:
        vx, vy, wz = velocity
        stamp = self.get_clock().now().to_msg()
        self._inputs.publish(OperatorInput(stamp=stamp, source=SOURCE, vx=vx, vy=vy, wz=wz, action=action))

    def _call(self, client: Client, request: Any) -> None:
        self._unanswered = "" if client.service_is_ready() else f"nothing answers {client.srv_name}"
        if not self._unanswered:
            reply = client.call_async(request)
            if client in (self._loader, self._triggers["rollback"]):  # The bridge's refusals come in its status.
                reply.add_done_callback(lambda done: setattr(self, "_policy_event", done.result().message))

    def _refresh(self) -> None:
        watched = self._console.watched
        if watched or self._streams:
            self._send(self._console.drive.velocity)
        if watched != bool(self._streams):
            self._listen(watched)
        if watched:
            self._console.show_headline(self._headline())
            self._console.show_motion(self._motion)

    def _listen(self, watched: bool) -> None:
        """With no tab open, the control process has no reader to send these to."""
        while self._streams:
            self.destroy_subscription(self._streams.pop())
        if watched:
            self._streams = [
                self.create_subscription(JointState, "/joint_states", self._on_joints, NEWEST),
                self.create_subscription(Command, "/rlco/command", self._on_command, NEWEST),
                self.create_subscription(
                    Odometry, "/sim/ground_truth" if self._simulated else "/odom", self._on_pose, NEWEST
                ),
            ]

    def _headline(self) -> Headline:
        status = self._status
        if time.monotonic() - self._status_at > _STATUS_SILENCE:
            return _NO_BRIDGE
        readings = {
            "driver": status.command_source or "none",
            "battery": f"{status.battery:.0f} %",
            "hottest motor": f"{status.motor_temperature:.0f} C",
            "recorder": {"": "off", "recording": "on"}.get(status.recorder, "FAILED"),
        }
        alerts = [self._unanswered, status.refusal, *status.warnings]
        alerts += ["listening only: no command reaches the motors"] * status.listen_only
        return Headline(
            status.mode, status.reason, self._policy.name, self._policy_event, list(filter(None, alerts)), readings
        )

    def _on_status(self, status: Status) -> None:
        self._status, self._status_at = status, time.monotonic()

    def _on_policy(self, policy: PolicyStatus) -> None:
        if policy.event_count != self._policy.event_count:
            self._policy_event = policy.event
        self._policy = policy

    def _on_joints(self, joints: JointState) -> None:
        if tuple(joints.name) == go2.JOINT_NAMES:  # A payload, an arm say, may share the topic.
            self._motion.joint_position, self._motion.torque = np.array(joints.position), np.array(joints.effort)

    def _on_command(self, command: Command) -> None:
        self._motion.command = np.array([command.vx, command.vy, command.wz])

    def _on_pose(self, odometry: Odometry) -> None:
        motion, pose, twist = self._motion, odometry.pose.pose, odometry.twist.twist
        motion.quaternion = np.array([pose.orientation.w, pose.orientation.x, pose.orientation.y, pose.orientation.z])
        motion.position_w = np.array([pose.position.x, pose.position.y, pose.position.z])
        motion.twist = np.array([twist.linear.x, twist.linear.y, twist.angular.z])
        if not self._simulated:  # A blind robot's ground is unknown, so it is drawn with its lowest foot on a floor.
            feet_z = foot_positions(motion.joint_position) @ quat2mat(motion.quaternion)[2]
            motion.position_w[2] = max(go2.FOOT.radius - feet_z.min(), _BELLY_HEIGHT)


if __name__ == "__main__":
    os.nice(5)  # Control comes first.
    sys.exit(run(ConsoleNode))
