"""The stack in lockstep, with a tap on its cable and a way to inject faults. Its clock is the simulation's."""

import dataclasses
import functools

from rlco_bringup.resources import DEFAULT_POLICY
from rlco_bringup.simulation.lockstep import Cable, Lockstep
from rlco_policy.policy import Policy


@functools.cache
def shipped_policy():
    return Policy.load(DEFAULT_POLICY)


class TappedCable(Cable):
    def __init__(self, conditions):
        super().__init__(conditions)
        self.sent, self.calls = [], []

    @property
    def now(self):
        return self.go2.now

    def inject(self, **conditions):
        self.go2.conditions = dataclasses.replace(self.go2.conditions, **conditions)

    def send(self, payload):
        self.sent.append(payload)
        super().send(payload)

    def call(self, call):
        self.calls.append(call)
        super().call(call)


class Rig(Lockstep, TappedCable):
    """`tamper` may change each joint target on its way to the bridge, or drop it by returning None."""

    def __init__(self, world="flat", **options):
        self.leases, self.tamper = [], lambda target: target
        super().__init__(shipped_policy(), world, **options)

    @property
    def mode(self):
        return self.machine.mode.value

    def heartbeat(self, lease):
        self.leases.append(lease)

    def deliver(self, target):
        if (tampered := self.tamper(target)) is not None:
            super().deliver(tampered)

    def stand_up(self):
        assert self.request("stand")[0], self.machine.refusal
        self.run_until(lambda: self.mode == "stand")
        return self

    def walking(self, vx=0.5, seconds=0.6):
        self.start_walking()
        self.velocity = (vx, 0.0, 0.0)
        self.run(seconds)
        return self

    def run_until(self, condition, limit=15.0):
        """Returns the seconds that it took."""
        began = self.now
        if not condition():
            self.run(limit, until=condition)
        assert condition(), f"{self.mode}: {self.machine.reason}; {self.machine.refusal}"
        return self.now - began
