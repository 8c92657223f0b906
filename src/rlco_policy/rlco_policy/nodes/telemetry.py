"""ROS's standard view of the robot, by REP 103 and 105. A message that nobody listens to is never built."""

import math

import numpy as np
from geometry_msgs.msg import Point, Quaternion, Transform, TransformStamped, Vector3
from nav_msgs.msg import Odometry as OdometryMessage
from rclpy.node import Node
from sensor_msgs.msg import BatteryState, Imu, JointState
from std_msgs.msg import Header
from tf2_msgs.msg import TFMessage

from rlco_policy import go2
from rlco_policy.nodes.qos import RELIABLE
from rlco_policy.odometry import Odometry

_MOTION_EVERY, _BATTERY_EVERY = 2, go2.CONTROL_RATE_HZ
"""Frames from one message to the next."""
_CHARGING = 7
_TWIST_COVARIANCE = np.diag([0.05**2] * 3 + [0.02**2] * 3).ravel()


class Telemetry:
    def __init__(self, node: Node) -> None:
        self._clock = node.get_clock()
        self._topics = [
            (node.create_publisher(kind, topic, RELIABLE), every, build)
            for kind, topic, every, build in (
                (JointState, "/joint_states", _MOTION_EVERY, self._joint_states),
                (Imu, "/imu", _MOTION_EVERY, self._imu),
                (OdometryMessage, "/odom", _MOTION_EVERY, self._odom),
                (TFMessage, "/tf", _MOTION_EVERY, self._tf),
                (BatteryState, "/battery_state", _BATTERY_EVERY, self._battery),
            )
        ]

    def publish(self, sequence: int, state: np.void, odometry: Odometry) -> None:
        due = [
            (out, build) for out, every, build in self._topics if not sequence % every and out.get_subscription_count()
        ]
        if due:
            self._stamp = self._clock.now().to_msg()
        for out, build in due:
            out.publish(build(state, odometry))

    def _header(self, frame_id: str) -> Header:
        return Header(stamp=self._stamp, frame_id=frame_id)

    def _joint_states(self, state: np.void, _: Odometry) -> JointState:
        motors = state["motor_state"]
        return JointState(
            header=self._header(""),
            name=go2.JOINT_NAMES,
            position=motors["q"].tolist(),
            velocity=motors["dq"].tolist(),
            effort=motors["tau_est"].tolist(),
        )

    def _imu(self, state: np.void, _: Odometry) -> Imu:
        imu = state["imu_state"]
        return Imu(
            header=self._header("imu_link"),
            orientation=_quaternion(imu["quaternion"]),
            angular_velocity=_vector(imu["gyroscope"]),
            linear_acceleration=_vector(imu["accelerometer"]),
        )

    def _odom(self, state: np.void, odometry: Odometry) -> OdometryMessage:
        message = OdometryMessage(header=self._header("odom"), child_frame_id="base_link")
        x, y, z = odometry.position_w.tolist()
        message.pose.pose.position = Point(x=x, y=y, z=z)
        message.pose.pose.orientation = _quaternion(odometry.quaternion)
        message.twist.twist.linear = _vector(odometry.velocity_b)
        message.twist.twist.angular = _vector(state["imu_state"]["gyroscope"])
        message.twist.covariance = _TWIST_COVARIANCE
        return message

    def _tf(self, _: np.void, odometry: Odometry) -> TFMessage:
        pose = Transform(translation=_vector(odometry.position_w), rotation=_quaternion(odometry.quaternion))
        stamped = TransformStamped(header=self._header("odom"), child_frame_id="base_link", transform=pose)
        return TFMessage(transforms=[stamped])

    def _battery(self, state: np.void, _: Odometry) -> BatteryState:
        bms = state["bms_state"]
        charging = bms["status"] == _CHARGING
        return BatteryState(
            header=self._header("base_link"),
            voltage=float(state["power_v"]),
            current=-float(state["power_a"]),
            temperature=float(bms["bq_ntc"].max()),
            charge=math.nan,
            capacity=math.nan,
            design_capacity=math.nan,
            percentage=float(bms["soc"]) / 100,
            power_supply_status=(
                BatteryState.POWER_SUPPLY_STATUS_CHARGING if charging else BatteryState.POWER_SUPPLY_STATUS_DISCHARGING
            ),
            power_supply_technology=BatteryState.POWER_SUPPLY_TECHNOLOGY_LION,
            present=True,
        )


def _vector(values: np.ndarray) -> Vector3:
    x, y, z = values.tolist()
    return Vector3(x=x, y=y, z=z)


def _quaternion(w_first: np.ndarray) -> Quaternion:
    w, x, y, z = w_first.tolist()
    return Quaternion(x=x, y=y, z=z, w=w)
