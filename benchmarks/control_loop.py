"""Times the real nodes around a simulated Go2 that walks a wide circle at 0.5 m/s, and soaks them.

    python benchmarks/control_loop.py                                                 # latency and CPU
    python benchmarks/control_loop.py --seconds 900 --record --swaps 100 --policies *.onnx   # soak

This process is the robot. Latency runs from just before it publishes a /lowstate until its own callback is handed the
first /lowcmd that carries the target computed from that state, so it includes every hop through DDS.
"""

import gc
import json
import subprocess
import sys
import tempfile
import time
from collections import deque
from collections.abc import Callable, Generator, Iterator
from contextlib import ExitStack
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np
import psutil
import rclpy
import tyro
from geometry_msgs.msg import Twist, Vector3
from rclpy.executors import SingleThreadedExecutor
from rclpy.qos import QoSProfile, ReliabilityPolicy
from std_srvs.srv import Trigger

from rlco_bringup import network
from rlco_bringup.nodes.go2_sim import Go2Sim
from rlco_bringup.resources import DEFAULT_POLICY
from rlco_bringup.simulation.go2 import STEP_MS
from rlco_bringup.stack.node_list import processes
from rlco_bringup.stack.options import Options
from rlco_msgs.msg import JointTarget, Status
from rlco_msgs.srv import LoadPolicy
from rlco_policy import messages, wire
from rlco_policy.estimator import PERIOD_MS
from rlco_policy.nodes.fast_dds import stop_discovery
from rlco_policy.nodes.qos import LATCHED, RELIABLE
from rlco_policy.nodes.runner import FastestExecutor, steady_timer

FOUR_NODES = ("control", "bridge", "teleop")
"""The estimator and the policy share `control`."""
LEGS = ("state_to_policy", "policy", "policy_to_robot")
WALK = Twist(linear=Vector3(x=0.5), angular=Vector3(z=0.1))


@dataclass(frozen=True)
class Settings:
    seconds: float = 30.0
    """Of walking."""
    swaps: int = 0
    """Spread evenly over that time."""
    policies: tuple[Path, ...] = ()
    """To swap among, beside the shipped one."""
    record: bool = False
    """Run the recorder too, into a temporary folder."""


class TimedGo2(Go2Sim):
    def __init__(self, claim: Any) -> None:
        self._published: deque[tuple[float, bytes]] = deque(maxlen=200)
        self._received: deque[tuple[float, bytes]] = deque(maxlen=200)
        self._targets: deque[bytes] = deque()
        self._last_tick: int | None = None
        self.latencies: list[tuple[float, ...]] = []
        """Per step: the whole, and then its `LEGS`."""
        self.lost_steps = 0
        super().__init__(claim)
        publish = self._states.publish

        def timed_publish(state: bytes) -> None:
            self._published.append((time.time(), state))
            publish(state)

        def timed_receive(command: bytes) -> None:
            self._received.append((time.time(), command))
            self._go2.receive(command)

        self._states.publish = timed_publish
        reader = next(entry for entry in self.subscriptions if entry.topic_name == "/lowcmd")
        self.destroy_subscription(reader)
        self.create_subscription(reader.msg_type, "/lowcmd", timed_receive, reader.qos_profile, raw=True)
        # Targets are read midway between two control steps, where the bookkeeping delays neither.
        clerk, self._bookkeeping = rclpy.create_node("clerk"), SingleThreadedExecutor()
        patient = QoSProfile(depth=50, reliability=ReliabilityPolicy.BEST_EFFORT)
        clerk.create_subscription(
            JointTarget, "/rlco/joint_target", lambda raw: self._targets.append(raw), patient, raw=True
        )
        self._bookkeeping.add_node(clerk)

    def _step(self) -> None:
        super()._step()
        if self._last_tick is not None:
            phase = wire.tick_difference(wire.read_state(self._published[-1][1])["tick"], self._last_tick) % PERIOD_MS
            if not PERIOD_MS / 2 <= phase <= PERIOD_MS / 2 + STEP_MS:
                return
        self._bookkeeping.spin_once(timeout_sec=0)
        while len(self._targets) > 4:  # older ones have had time to arrive
            self._match(messages.decode(messages.JOINT_TARGET, self._targets.popleft()))

    def _match(self, target: np.void) -> None:
        """A step is lost if its frame was skipped, or if its target never reached the motors."""
        if self._last_tick is not None:
            self.lost_steps += max(round(wire.tick_difference(target["tick"], self._last_tick) / PERIOD_MS) - 1, 0)
        self._last_tick = target["tick"]
        states = reversed(self._published)
        sent = next((at for at, state in states if wire.read_state(state)["tick"] == target["tick"]), np.inf)
        for at, command in self._received:
            # Torque limiting may move some joints' targets, but not most.
            if at > sent and np.sum(abs(wire.read_command(command)["motor_cmd"]["q"] - target["position"]) < 1e-6) >= 6:
                stamp, compute = target["sec"] + 1e-9 * target["nanosec"], float(target["compute_time"])
                self.latencies.append((at - sent, stamp - compute - sent, compute, at - stamp))
                return
        self.lost_steps += 1


class Trial:
    """The operator. `script` is resumed ten times a second."""

    def __init__(self, robot: TimedGo2, children: dict[str, psutil.Process], settings: Settings) -> None:
        self._robot, self._children, self._settings = robot, children, settings
        self._status = Status()
        self._velocity = robot.create_publisher(Twist, "/cmd_vel", RELIABLE)
        self._load = robot.create_client(LoadPolicy, "/rlco/load_policy")
        robot.create_subscription(Status, "/rlco/status", lambda status: setattr(self, "_status", status), LATCHED)
        self.result = rclpy.Future()

    def script(self) -> Iterator[None]:
        yield from self._until(lambda: bool(self._status.policy_id) and self._load.service_is_ready())
        for mode in ("stand", "walk"):
            client = self._robot.create_client(Trigger, f"/rlco/{mode}")
            yield from self._until(client.service_is_ready)
            client.call_async(Trigger.Request())
            yield from self._until(lambda mode=mode: self._status.mode == mode)
        yield from self._walk_until(time.monotonic() + 2)
        self.result.set_result((yield from self._measure()))
        while True:
            yield

    def _measure(self) -> Generator[None, None, dict[str, Any]]:
        settings, robot = self._settings, self._robot
        files = [*settings.policies, DEFAULT_POLICY]
        robot.latencies, robot.lost_steps = [], 0
        began, cpu_before = time.monotonic(), self._cpu_seconds()
        answers, memory, stretches = [], [], max(settings.swaps, 10)
        for index in range(stretches):
            swap = None
            if index < settings.swaps:
                swap = self._load.call_async(LoadPolicy.Request(path=str(files[index % len(files)].absolute())))
            yield from self._walk_until(began + settings.seconds * (index + 1) / stretches, swap)
            answers += [swap.result()] if swap else []
            memory.append({name: round(child.memory_info().rss / 2**20, 1) for name, child in self._children.items()})
        elapsed = time.monotonic() - began
        cpu = {
            name: round(100 * (spent - cpu_before[name]) / elapsed, 1) for name, spent in self._cpu_seconds().items()
        }
        percentiles = np.percentile(1e3 * np.array(robot.latencies), [50, 99, 100], axis=0).round(3)
        fifths = [memory[(len(memory) - 1) * fifth // 5] for fifth in range(1, 6)]
        return {
            "seconds": round(elapsed),
            "mode": f"{self._status.mode}: {self._status.reason}",
            "steps": len(robot.latencies),
            "lost_steps": robot.lost_steps,
            "latency_ms": dict(zip(("p50", "p99", "max"), percentiles[:, 0], strict=True)),
            "median_legs_ms": dict(zip(LEGS, percentiles[0, 1:], strict=True)),
            "worst_state_age_ms": round(1e3 * self._status.worst_state_age, 1),
            "worst_command_gap_ms": round(1e3 * self._status.worst_command_gap, 1),
            "four_nodes_cpu_percent": round(sum(cpu[name] for name in FOUR_NODES), 1),
            "cpu_percent": cpu,
            "swaps": sum(answer.success for answer in answers),
            "refusals": [answer.message for answer in answers if not answer.success],
            "memory_mb_by_fifths": {name: [row[name] for row in fifths] for name in cpu},
            "recorder": self._status.recorder,
        }

    def _walk_until(self, end: float, swap: rclpy.Future | None = None) -> Iterator[None]:
        while (time.monotonic() < end and self._status.mode == "walk") or (swap and not swap.done()):
            self._velocity.publish(WALK)
            yield

    def _until(self, condition: Callable[[], bool]) -> Iterator[None]:
        deadline = time.monotonic() + 60
        while not condition():
            if time.monotonic() > deadline:
                sys.exit(f"the stack did not get going: {self._status}")
            yield

    def _cpu_seconds(self) -> dict[str, float]:
        return {name: sum(child.cpu_times()[:2]) for name, child in self._children.items()}


def main(settings: Settings) -> int:
    loopback = network.variables(sim=True)
    network.apply(loopback)
    claim = network.claim_simulation(loopback)
    with ExitStack() as cleanup:
        folder = Path(cleanup.enter_context(tempfile.TemporaryDirectory()))
        children = {}
        for process in processes(Options(sim=True, headless=True, record=folder if settings.record else None)):
            if process.name != "go2_sim":
                children[process.name] = child = psutil.Popen(process.command, stdout=subprocess.DEVNULL)
                cleanup.callback(child.wait)
                cleanup.callback(child.kill)
        rclpy.init()
        cleanup.callback(stop_discovery, rclpy.get_default_context())
        robot, executor = TimedGo2(claim), FastestExecutor()
        trial = Trial(robot, children, settings)
        steady_timer(robot, 0.1, trial.script().__next__)
        executor.add_node(robot)
        gc.freeze()
        executor.spin_until_future_complete(trial.result, timeout_sec=2 * settings.seconds + 5 * settings.swaps + 200)
    result = trial.result.result()
    print(json.dumps(result, indent=2), flush=True)
    return int(not result or result["lost_steps"] or bool(result["refusals"]) or not result["mode"].startswith("walk"))


if __name__ == "__main__":
    sys.exit(main(tyro.cli(Settings, description=__doc__)))
