import os
import signal
import time
from itertools import groupby

import pytest
from support.stack import Stack
from unitree_go.msg import LowCmd

from rlco_msgs.msg import Status
from rlco_policy.bridge.link import DAMPING_PAYLOAD


@pytest.fixture
def walking():
    with Stack() as stack:
        stack.start_walking()
        stack.drive(0.5)
        stack.wait_for(lambda: stack.truth.twist.twist.linear.x > 0.3)
        stack.commands, stack.statuses = stack.listen(LowCmd, "/lowcmd", raw=True), stack.listen(Status, "/rlco/status")
        stack.wait_for(lambda: stack.commands and stack.statuses)
        yield stack


def modes_until_all_have_exited(stack):
    stack.wait_for(lambda: stack.process.poll() is not None and not stack.survivors())
    assert stack.commands[-1][1] == DAMPING_PAYLOAD and stack.truth.pose.pose.position.z < 0.15
    assert "Traceback" not in stack.output()
    return [mode for mode, _ in groupby(status.mode for _, status in stack.statuses)]


@pytest.mark.parametrize(
    "send",
    [
        lambda stack: os.killpg(stack.process.pid, signal.SIGHUP),
        lambda stack: os.kill(stack.pid("control"), signal.SIGTERM),
    ],
    ids=["SIGHUP to the group", "SIGTERM to the policy alone"],
)
def test_a_signal_slows_the_robot_lies_it_down_and_ends_every_node(walking, send):
    send(walking)
    assert modes_until_all_have_exited(walking) == ["walk", "lying_down", "damp"]
    assert (walking.status.reason, walking.status.fault, walking.process.returncode) == ("shutdown", "", 0)


def test_a_second_ctrl_c_damps_at_once(walking):
    os.killpg(walking.process.pid, signal.SIGINT)
    walking.wait_for_mode("lying_down")  # In mid-stride, how it lands would depend on the gait.
    time.sleep(0.2)  # Any sooner, and it would be taken for an echo of the first.
    os.killpg(walking.process.pid, signal.SIGINT)
    modes_until_all_have_exited(walking)
    assert "second Ctrl-C" in walking.status.reason


def test_the_watchdog_outlives_a_killed_process_group_until_the_robot_is_down(walking):
    killed_at = time.monotonic()
    os.killpg(walking.process.pid, signal.SIGKILL)
    walking.wait_for(lambda: not walking.survivors())
    damping = [at for at, payload in walking.commands if payload == DAMPING_PAYLOAD]
    assert len(damping) > 50 and damping[-1] - killed_at > 2 and "watchdog" in walking.status.reason


def test_listen_only_goes_through_the_modes_and_cannot_reach_the_robot():
    with Stack("--listen-only") as stack:
        stack.start_walking()
        writers = stack.node.get_publishers_info_by_topic("/lowcmd")
        assert [writer.node_name for writer in writers] == ["go2_sim"]
        assert stack.status.listen_only and not stack.status.in_control and stack.sim_report()["mode_name"] == "mcf"
