"""The operator's inputs and ROS's standard topics, through the real processes."""

import math
import os
import pty
import subprocess
import threading
from contextlib import suppress

import numpy as np
import pytest
from nav_msgs.msg import Odometry
from sensor_msgs.msg import BatteryState, Imu, JointState, Joy
from support.stack import RLCO, Stack
from tf2_msgs.msg import TFMessage

from rlco_msgs.msg import JointTarget, Marker, OperatorInput
from rlco_policy import frame, go2, messages
from rlco_policy.remote import Key


@pytest.fixture(scope="module")
def running():
    with Stack() as stack:
        stack.targets = stack.listen(JointTarget, "/rlco/joint_target", raw=True)
        stack.markers = stack.listen(Marker, "/rlco/marker")
        yield stack


@pytest.fixture
def stack(running):
    """Walking on the spot, with nobody driving."""
    running.drive(None)
    running.inject(radio="cleared", radio_flag=True, remote_keys=0, remote_ly=0.0, remote_rx=0.0)
    running.start_walking()
    running.publish("/rlco/operator_input", OperatorInput(action="hand_back"))
    commanded(running, (0, 0, 0))
    return running


def commanded(stack, twist, source=None, meanwhile=lambda: None):
    """Waits until the policy is given `twist`. Zero must be exact."""

    def reached():
        meanwhile()
        given = stack.targets and messages.decode(messages.JOINT_TARGET, stack.targets[-1][1])["frame"][frame.COMMAND]
        return (
            len(given)
            and np.allclose(given, twist, rtol=0.01, atol=0)
            and source in (None, stack.status.command_source)
        )

    stack.wait_for(reached)


def press(stack, keys, until):
    stack.inject(radio="on", remote_keys=int(keys))
    stack.wait_for(until)
    stack.inject(remote_keys=0)


def test_cmd_vel_is_capped_and_gives_zero_when_non_finite_or_stale(stack):
    for ending in (math.nan, None):
        stack.drive(1e300)
        commanded(stack, (1, 0, 0), "cmd_vel")
        stack.drive(ending)
        commanded(stack, (0, 0, 0))
    stack.wait_for(lambda: stack.status.command_age > 0.5)


def test_the_remote_overrides_cmd_vel_until_it_hands_back(stack):
    stack.drive(0.3)
    commanded(stack, (0.3, 0, 0), "cmd_vel")
    stack.inject(radio="on", remote_ly=0.55, remote_rx=0.55)
    commanded(stack, (0.5, 0, -0.6), "remote")
    stack.inject(remote_ly=0.0, remote_rx=0.0)
    commanded(stack, (0, 0, 0), "remote")
    press(stack, Key.SELECT, until=lambda: stack.status.command_source == "cmd_vel")
    commanded(stack, (0.3, 0, 0))


@pytest.mark.parametrize("drop", ["cleared", "frozen"])
def test_a_dropped_radio_gives_zero_even_with_no_flag_to_say_so(stack, drop):
    stack.inject(radio="on", radio_flag=False, remote_ly=0.55)
    commanded(stack, (0.5, 0, 0), "remote")
    stack.inject(radio=drop)
    commanded(stack, (0, 0, 0), "remote")


def test_a_gamepad_marks_and_drives_and_gives_zero_once_unplugged(stack):
    driving = Joy(axes=[0, 0.55, 1, 0, 0, 1, 0, 0], buttons=[0, 0, 0, 0, 0, 1])
    commanded(stack, (0.5, 0, 0), "gamepad", meanwhile=lambda: stack.publish("/joy", driving))
    stack.publish("/joy", Joy(axes=driving.axes, buttons=[0, 0, 0, 1, 0, 1]))
    commanded(stack, (0, 0, 0), "gamepad")
    assert [(marker.source, marker.text) for _, marker in stack.markers] == [("gamepad", "marker 1")]


def test_rlco_keys_drives_while_a_key_is_held_and_its_keys_change_mode(stack):
    ours, theirs = pty.openpty()
    environment, shown = stack.environment | {"TERM": "xterm"}, bytearray()

    def read_screen():
        with suppress(OSError):
            while chunk := os.read(ours, 4096):
                shown.extend(chunk)

    with subprocess.Popen([*RLCO, "keys", "--sim"], stdin=theirs, stdout=theirs, env=environment) as keys:
        os.close(theirs)
        threading.Thread(target=read_screen, daemon=True).start()
        try:
            stack.wait_for(lambda: b"Simulation: walk" in shown, 60)
            commanded(stack, (0.5, 0, 0), "keyboard", meanwhile=lambda: os.write(ours, b"\x1bOA"))  # the up arrow
            commanded(stack, (0, 0, 0), "keyboard")
            os.write(ours, b"1")
            stack.wait_for_mode("stand")
            os.write(ours, b"\x1b")
            assert keys.wait(20) == 0
        finally:
            keys.kill()
    os.close(ours)


def test_standard_topics_follow_ros_conventions_and_odometry_follows_the_truth(stack):
    kinds = {
        "/odom": Odometry,
        "/tf": TFMessage,
        "/imu": Imu,
        "/joint_states": JointState,
        "/battery_state": BatteryState,
    }
    heard = {topic: stack.listen(kind, topic) for topic, kind in kinds.items()}
    stack.wait_for(lambda: all(heard.values()))

    def positions():
        return np.array(
            [(m.pose.pose.position.x, m.pose.pose.position.y) for m in (heard["/odom"][-1][1], stack.truth)]
        )

    start = positions()
    stack.drive(0.8)
    stack.wait_for(lambda: np.linalg.norm(positions()[1] - start[1]) > 2)
    stack.drive(0)
    stack.wait_for(lambda: abs(stack.truth.twist.twist.linear.x) < 0.05)
    estimated, true = positions() - start
    assert np.linalg.norm(estimated - true) < 0.1 * np.linalg.norm(true)

    odom, tf, imu, joints, battery = (heard[topic][-1][1] for topic in kinds)
    for message in (odom, tf.transforms[0]):
        assert (message.header.frame_id, message.child_frame_id) == ("odom", "base_link")
    truth = stack.truth.pose.pose.orientation
    for turn in (odom.pose.pose.orientation, tf.transforms[0].transform.rotation, imu.orientation):
        assert abs(sum(getattr(turn, axis) * getattr(truth, axis) for axis in "xyzw")) > 0.99
    assert imu.header.frame_id == "imu_link"
    assert np.mean([message.linear_acceleration.z for _, message in heard["/imu"]]) == pytest.approx(9.8, abs=3)
    assert tuple(joints.name) == go2.JOINT_NAMES and all(angle < -0.8 for angle in joints.position[2::3])
    assert battery.percentage == pytest.approx(0.9) and battery.voltage > 20


def test_the_remotes_chord_lies_the_robot_down(stack):
    press(stack, Key.L2 | Key.DOWN, until=lambda: stack.status.stopping or stack.status.mode != "walk")
    stack.wait_for_mode("damp")
