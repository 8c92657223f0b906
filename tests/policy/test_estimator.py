import numpy as np
import pytest
from transforms3d.euler import euler2quat

from rlco_policy import wire
from rlco_policy.estimator import Estimator, proprioception


def state_at(tick):
    state = wire.blank_state()
    state["tick"] = tick % 2**32
    return state


def frame_ticks(ticks):
    estimator = Estimator()
    return [tick for tick in ticks if estimator.update(state_at(tick)) is not None]


def gravity(quaternion):
    return proprioception(quaternion, np.zeros(3), np.zeros(12), np.zeros(12))["gravity"]


@pytest.mark.parametrize("yaw", [0, 1, np.pi, -2.5, 4 * np.pi - 0.1])
@pytest.mark.parametrize("sign", [1, -1])
def test_gravity_depends_on_neither_heading_nor_the_quaternions_sign(yaw, sign):
    nose_down, left_up = 0.3, 0.2
    expected = [np.sin(nose_down), -np.sin(left_up) * np.cos(nose_down), -np.cos(left_up) * np.cos(nose_down)]
    np.testing.assert_allclose(gravity(sign * euler2quat(left_up, nose_down, yaw)), expected, atol=1e-6)


def test_every_reading_keeps_its_place():
    state = state_at(7)
    state["motor_state"]["q"], state["motor_state"]["dq"] = np.arange(12), -np.arange(12)
    state["imu_state"]["gyroscope"], state["wireless_remote"], state["bit_flag"] = (1, 2, 3), np.arange(40), 0x24
    readings = Estimator().update(state)
    assert readings["joint_position"].tolist() == list(range(12))
    assert readings["joint_speed"].tolist() == list(range(0, -12, -1))
    assert readings["angular_velocity"].tolist() == [1, 2, 3]
    assert (readings["tick"], readings["bit_flag"], readings["wireless_remote"][39]) == (7, 0x24, 39)


@pytest.mark.parametrize("start", [0, 2**31 - 50, 2**32 - 50])
def test_one_state_in_ten_becomes_a_frame_also_across_the_ticks_wrap(start):
    assert frame_ticks(range(start, start + 200, 2)) == list(range(start, start + 200, 20))


def test_a_lost_state_delays_one_frame_but_not_the_beat():
    assert frame_ticks(tick for tick in range(0, 70, 2) if tick != 20) == [0, 22, 40, 60]


def test_frames_do_not_bunch_after_a_gap():
    assert frame_ticks([0, *range(136, 180, 2)]) == [0, 136, 156, 176]


def test_a_frozen_robot_yields_no_frames_and_a_restarted_one_does_at_once():
    assert frame_ticks([9000] * 50 + [4, 6, 24]) == [9000, 4, 24]


@pytest.mark.parametrize(
    ("group", "field", "value"),
    [
        ("motor_state", "q", np.nan),
        ("motor_state", "dq", np.inf),
        ("imu_state", "gyroscope", np.nan),
        ("imu_state", "quaternion", np.nan),
        ("imu_state", "quaternion", 0),
    ],
)
def test_an_unsound_state_is_skipped_and_the_next_takes_its_place(group, field, value):
    estimator, unsound = Estimator(), state_at(0)
    unsound[group][field][0] = value
    assert estimator.update(unsound) is None
    assert estimator.update(state_at(2))["sequence"] == 1
