import io
import os
import signal
import time

import pytest

from rlco_bringup.stack import supervisor as supervisor_module
from rlco_bringup.stack.node_list import Process
from rlco_bringup.stack.screen import Screen
from rlco_bringup.stack.supervisor import Supervisor
from rlco_policy.shutdown import STOP_SIGNALS

IDLE = "echo up; while :; do sleep 0.02; done"


@pytest.fixture
def start():
    """Supervises shell scripts, of which those named `extra` are not essential."""
    handlers, started = {number: signal.getsignal(number) for number in STOP_SIGNALS}, []

    def supervise(**scripts):
        lines = []
        processes = [Process(name, ["sh", "-c", script], {}, name != "extra") for name, script in scripts.items()]
        started.append(Supervisor(processes, lines.append))
        return started[-1], lines

    yield supervise
    for supervisor in started:
        supervisor.close()
    for number, handler in handlers.items():
        signal.signal(number, handler)


def poll_until(supervisor, condition):
    deadline = time.monotonic() + 20
    while supervisor.poll() and not condition():
        assert time.monotonic() < deadline
        time.sleep(0.01)


@pytest.mark.parametrize("number", STOP_SIGNALS)
def test_a_stop_signal_to_the_supervisor_alone_reaches_each_node_gently(start, number):
    supervisor, lines = start(node=f"trap 'echo asked; exit' TERM; {IDLE}")
    poll_until(supervisor, lambda: lines)
    os.kill(os.getpid(), number)
    poll_until(supervisor, lambda: False)
    supervisor.close()
    assert (lines[-1], supervisor.failed) == ("asked", False)


@pytest.mark.parametrize(("status", "failed"), [(0, False), (1, True)])
def test_an_essential_node_that_exits_stops_the_rest(start, status, failed):
    supervisor, _ = start(node=f"exit {status}", other=IDLE)
    poll_until(supervisor, lambda: False)
    assert supervisor.failed == failed


@pytest.mark.parametrize(("scripts", "failed"), [({"node": "kill -KILL $$"}, True), ({"extra": "exit 1"}, False)])
def test_a_killed_node_or_a_failed_extra_leaves_the_rest_running(start, scripts, failed):
    supervisor, lines = start(other=IDLE, **scripts)
    poll_until(supervisor, lambda: any(line.startswith("rlco: ") for line in lines))
    assert supervisor.poll()
    assert (supervisor.stopping, supervisor.failed) == (False, failed)


def test_a_node_that_ignores_the_request_is_killed_in_the_end(start, monkeypatch):
    monkeypatch.setattr(supervisor_module, "KILL_AFTER", 0.1)
    supervisor, lines = start(node=f"trap '' TERM; {IDLE}")
    poll_until(supervisor, lambda: lines)
    supervisor.close()
    assert supervisor.failed


def test_the_status_line_stays_beneath_the_messages_and_survives_a_lost_terminal():
    outside, inside = os.openpty()
    with os.fdopen(inside, "w") as terminal:
        screen = Screen(terminal)
        screen.show("walk", now=0)
        screen.say("a message")
        shown = b""
        while shown.count(b"walk") < 2:
            shown += os.read(outside, 1000)
        assert shown == b"\r\x1b[Kwalk\r\x1b[Ka message\r\nwalk"
        os.close(outside)
        screen.say("nobody reads this")


def test_without_a_terminal_the_status_is_logged_now_and_then():
    screen = Screen(log := io.StringIO())
    for step in range(30):
        screen.show(str(step), now=step / 10)
    assert log.getvalue() == "0\n20\n"
