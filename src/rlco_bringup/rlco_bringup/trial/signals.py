"""The quantities that a report plots, gathered from batches of messages."""

from collections import defaultdict
from enum import Enum, auto
from typing import Any

import numpy as np

from rlco_bringup.trial import topics
from rlco_bringup.trial.bag import Bag
from rlco_bringup.trial.envelope import Curves, Envelope
from rlco_bringup.trial.topics import Topic
from rlco_policy import frame
from rlco_policy.odometry import Odometry
from rlco_policy.remote import Remote

TOPICS = (topics.LOW_STATE, topics.LOW_CMD, topics.JOINT_TARGET, topics.ODOMETRY)
_LEG_ODOMETRY_PERIOD = 0.04
_NO_ESTIMATE = np.full(3, np.nan)


class Signal(Enum):
    COMMAND = auto()
    STICKS = auto()
    VELOCITY = auto()
    ATTITUDE = auto()
    JOINT_POSITION = auto()
    TORQUE = auto()
    TEMPERATURE = auto()
    CHARGE = auto()
    VOLTAGE = auto()
    STATE_INTERVAL = auto()
    COMMAND_INTERVAL = auto()
    STEP_INTERVAL = auto()
    COMPUTE_TIME = auto()


TIMINGS = (Signal.STATE_INTERVAL, Signal.COMMAND_INTERVAL, Signal.STEP_INTERVAL, Signal.COMPUTE_TIME)


def up_b(states: np.ndarray) -> np.ndarray:
    """[3, N]: the world's z axis in the body frame. transforms3d turns only one quaternion at a time."""
    w, x, y, z = states["imu_state"]["quaternion"].T
    return np.array([2 * (x * z - w * y), 2 * (y * z + w * x), 1 - 2 * (x * x + y * y)])


class Signals:
    """`timings` keeps every sample of the TIMINGS, as rows of time and ms, for percentiles."""

    def __init__(self, bag: Bag, span: tuple[float, float], bins: int) -> None:
        self._span, self._bins = span, bins
        self._envelopes: dict[Signal, Envelope] = {}
        self.timings: dict[Signal, list[np.ndarray]] = defaultdict(list)
        self._last_heard: dict[Signal, float] = {}
        self._legs = None if topics.ODOMETRY in bag.topics else Odometry()
        self._legs_updated = -np.inf

    def __contains__(self, signal: Signal) -> bool:
        return signal in self._envelopes

    def __getitem__(self, signal: Signal) -> Curves:
        return self._envelopes[signal].curves()

    def add(self, topic: Topic, times: np.ndarray, messages: Any) -> None:
        if topic is topics.LOW_STATE:
            self._add_states(times, messages)
        elif topic is topics.LOW_CMD:
            self._add(Signal.COMMAND_INTERVAL, times, self._intervals(Signal.COMMAND_INTERVAL, times))
        elif topic is topics.JOINT_TARGET:
            self._add_targets(times, messages)
        elif topic is topics.ODOMETRY:
            twists = (message.twist.twist for message in messages)
            self._add(Signal.VELOCITY, times, [(t.linear.x, t.linear.y, t.angular.z) for t in twists])

    def _add_states(self, times: np.ndarray, states: np.ndarray) -> None:
        motors, (ahead, left, up) = states["motor_state"], up_b(states)
        roll_pitch = np.arctan2(left, up), np.arctan2(-ahead, np.hypot(left, up))
        self._add(Signal.ATTITUDE, times, np.degrees(roll_pitch).T)
        self._add(Signal.JOINT_POSITION, times, motors["q"])
        self._add(Signal.TORQUE, times, motors["tau_est"])
        self._add(Signal.TEMPERATURE, times, motors["temperature"])
        self._add(Signal.CHARGE, times, states["bms_state"]["soc"])
        self._add(Signal.VOLTAGE, times, states["power_v"])
        self._add(Signal.STATE_INTERVAL, times, self._intervals(Signal.STATE_INTERVAL, times))
        if self._legs:
            _, sampled = np.unique(times // _LEG_ODOMETRY_PERIOD, return_index=True)
            self._add_stand_ins(self._legs, times[sampled], states[sampled])

    def _add_stand_ins(self, legs: Odometry, times: np.ndarray, states: np.ndarray) -> None:
        """For a bag without `/odom`: velocity from the legs, and commands from the remote's sticks."""
        imu, motors, twists = states["imu_state"], states["motor_state"], np.empty((len(times), 3))
        for twist, time, *readings in zip(
            twists, times, imu["quaternion"], motors["q"], motors["tau_est"], strict=True
        ):
            quaternion, joint_position, torque = readings
            if time - self._legs_updated > _LEG_ODOMETRY_PERIOD / 4 and 0.9 < quaternion @ quaternion < 1.1:
                legs.update(time - self._legs_updated, quaternion, joint_position, torque, _NO_ESTIMATE)
                self._legs_updated = time
            twist[:] = legs.velocity_b
        twists[:, 2] = imu["gyroscope"][:, 2]
        self._add(Signal.VELOCITY, times, twists)
        if (remotes := states["wireless_remote"]).any():
            self._add(Signal.STICKS, times, [Remote.decode(data.tobytes()).velocity for data in remotes])

    def _add_targets(self, times: np.ndarray, targets: list) -> None:
        self._add(Signal.COMMAND, times, [target.frame[frame.COMMAND] for target in targets])
        self._add(Signal.COMPUTE_TIME, times, [1000 * target.compute_time for target in targets])
        stamps = np.array([target.stamp.sec + 1e-9 * target.stamp.nanosec for target in targets])
        intervals = self._intervals(Signal.STEP_INTERVAL, stamps)
        self._add(Signal.STEP_INTERVAL, times, np.where([target.step for target in targets], intervals, np.nan))

    def _intervals(self, signal: Signal, times: np.ndarray) -> np.ndarray:
        before, self._last_heard[signal] = self._last_heard.get(signal, np.nan), times[-1]
        return 1000 * np.diff(times, prepend=before)

    def _add(self, signal: Signal, times: np.ndarray, values: Any) -> None:
        values = np.asarray(values, np.float32).reshape(len(times), -1)
        if signal not in self._envelopes:
            self._envelopes[signal] = Envelope(self._span, self._bins, values.shape[1])
        self._envelopes[signal].add(times, values)
        if signal in TIMINGS:
            self.timings[signal].append(np.column_stack([times, values]).astype(np.float32))
