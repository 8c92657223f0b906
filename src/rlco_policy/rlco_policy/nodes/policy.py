"""The policy node: answers each frame with a joint target while the bridge is in walk."""

import threading
import time
from dataclasses import dataclass
from pathlib import Path

import numpy as np
from rclpy.executors import SingleThreadedExecutor
from rclpy.node import Node
from std_srvs.srv import Trigger

from rlco_msgs.msg import Command, JointTarget, PolicyStatus, Status
from rlco_msgs.srv import OfferPolicy
from rlco_policy import messages, wire
from rlco_policy.command import DEFAULT_MAX_SPEED, STILL, CommandShaper
from rlco_policy.controller import Controller
from rlco_policy.errors import RlcoError
from rlco_policy.estimator import PERIOD_MS
from rlco_policy.modes import Mode
from rlco_policy.nodes.parameters import read_parameters
from rlco_policy.nodes.qos import LATCHED, RELIABLE
from rlco_policy.nodes.runner import steady_timer
from rlco_policy.nodes.settings import InferenceProvider, MaxSpeed, PolicyPath
from rlco_policy.policy import Policy
from rlco_policy.text import printable

_NO_ESTIMATE = np.full(3, np.nan)
_LONGEST_SWAP = 15.0
_LONGEST_REHEARSAL = 0.001
"""Seconds. A slower policy would still be rehearsing when the real frame came."""


@dataclass(frozen=True)
class PolicyParameters:
    policy: PolicyPath
    provider: InferenceProvider = "cpu"
    max_speed: MaxSpeed = DEFAULT_MAX_SPEED


class PolicyNode(Node):
    def __init__(self) -> None:
        super().__init__("policy")
        settings = read_parameters(self, PolicyParameters)
        first = Policy.load(Path(settings.policy), settings.provider)
        first.name = printable(Path(settings.policy).name)
        self.base_velocity = _NO_ESTIMATE
        self._provider, self._shaper = settings.provider, CommandShaper(settings.max_speed)
        self._controller = Controller(first)
        self._swapper, self._swapper_lock = self._controller.swapper, threading.RLock()
        self._walking = self._stopping = False
        self._last_tick: int | None = None
        self._lost_steps, self._compute_time = 0, 0.0
        self._loader, self._announced = PolicyStatus(), ("", 0)

        self._targets = self.create_publisher(JointTarget, "/rlco/joint_target", RELIABLE)
        self._status = self.create_publisher(PolicyStatus, "/rlco/policy_status", LATCHED)
        self.create_subscription(Status, "/rlco/status", self._on_status, LATCHED)
        self.create_subscription(Command, "/rlco/command", self._on_command, RELIABLE)
        self.create_subscription(PolicyStatus, "/rlco/loader_status", self._on_loader, RELIABLE)
        self.create_service(Trigger, "/rlco/rollback", self._on_rollback)
        steady_timer(self, 0.5, self._announce)
        self._start_taking_offers()
        self._announce()

    def on_frame(self, readings: np.void) -> None:
        if not self._walking:
            return
        began = time.monotonic()
        with self._swapper_lock:
            command = self._shaper.step(began, self._swapper.command_limits, self._stopping)
            target = self._controller.step(readings, command)
        target["compute_time"] = self._compute_time = time.monotonic() - began
        self._targets.publish(messages.encode(target))
        self.base_velocity = target["base_velocity"]
        self._count_lost_steps(readings["tick"])
        if (self._swapper.phase, self._swapper.event_count) != self._announced:
            self._announce()

    def rehearse(self, readings: np.void | None) -> None:
        """A step for nothing, just before the real one, which then finds its code and weights in the CPU's caches."""
        if self._walking and readings is not None and self._compute_time < _LONGEST_REHEARSAL:
            Controller(self._swapper.policy).step(readings, STILL)

    def destroy_node(self) -> None:
        self._offer_executor.shutdown(timeout_sec=1)
        super().destroy_node()

    def _count_lost_steps(self, tick: int) -> None:
        if self._last_tick is not None:
            self._lost_steps += max(round(wire.tick_difference(tick, self._last_tick) / PERIOD_MS) - 1, 0)
        self._last_tick = tick

    def _on_status(self, status: Status) -> None:
        walking = status.mode == Mode.WALK
        with self._swapper_lock:
            if walking != self._walking or status.walk_id != self._controller.walk_id:
                self._controller.start(status.walk_id)
                self._shaper.restart()
                self._last_tick, self.base_velocity = None, _NO_ESTIMATE
            self._walking, self._stopping = walking, status.stopping

    def _on_command(self, command: Command) -> None:
        self._shaper.ask((command.vx, command.vy, command.wz), time.monotonic() - max(0.0, command.age))

    def _on_loader(self, loader: PolicyStatus) -> None:
        with self._swapper_lock:
            if loader.event:
                self._swapper.note(loader.event)
            self._loader = loader
        self._announce()

    def _on_rollback(self, _: Trigger.Request, response: Trigger.Response) -> Trigger.Response:
        try:
            with self._swapper_lock:
                self._swapper.rollback()
                self._settle_unless_walking()
                response.success, response.message = True, self._swapper.event
        except RlcoError as error:
            response.message = str(error)
        return response

    def _settle_unless_walking(self) -> None:
        if not self._walking:
            self._swapper.settle()
        self._announce()

    def _announce(self) -> None:
        with self._swapper_lock:
            swapper = self._swapper
            self._announced = swapper.phase, swapper.event_count
            status = PolicyStatus(
                stamp=self.get_clock().now().to_msg(),
                name=swapper.policy.name,
                id=swapper.policy.id,
                phase=swapper.phase,
                waiting=self._loader.waiting,
                event=swapper.event,
                event_count=swapper.event_count,
                lost_steps=self._lost_steps % 2**32,
            )
            self._status.publish(status)

    def _start_taking_offers(self) -> None:
        """On a thread of their own, since loading and warming up a policy takes many control steps."""
        desk = Node("_policy_offers", use_global_arguments=False, start_parameter_services=False, enable_rosout=False)
        desk.create_service(OfferPolicy, "/rlco/_offer_policy", self._on_offer)
        self._offer_executor = SingleThreadedExecutor()
        self._offer_executor.add_node(desk)
        threading.Thread(target=self._offer_executor.spin, daemon=True).start()

    def _on_offer(self, request: OfferPolicy.Request, response: OfferPolicy.Response) -> OfferPolicy.Response:
        try:
            policy = Policy(Path(request.path).read_bytes(), request.name, self._provider)
            with self._swapper_lock:
                self._swapper.offer(policy)
                self._settle_unless_walking()
        except (RlcoError, OSError) as error:
            response.message = str(error)
            return response
        deadline = time.monotonic() + _LONGEST_SWAP
        while self._swapper.swapping and time.monotonic() < deadline:
            time.sleep(0.05)
        with self._swapper_lock:
            if self._swapper.phase == "shadow":  # no frames are coming; it must not start later, unasked
                self._swapper.rollback()
            response.success, response.message = self._swapper.policy is policy, self._swapper.event
        return response
