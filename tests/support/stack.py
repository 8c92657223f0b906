"""The real processes around a simulated Go2, started by the real `rlco walk`, with a node to watch and drive them."""

import json
import os
import signal
import subprocess
import sys
import tempfile
import threading
import time
from contextlib import ExitStack, contextmanager, suppress
from pathlib import Path

import psutil
import rclpy
from geometry_msgs.msg import Twist, Vector3
from nav_msgs.msg import Odometry
from rcl_interfaces.srv import SetParametersAtomically
from rclpy.executors import SingleThreadedExecutor
from rclpy.parameter import Parameter
from rclpy.qos import QoSProfile, ReliabilityPolicy
from std_srvs.srv import Trigger

from rlco_bringup import network
from rlco_msgs.msg import Status
from rlco_policy.errors import RlcoError
from rlco_policy.nodes.fast_dds import stop_discovery
from rlco_policy.nodes.qos import LATCHED, NEWEST, RELIABLE

RLCO = [sys.executable, "-m", "rlco_bringup"]
LENIENT_TIMEOUT = 0.5
"""For the bridge, in seconds, so that a busy machine does not trip its guards."""
_HEARS_ANY_WRITER = QoSProfile(depth=200, reliability=ReliabilityPolicy.BEST_EFFORT)


def free_domain():
    for offset in range(40):
        domain = str(60 + (os.getpid() + offset) % 40)
        with suppress(RlcoError):
            network.claim_simulation({"ROS_DOMAIN_ID": domain}).close()
            return domain
    raise AssertionError("every test domain has a simulation on it")


@contextmanager
def visiting_node(domain):
    with ExitStack() as cleanup:
        context = rclpy.Context()
        context.init(domain_id=int(domain), initialize_logging=False)
        cleanup.callback(context.shutdown)
        node = rclpy.create_node("test", context=context, enable_rosout=False, start_parameter_services=False)
        cleanup.callback(node.destroy_node)
        cleanup.callback(stop_discovery, context)
        yield node


class Stack:
    """A context manager. `flags` go to `rlco walk --sim`, and `parameters` maps node names to their parameters."""

    def __init__(self, *flags, parameters=None, headless=True):
        self._flags = [*map(str, flags), *(["--headless"] if headless else [])]
        self._parameters = dict(parameters or {})
        self._parameters["bridge"] = {"timeout": LENIENT_TIMEOUT} | self._parameters.get("bridge", {})
        self.status = self.truth = self._velocity = None
        self._clients, self._publishers, self._children = {}, {}, []

    def command(self, parameter_file):
        return [*RLCO, "walk", "--sim", "--params", parameter_file, *self._flags]

    def __enter__(self):
        with ExitStack() as self._cleanup:
            self._start_processes()
            self._start_node()
            self.wait_for(lambda: self.truth and self.status and self.status.policy_id and self.status.battery > 0, 60)
            self.wait_for(lambda: self.node.count_subscribers("/cmd_vel"))
            self._children = psutil.Process(self.process.pid).children()
            self._cleanup = self._cleanup.pop_all()
        return self

    def __exit__(self, *exception):
        self._cleanup.close()

    def _start_processes(self):
        folder = Path(self._cleanup.enter_context(tempfile.TemporaryDirectory()))
        self.environment = os.environ | {"ROS_DOMAIN_ID": free_domain(), "ROS_LOG_DIR": str(folder)}
        sections = {node: {"ros__parameters": values} for node, values in self._parameters.items()}
        (folder / "parameters.yaml").write_text(json.dumps(sections))
        self._log = folder / "output.txt"
        with self._log.open("w") as log:
            self.process = subprocess.Popen(
                self.command(str(folder / "parameters.yaml")),
                env=self.environment,
                stdin=subprocess.DEVNULL,
                stdout=log,
                stderr=log,
                start_new_session=True,
            )
        self._cleanup.callback(self._kill_processes)

    def _kill_processes(self):
        with suppress(psutil.NoSuchProcess):
            self._children += psutil.Process(self.process.pid).children() if self.process.poll() is None else []
        with suppress(ProcessLookupError):
            os.killpg(self.process.pid, signal.SIGKILL)
        for child in self._children:  # The watchdog has left the group.
            with suppress(psutil.NoSuchProcess):
                child.kill()
        self.process.wait()
        print(self.output())

    def _start_node(self):
        self.node = self._cleanup.enter_context(visiting_node(self.environment["ROS_DOMAIN_ID"]))
        self.node.create_subscription(Status, "/rlco/status", lambda m: setattr(self, "status", m), LATCHED)
        self.node.create_subscription(Odometry, "/sim/ground_truth", lambda m: setattr(self, "truth", m), NEWEST)
        self.node.create_timer(0.1, self._repeat_velocity)
        executor, stop = SingleThreadedExecutor(context=self.node.context), threading.Event()
        executor.add_node(self.node)

        def spin():
            while not stop.is_set():
                with suppress(rclpy.exceptions.InvalidHandle):  # A test may destroy a subscription at any moment.
                    executor.spin_once(timeout_sec=0.1)

        thread = threading.Thread(target=spin, daemon=True)
        thread.start()
        self._cleanup.callback(thread.join)
        self._cleanup.callback(stop.set)

    def output(self):
        return self._log.read_text()

    def pid(self, name):
        """Of bridge, watchdog, control, loader, teleop, recorder, console or go2_sim."""
        for child in self._children:
            with suppress(psutil.NoSuchProcess):
                if any(word.endswith(f".nodes.{name}") for word in child.cmdline()):
                    return child.pid
        raise AssertionError(f"{name} is not running")

    def survivors(self):
        """The command lines of the nodes that are still running."""
        commands = []
        for child in self._children:
            with suppress(psutil.NoSuchProcess):
                commands += [child.cmdline()] if child.is_running() and child.cmdline() else []
        return commands

    def wait_for(self, condition, timeout=20):
        """Returns the condition's first true value."""
        deadline = time.monotonic() + timeout
        while not (result := condition()):
            never_started = self.status is None and self.process.poll() is not None
            assert time.monotonic() < deadline and not never_started, f"gave up waiting: {self.status}\n{self.output()}"
            time.sleep(0.01)
        return result

    def wait_for_mode(self, mode, timeout=20):
        return self.wait_for(lambda: (status := self.status).mode == mode and status, timeout)

    def call(self, service_type, name, request, timeout=20):
        if name not in self._clients:
            self._clients[name] = self.node.create_client(service_type, name)
        self.wait_for(self._clients[name].service_is_ready, timeout)
        reply = self._clients[name].call_async(request)
        self.wait_for(reply.done, timeout)
        return reply.result()

    def trigger(self, name):
        return self.call(Trigger, name, Trigger.Request())

    def stand_up(self):
        reply = self.trigger("/rlco/stand")
        assert reply.success, reply.message
        self.wait_for_mode("stand")

    def set_down_level(self):
        """For a limp robot. One that was damped in mid-stride may lean too far to be stood up again."""
        self.trigger("/sim/reset")

    def start_walking(self):
        if self.status.mode == "walk":
            return
        if self.status.mode != "stand":
            self.stand_up()
        reply = self.trigger("/rlco/walk")
        assert reply.success, reply.message
        self.wait_for_mode("walk")

    def drive(self, vx, vy=0.0, wz=0.0):
        """Repeats this on /cmd_vel; `drive(None)` stops sending."""
        if vx is None:
            self._velocity = None
        else:
            self._publisher(Twist, "/cmd_vel")
            self._velocity = Twist(linear=Vector3(x=float(vx), y=float(vy)), angular=Vector3(z=float(wz)))

    def _repeat_velocity(self):
        if (velocity := self._velocity) is not None:
            self._publisher(Twist, "/cmd_vel").publish(velocity)

    def inject(self, **conditions):
        """Sets fields of the simulated Go2's `Conditions`."""
        parameters = [Parameter(name, value=value).to_parameter_msg() for name, value in conditions.items()]
        request = SetParametersAtomically.Request(parameters=parameters)
        result = self.call(SetParametersAtomically, "/go2_sim/set_parameters_atomically", request).result
        assert result.successful, result.reason

    def sim_report(self):
        return json.loads(self.trigger("/sim/report").message)

    def listen(self, message_type, topic, raw=False, qos=_HEARS_ANY_WRITER):
        """A list that grows by a (monotonic time, message) for each message."""
        heard = []
        self.node.create_subscription(message_type, topic, lambda m: heard.append((time.monotonic(), m)), qos, raw=raw)
        return heard

    def publish(self, topic, message):
        publisher = self._publisher(type(message), topic)
        self.wait_for(publisher.get_subscription_count)
        publisher.publish(message)

    def _publisher(self, message_type, topic):
        if topic not in self._publishers:
            self._publishers[topic] = self.node.create_publisher(message_type, topic, RELIABLE)
        return self._publishers[topic]

    def rlco(self, *arguments, timeout=60):
        """Runs a command as from a second terminal."""
        command = [*RLCO, *map(str, arguments)]
        return subprocess.run(command, env=self.environment, capture_output=True, text=True, timeout=timeout)
