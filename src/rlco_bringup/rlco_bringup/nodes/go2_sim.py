"""MuJoCo behind the Go2's own topics, with /sim/... for what only a simulation can do."""

import json
import socket
import sys
from collections.abc import Callable
from dataclasses import asdict

from geometry_msgs.msg import Point, Quaternion, Vector3
from nav_msgs.msg import Odometry
from rcl_interfaces.msg import SetParametersResult
from rclpy.node import Node
from rclpy.parameter import Parameter
from std_srvs.srv import Trigger
from unitree_api.msg import Request, Response
from unitree_go.msg import LowCmd, LowState

from rlco_bringup import network
from rlco_bringup.simulation.built_in import Answer
from rlco_bringup.simulation.conditions import Conditions
from rlco_bringup.simulation.go2 import STEP_MS, SimulatedGo2
from rlco_policy.errors import RlcoError
from rlco_policy.nodes.parameters import read_parameters
from rlco_policy.nodes.qos import NEWEST, RELIABLE
from rlco_policy.nodes.runner import run, steady_timer
from rlco_policy.unitree_api import SPORT, SWITCHER
from rlco_policy.user_files import validate

_TRUTH_PERIOD_MS = 20


class Go2Sim(Node):
    """A late step is not made up for: on a busy machine the simulation runs slow, rather than ahead of its policy."""

    def __init__(self, claim: socket.socket) -> None:
        super().__init__("go2_sim")
        self._claim = claim
        self._go2 = go2 = SimulatedGo2(read_parameters(self, Conditions, read_only=False))
        self.add_on_set_parameters_callback(self._change_conditions)
        self._states = self.create_publisher(LowState, "/lowstate", 1)
        self._commands = self.create_publisher(LowCmd, "/lowcmd", 1)
        self._truths = self.create_publisher(Odometry, "/sim/ground_truth", RELIABLE)
        self._truth = Odometry(child_frame_id="base_link")
        self._truth.header.frame_id = "world"
        self.create_subscription(LowCmd, "/lowcmd", go2.receive, NEWEST, raw=True)
        self._serve_api(SWITCHER, go2.switch)
        self._serve_api(SPORT, go2.sport)
        self._serve_trigger("push", go2.push)
        self._serve_trigger("reset", go2.reset)
        self._serve_trigger("flip", go2.flip)
        self._serve_trigger("report", lambda: json.dumps(go2.report()))
        steady_timer(self, STEP_MS / 1000, self._step)

    def _step(self) -> None:
        state, command = self._go2.step()
        if state is not None:
            self._states.publish(state)
        if command is not None:
            self._commands.publish(command)
        if self._go2.elapsed_ms % _TRUTH_PERIOD_MS == 0 and self._truths.get_subscription_count():
            self._publish_truth()

    def _publish_truth(self) -> None:
        robot, truth = self._go2.robot, self._truth
        pose, twist = truth.pose.pose, truth.twist.twist
        truth.header.stamp = self.get_clock().now().to_msg()
        pose.position = Point(**dict(zip("xyz", robot.position_w.tolist(), strict=True)))
        pose.orientation = Quaternion(**dict(zip("wxyz", robot.quaternion.tolist(), strict=True)))
        twist.linear = Vector3(**dict(zip("xyz", (robot.velocity_w @ robot.rotation).tolist(), strict=True)))
        twist.angular = Vector3(**dict(zip("xyz", robot.angular_velocity_b.tolist(), strict=True)))
        self._truths.publish(truth)

    def _change_conditions(self, parameters: list[Parameter]) -> SetParametersResult:
        current = asdict(self._go2.conditions)
        changes = {parameter.name: parameter.value for parameter in parameters if parameter.name in current}
        try:
            if changes.keys() & {"world", "first_tick"}:
                raise RlcoError("world and first_tick are read only at the start")
            self._go2.conditions = validate(Conditions, current | changes, "go2_sim parameter")
        except RlcoError as error:
            return SetParametersResult(successful=False, reason=str(error))
        return SetParametersResult(successful=True)

    def _serve_api(self, service: str, answer: Callable[[int, str], Answer | None]) -> None:
        responses = self.create_publisher(Response, f"{service}/response", RELIABLE)

        def on_request(request: Request) -> None:
            identity = request.header.identity
            reply = answer(identity.api_id, request.parameter)
            if reply is not None and not request.header.policy.noreply:
                response = Response(data=reply.data)
                response.header.identity.id = identity.id + reply.id_error
                response.header.identity.api_id = identity.api_id
                response.header.status.code = reply.code
                responses.publish(response)

        self.create_subscription(Request, f"{service}/request", on_request, RELIABLE)

    def _serve_trigger(self, name: str, act: Callable[[], str | None]) -> None:
        self.create_service(Trigger, f"/sim/{name}", lambda *_: Trigger.Response(success=True, message=act() or ""))


def main() -> int:
    # Its built-in controller publishes /lowcmd, so even started by hand it must not reach a real robot.
    loopback = network.variables(sim=True)
    network.apply(loopback)
    return run(lambda: Go2Sim(network.claim_simulation(loopback)))


if __name__ == "__main__":
    sys.exit(main())
