"""How every node's process starts, spins and ends.

The robot needs every node while it lies down, so a signal ends no process by itself. It asks the bridge to shut down,
and each process spins on until the bridge, or the watchdog in its place, says that the robot is down.
"""

import gc
import os
import signal
import sys
import time
from collections.abc import Callable, Iterator
from contextlib import ExitStack, contextmanager

import rclpy
from rclpy.clock import Clock, ClockType
from rclpy.executors import Executor
from rclpy.node import Node
from rclpy.signals import SignalHandlerOptions
from rclpy.timer import Timer
from std_msgs.msg import Bool, Empty

from rlco_policy.errors import RlcoError
from rlco_policy.nodes.fast_dds import stop_discovery
from rlco_policy.nodes.qos import RELIABLE
from rlco_policy.shutdown import STOP_SIGNALS, StopRequest

try:
    from rclpy.experimental.events_executor import EventsExecutor as FastestExecutor
except ImportError:  # Humble
    from rclpy.executors import SingleThreadedExecutor as FastestExecutor

SHUTDOWN_REQUEST = "/rlco/shutdown_request"
"""std_msgs/Bool: true to damp at once, false to lie down first."""
SHUTDOWN_DONE = "/rlco/shutdown_done"
_CHECK_PERIOD = 0.05
_LONGEST_SPIN = 60.0


class Guardian(Node):
    """A node that answers for the robot. It alone decides when its process, and with it the whole stack, may end."""

    def __init__(self, name: str) -> None:
        super().__init__(name)
        self.finished = False
        self._done = self.create_publisher(Empty, SHUTDOWN_DONE, RELIABLE)
        self.create_subscription(Bool, SHUTDOWN_REQUEST, self._on_shutdown_request, RELIABLE)

    def shut_down(self, urgent: bool) -> None:
        """Begins to make the robot safe, which ends in `finish`. May be called again and again."""
        raise NotImplementedError

    def finish(self) -> None:
        if not self.finished:
            self._done.publish(Empty())
        self.finished = True

    def _on_shutdown_request(self, urgent: Bool) -> None:
        self.shut_down(urgent.data)


def steady_timer(node: Node, period: float, callback: Callable[[], None]) -> Timer:
    """A node's own timers follow the wall clock, and stall when that is set back."""
    return node.create_timer(period, callback, clock=Clock(clock_type=ClockType.STEADY_TIME))


def run(*factories: Callable[[], Node]) -> int:
    """Spins the nodes in this process until the stack shuts down. Returns the exit status."""
    stop, launcher = StopRequest(), os.getppid()
    for number in STOP_SIGNALS:
        signal.signal(number, lambda received, _: stop.on_signal(received, time.monotonic()))
    try:
        with _spinnable(*factories) as (nodes, executor):
            gc.freeze()  # Or a full collection would walk every imported module, and stall control for tens of ms.
            _spin(nodes[0], executor, stop, launcher)
    except RlcoError as error:
        print(f"rlco: {error}", file=sys.stderr)
        return 1
    return 0


@contextmanager
def tool_node(name: str) -> Iterator[tuple[Node, Executor]]:
    """A node for a command that visits the stack. Signals keep their usual meaning, and do not stop the robot."""
    with _spinnable(lambda: Node(name)) as (nodes, executor):
        yield nodes[0], executor


@contextmanager
def _spinnable(*factories: Callable[[], Node]) -> Iterator[tuple[list[Node], Executor]]:
    with ExitStack() as cleanup:
        rclpy.init(signal_handler_options=SignalHandlerOptions.NO)
        cleanup.callback(rclpy.shutdown)
        executor = FastestExecutor()
        nodes = []
        try:
            for factory in factories:
                nodes.append(node := factory())
                cleanup.callback(node.destroy_node)
                executor.add_node(node)
        finally:  # A node that refuses its parameters has joined DDS too.
            cleanup.callback(stop_discovery, rclpy.get_default_context())
        cleanup.callback(executor.shutdown)
        yield nodes, executor


def _spin(node: Node, executor: Executor, stop: StopRequest, launcher: int) -> None:
    request = node.create_publisher(Bool, SHUTDOWN_REQUEST, RELIABLE)
    done = rclpy.Future()
    node.create_subscription(Empty, SHUTDOWN_DONE, lambda _: done.done() or done.set_result(None), RELIABLE)
    guardian = node if isinstance(node, Guardian) else None

    def may_end() -> bool:
        if guardian and done.done():
            guardian.shut_down(urgent=False)
        if os.getppid() != launcher:  # `ros2 launch` abandons its nodes on SIGTERM, and then no Ctrl-C reaches them.
            stop.on_signal(signal.SIGHUP, time.monotonic())
        if stop.requested:
            request.publish(Bool(data=stop.urgent))
            if guardian:
                guardian.shut_down(stop.urgent)
            elif request.get_subscription_count() == 0 or stop.overdue(time.monotonic()):
                return True
        return guardian.finished if guardian else done.done()

    def check() -> None:
        if not over.done() and may_end():
            over.set_result(None)

    over = rclpy.Future()
    steady_timer(node, _CHECK_PERIOD, check)  # An executor that is never idle would never time out.
    while not over.done():  # With no timeout, the wait overflows as the one in `fast_dds` does.
        executor.spin_until_future_complete(over, timeout_sec=_LONGEST_SPIN)
