"""Times the guards through the real processes, with the default timeout: from a fault to damping on /lowcmd.

    PYTHONPATH=tests:$PYTHONPATH python benchmarks/fault_response.py

A fault in the simulated Go2 is timed from the request that injects it, so its figure is an upper bound.
"""

import os
import signal
import sys
import time
from collections.abc import Callable
from contextlib import redirect_stdout

import tyro
from support.stack import Stack
from unitree_go.msg import LowCmd

from rlco_bringup import network
from rlco_policy.bridge.core import TIMEOUT
from rlco_policy.bridge.link import DAMPING_PAYLOAD

Switch = Callable[[Stack, bool], None]


def state(kind: str) -> Switch:
    return lambda stack, on: stack.inject(state=kind if on else "live")


def stopped(process: str) -> Switch:
    return lambda stack, on: os.kill(stack.pid(process), signal.SIGSTOP if on else signal.SIGCONT)


FAULTS = {
    "/lowstate silent": (state("silent"), 100),
    "/lowstate frozen": (state("frozen"), 100),
    "/lowstate non-finite": (state("non_finite"), 100),
    "policy process stopped": (stopped("control"), 100),
    "bridge stopped": (stopped("bridge"), 150),
}
"""How to turn each on and off, and its deadline in ms."""


def response_ms(stack: Stack, commands: list[tuple[float, bytes]], switch: Switch) -> float:
    stack.wait_for(lambda: not stack.status.warnings)
    stack.start_walking()
    time.sleep(0.5)
    if stack.status.mode != "walk":
        sys.exit(f"the machine is too busy to walk: {stack.status.reason}")
    commands.clear()
    began = time.monotonic()
    switch(stack, True)
    damped_at = stack.wait_for(lambda: next((at for at, payload in commands if payload == DAMPING_PAYLOAD), None))
    switch(stack, False)
    time.sleep(1.0)
    return 1000 * (damped_at - began)


def main(repeats: int = 3) -> int:
    network.apply(network.variables(sim=True))
    with redirect_stdout(sys.stderr), Stack(parameters={"bridge": {"timeout": TIMEOUT}}) as stack:
        commands = stack.listen(LowCmd, "/lowcmd", raw=True)
        stack.inject(state="live")  # so that finding the service is not timed
        worst = {
            name: max(response_ms(stack, commands, switch) for _ in range(repeats))
            for name, (switch, _) in FAULTS.items()
        }
    for name, (_, deadline) in FAULTS.items():
        print(f"{name:<24}{worst[name]:4.0f} ms (deadline {deadline})")
    return int(any(worst[name] > deadline for name, (_, deadline) in FAULTS.items()))


if __name__ == "__main__":
    sys.exit(tyro.cli(main, description=__doc__))
