"""The real processes, on loopback, driving the simulated Go2 with the shipped policy."""

import json
import math
import os
import shutil
import signal
import subprocess
from ipaddress import ip_address

import numpy as np
import psutil
import pytest
from nav_msgs.msg import Odometry
from support.stack import Stack
from transforms3d.euler import quat2euler

STAIRS_BEGIN, LANDING_HEIGHT, STAIRS_END = 1.5, 0.4, 4.5
LAUNCH = ["ros2", "launch", "rlco_bringup", "go2_walk.launch.py", "sim:=true", "headless:=true"]
needs_ros2 = pytest.mark.skipif(not shutil.which("ros2"), reason="ROS 2's wheels have no `ros2 launch`")


class LaunchedStack(Stack):
    def command(self, parameter_file):
        return [*LAUNCH, f"params:={parameter_file}"]


def position(stack):
    return stack.truth.pose.pose.position


def yaw(stack):
    turn = stack.truth.pose.pose.orientation
    return quat2euler((turn.w, turn.x, turn.y, turn.z))[2]


def mean_twist(stack, truths, seconds):
    """Forward speed and rate of turn over simulated time, after a second to settle."""
    start = len(truths) + 50
    stack.wait_for(lambda: len(truths) >= start + 50 * seconds, 60)
    twists = [truth.twist.twist for _, truth in truths[start:]]
    return np.mean([(twist.linear.x, twist.angular.z) for twist in twists], axis=0)


def steer_until(stack, arrived):
    def steer():
        stack.drive(0.5, wz=np.clip(-1.5 * yaw(stack) - position(stack).y, -0.8, 0.8))
        assert stack.status.mode == "walk", stack.status.reason
        return arrived()

    stack.wait_for(steer, 60)


def assert_ctrl_c_lies_it_down(stack):
    os.killpg(stack.process.pid, signal.SIGINT)
    assert stack.process.wait(20) == 0, stack.output()
    output = stack.output()
    assert output.index("lying_down") < output.index("]: damp")
    assert "Traceback" not in output
    stack.wait_for(lambda: position(stack).z < 0.18)
    assert not stack.survivors()


@pytest.fixture(scope="class")
def stack():
    with Stack("--world", "stairs") as running:
        yield running


class TestOneStack:
    def test_it_starts_passive_and_sends_the_robot_nothing(self, stack):
        assert (stack.status.mode, stack.status.simulated) == ("passive", True)
        assert stack.sim_report()["accepted"] == 0

    def test_every_process_listens_on_loopback_only(self, stack):
        supervisor = psutil.Process(stack.process.pid)
        for process in (supervisor, *supervisor.children()):
            addresses = [ip_address(connection.laddr.ip) for connection in process.net_connections("inet")]
            assert addresses
            assert all(address.is_loopback for address in addresses), process.cmdline()

    def test_a_second_simulation_on_its_domain_is_refused(self, stack):
        second = stack.rlco("walk", "--sim")
        assert second.returncode == 1
        assert "already runs" in second.stderr

    def test_doctor_examines_it_without_a_motor_command(self, stack):
        before = stack.sim_report()
        stack.inject(battery=9.0)
        result = stack.rlco("doctor", "--sim", "--json")
        stack.inject(battery=90.0)
        checks = {check["check"]: check for check in json.loads(result.stdout)["checks"]}
        assert result.returncode == 1
        assert (checks["battery"]["verdict"], checks["battery"]["found"]) == ("fail", "9 %")
        assert checks["rivals"]["verdict"] == "ok"
        assert "Hz" in checks["state rate"]["found"]
        after = stack.sim_report()
        assert (after["accepted"], after["mode_name"]) == (before["accepted"], before["mode_name"])

    def test_it_stands_walks_turns_climbs_stairs_and_lies_down(self, stack):
        truths = stack.listen(Odometry, "/sim/ground_truth")
        stack.start_walking()
        stack.wait_for(lambda: position(stack).z > 0.24)

        stack.drive(0, wz=0.8)
        assert mean_twist(stack, truths, seconds=2)[1] == pytest.approx(0.8, abs=0.2)
        stack.wait_for(lambda: abs(yaw(stack)) > math.pi / 2)
        stack.drive(0.5)
        assert mean_twist(stack, truths, seconds=2)[0] == pytest.approx(0.5, abs=0.1)
        assert position(stack).x < STAIRS_BEGIN

        stack.trigger("/sim/reset")
        steer_until(stack, lambda: position(stack).z > LANDING_HEIGHT + 0.24)
        steer_until(stack, lambda: position(stack).x > STAIRS_END + 0.6)

        assert stack.trigger("/rlco/lie_down").success
        assert not stack.wait_for_mode("damp").fault
        stack.wait_for(lambda: position(stack).z < 0.18)
        report = stack.sim_report()
        assert (report["bad_crc"], report["fights"], report["released_standing"]) == (0, 0, False)

    def test_when_the_launcher_is_killed_the_nodes_lie_the_robot_down_and_exit(self, stack):
        stack.stand_up()
        stack.process.kill()
        stack.wait_for_mode("lying_down")
        stack.wait_for(lambda: not stack.survivors())
        assert (stack.status.mode, stack.status.fault) == ("damp", "")


def test_the_demonstration_walks_until_another_drives_and_ctrl_c_lies_it_down():
    with Stack("--demo") as stack:
        stack.wait_for(lambda: position(stack).x > 0.3, 60)
        stack.drive(0)
        stack.wait_for(lambda: "you have the controls" in stack.output())
        assert_ctrl_c_lies_it_down(stack)
        assert "m/s" in stack.output()


@needs_ros2
def test_under_ros2_launch_ctrl_c_lies_it_down_before_launch_escalates():
    with LaunchedStack() as stack:
        stack.start_walking()
        stack.drive(1.0)
        stack.wait_for(lambda: stack.truth.twist.twist.linear.x > 0.9)
        assert_ctrl_c_lies_it_down(stack)
        assert "escalating" not in stack.output()


@needs_ros2
@pytest.mark.parametrize(
    ("argument", "complaint"), [("listen-only:=true", "did you mean listen_only"), ("policy:=absent", "no such file")]
)
def test_ros2_launch_refuses_a_mistake_and_starts_nothing(argument, complaint):
    result = subprocess.run([*LAUNCH, argument], capture_output=True, text=True, timeout=60)
    assert result.returncode == 1
    assert complaint in result.stdout
    assert "process started" not in result.stdout
