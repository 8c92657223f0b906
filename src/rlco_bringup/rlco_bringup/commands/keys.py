"""`rlco keys`"""

import curses
import sys
import time
from contextlib import suppress

import tyro
from rclpy.executors import Executor
from rclpy.node import Node
from std_srvs.srv import Trigger

from rlco_bringup.destination import DestinationFlags
from rlco_bringup.keyboard import HELP, Keyboard
from rlco_msgs.msg import OperatorInput, Status
from rlco_policy.command import STILL, Twist
from rlco_policy.errors import RlcoError
from rlco_policy.nodes.qos import LATCHED, RELIABLE
from rlco_policy.nodes.runner import tool_node

_ESCAPE = "\x1b"
_PERIOD = 0.05
_PATIENCE = 5.0


class _Link:
    """The keyboard's end of the stack."""

    def __init__(self, node: Node, executor: Executor) -> None:
        self._node, self._executor = node, executor
        self._inputs = node.create_publisher(OperatorInput, "/rlco/operator_input", RELIABLE)
        self._damp = node.create_client(Trigger, "/rlco/damp")
        self._status: Status | None = None
        self._heard_at = time.monotonic()
        node.create_subscription(Status, "/rlco/status", self._on_status, LATCHED)
        while self._status is None:
            self.listen()
            if time.monotonic() - self._heard_at > _PATIENCE:
                raise RlcoError(
                    "nothing publishes /rlco/status; start the stack with `rlco walk`, on the same ROS_DOMAIN_ID"
                )

    def _on_status(self, status: Status) -> None:
        self._status, self._heard_at = status, time.monotonic()

    def listen(self) -> None:
        self._executor.spin_once(timeout_sec=_PERIOD)

    def send(self, twist: Twist, action: str = "") -> None:
        if action == "damp":  # straight to the bridge too, in case teleop is dead
            self._damp.call_async(Trigger.Request())
        vx, vy, wz = map(float, twist)
        stamp = self._node.get_clock().now().to_msg()
        self._inputs.publish(OperatorInput(stamp=stamp, source="keyboard", vx=vx, vy=vy, wz=wz, action=action))

    def describe(self) -> list[str]:
        if not (status := self._status) or time.monotonic() - self._heard_at > 1:
            return ["The stack has gone silent."]
        return [
            f"{'Simulation' if status.simulated else 'REAL ROBOT'}: {status.mode} ({status.reason})",
            f"Policy {status.policy_name}, driven by {status.command_source}",
            *filter(None, [status.refusal, *status.warnings]),
        ]


def keys(destination: DestinationFlags) -> None:
    """Drive with the keyboard. The robot moves only while a key is held."""
    destination.join()
    if not (sys.stdin.isatty() and sys.stdout.isatty()):
        raise RlcoError("keys needs a terminal; a script can publish /cmd_vel instead")
    with tool_node("keys") as (node, executor):
        link = _Link(node, executor)
        try:
            curses.wrapper(_drive, link)
        except curses.error as error:
            raise RlcoError(f"cannot use this terminal ({error}); try TERM=xterm") from error
        finally:
            link.send(STILL)


def _drive(screen: "curses.window", link: _Link) -> None:
    keyboard = Keyboard()
    curses.set_escdelay(50)
    screen.nodelay(True)
    while True:
        link.listen()
        now = time.monotonic()
        for code in iter(screen.getch, curses.ERR):
            if (key := chr(code) if code < curses.KEY_MIN else curses.keyname(code).decode()) == _ESCAPE:
                return
            if action := keyboard.press(key, now):
                link.send(STILL, action)
        link.send(twist := keyboard.twist(now))
        sending = "Speed {:.1f} m/s. Sending vx {:+.1f}  vy {:+.1f}  wz {:+.1f}".format(keyboard.speed, *twist)
        screen.erase()
        with suppress(curses.error):  # a small window shows what fits
            screen.addstr("\n".join([HELP, "", sending, *link.describe()]))
        screen.refresh()


def main(argv: list[str]) -> int:
    tyro.cli(keys, args=argv, prog="rlco keys")
    return 0
