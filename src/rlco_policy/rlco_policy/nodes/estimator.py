"""The estimator node: `/lowstate` in; frames, odometry and ROS's standard topics out."""

import numpy as np
from rclpy.node import Node
from unitree_go.msg import LowState

from rlco_msgs.msg import Proprioception
from rlco_policy import messages, wire
from rlco_policy.estimator import PERIOD_MS, Estimator
from rlco_policy.nodes.policy import PolicyNode
from rlco_policy.nodes.qos import NEWEST, RELIABLE
from rlco_policy.nodes.telemetry import Telemetry
from rlco_policy.odometry import Odometry

_STATE_PERIOD_MS = 2
_CHORES_AT_MS = 4
"""Into each period. By then the bridge has answered the robot, and no longer needs a free core."""


class EstimatorNode(Node):
    def __init__(self, policy: PolicyNode) -> None:
        super().__init__("estimator")
        self._policy, self._estimator, self._odometry = policy, Estimator(), Odometry()
        self._telemetry = Telemetry(self)
        self._pending: tuple[np.void, np.void] | None = None
        self._odometry_tick = 0
        self._frames = self.create_publisher(Proprioception, "/rlco/proprioception", RELIABLE)
        self.create_subscription(LowState, "/lowstate", self._on_state, NEWEST, raw=True)

    def _on_state(self, payload: bytes) -> None:
        state = wire.read_state(payload)
        if (readings := self._estimator.update(state)) is not None:
            self._policy.on_frame(readings)
            self._do_chores()  # the last period's, if no state came in time for them
            self._pending = state, readings
            return
        phase = self._estimator.phase(state["tick"])
        if PERIOD_MS - _STATE_PERIOD_MS <= phase < PERIOD_MS:
            self._policy.rehearse(Estimator().update(state))
        elif phase >= _CHORES_AT_MS:
            self._do_chores()

    def _do_chores(self) -> None:
        if self._pending is None:
            return
        (state, readings), self._pending = self._pending, None
        self._frames.publish(messages.encode(readings))
        dt = wire.tick_difference(state["tick"], self._odometry_tick) / 1000
        self._odometry_tick = state["tick"]
        quaternion, torque = state["imu_state"]["quaternion"], state["motor_state"]["tau_est"]
        self._odometry.update(dt, quaternion, readings["joint_position"], torque, self._policy.base_velocity)
        self._telemetry.publish(int(readings["sequence"]), state, self._odometry)
