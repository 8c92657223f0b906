"""The bridge node: the only one that moves the robot. `rlco_policy.bridge` holds its logic."""

import sys
import time
from dataclasses import dataclass
from functools import partial
from typing import Annotated

from pydantic import Field
from std_msgs.msg import Float32
from std_srvs.srv import Trigger

from rlco_msgs.msg import JointTarget
from rlco_policy.bridge import link
from rlco_policy.bridge.core import REQUESTS, TIMEOUT, Bridge, Outputs
from rlco_policy.nodes import robot_link
from rlco_policy.nodes.bridge_status import StatusReporter
from rlco_policy.nodes.parameters import read_parameters
from rlco_policy.nodes.qos import RELIABLE
from rlco_policy.nodes.runner import Guardian, run, steady_timer
from rlco_policy.nodes.watchdog import HEARTBEAT


@dataclass(frozen=True)
class BridgeParameters:
    simulated: Annotated[bool, Field(description="Whether the robot is the simulated Go2")] = False
    listen_only: Annotated[bool, Field(description="Run every mode, but send the robot nothing")] = False
    recording: Annotated[bool, Field(description="Whether a recorder should be running")] = False
    timeout: Annotated[
        float, Field(description="Seconds without a state or a joint target before damping", ge=0.05, le=1.0)
    ] = TIMEOUT


class BridgeNode(Guardian):
    def __init__(self) -> None:
        super().__init__("bridge")
        parameters = read_parameters(self, BridgeParameters)
        self._heartbeat = self.create_publisher(Float32, HEARTBEAT, RELIABLE)
        self._bridge = bridge = Bridge(
            self._outputs(parameters.listen_only), parameters.timeout, parameters.listen_only
        )
        self._status = StatusReporter(self, bridge, self._heartbeat, parameters.simulated, parameters.recording)
        robot_link.listen(self, bridge.on_state, bridge.guards.link.hear)
        self.create_subscription(JointTarget, "/rlco/joint_target", self._on_target, RELIABLE, raw=True)
        for name in REQUESTS:
            self.create_service(Trigger, f"/rlco/{name}", partial(self._on_request, name))
        steady_timer(self, link.PERIOD, self._step)

    def shut_down(self, urgent: bool) -> None:
        self._bridge.shut_down(urgent, time.monotonic())

    def _outputs(self, listen_only: bool) -> Outputs:
        outputs = Outputs(heartbeat=lambda lease: self._heartbeat.publish(Float32(data=lease)))
        if listen_only:  # Without a publisher, no slip elsewhere can reach the robot.
            return outputs
        client = robot_link.ApiClient(self, lambda reply: self._bridge.machine.handover.on_reply(reply))
        return outputs._replace(command=robot_link.command_sender(self), call=client.send)

    def _on_target(self, payload: bytes) -> None:
        self._bridge.on_target(payload, time.monotonic())

    def _on_request(self, name: str, _: Trigger.Request, response: Trigger.Response) -> Trigger.Response:
        now = time.monotonic()
        response.success, response.message = self._bridge.request(name, now)
        self._status.update(now)
        return response

    def _step(self) -> None:
        now = time.monotonic()
        self._bridge.step(now)
        self._status.update(now)
        if self._bridge.finished:
            self.finish()


if __name__ == "__main__":
    sys.exit(run(BridgeNode))
