"""The process that `vetting` starts. A line of JSON and the file come in on stdin; a line of JSON goes out."""

import json
import os
import resource
import signal
import statistics
import sys
import threading
import time
from concurrent.futures import ThreadPoolExecutor
from dataclasses import asdict
from typing import Any

import numpy as np

from rlco_policy import frame, go2
from rlco_policy.conduct import target_fault
from rlco_policy.errors import RlcoError
from rlco_policy.policy import Policy, Provider

MAX_INFERENCE_MS = 5.0
"""Two policies run during a swap, and together they must leave half of the control step free."""
MAX_PAUSE_MS = 35.0
_PATIENCE_S = {"cpu": 10, "cuda": 60, "tensorrt": 300}
_MAX_MEMORY = 4 * 2**30
_TRIALS = 16


def examine(data: bytes, name: str, provider: Provider, hot_swap: bool) -> dict[str, Any]:
    policy, pause_ms = _load_watching(data, name, provider)
    inference_ms = _try_out(policy)
    if inference_ms > MAX_INFERENCE_MS:
        raise RlcoError(f"{name}: too slow: {inference_ms:.1f} ms a step, and the limit is {MAX_INFERENCE_MS:g} ms")
    if hot_swap and pause_ms > MAX_PAUSE_MS:
        raise RlcoError(
            f"{name}: too slow to load: it would pause control for {pause_ms:.0f} ms; start the stack with it"
        )
    return asdict(policy.metadata) | {
        "id": policy.id,
        "bytes": len(data),
        "history": policy.history_length,
        "clock": policy.uses_clock,
        "outputs": policy.outputs,
        "checks": len(policy.metadata.checks),
        "inference_ms": round(inference_ms, 3),
    }


def _load_watching(data: bytes, name: str, provider: Provider) -> tuple[Policy, float]:
    """Loads on a thread, as the policy node will, and finds the longest that this keeps other threads from Python.

    That depends on the release of onnxruntime. It is counted in the thread's CPU time, so a busy machine adds little.
    """
    with ThreadPoolExecutor(1) as pool:
        clock = time.pthread_getcpuclockid(pool.submit(threading.get_ident).result())
        readings = [time.clock_gettime(clock)]
        loading = pool.submit(Policy, data, name, provider)
        while not loading.done():
            time.sleep(0.001)
            readings.append(time.clock_gettime(clock))
        return loading.result(), 1e3 * float(np.diff([*readings, time.clock_gettime(clock)]).max())


def _try_out(policy: Policy) -> float:
    """Runs on histories near rest, under commands across its limits. Returns the median CPU time of a step, in ms."""
    resting = policy.resting_history()
    low, high = policy.command_limits.T
    times = []
    for trial in range(_TRIALS):
        history = resting + 0.05 * np.sin(trial * np.arange(resting.size, dtype=np.float32)).reshape(resting.shape)
        history[:, frame.COMMAND] = (0 * low, low, high)[trial % 3]
        began = time.thread_time()
        target = policy.run(history, trial * go2.CONTROL_DT)["joint_target"]
        times.append(1e3 * (time.thread_time() - began))
        if fault := target_fault(target):
            raise RlcoError(f"{policy.name}: for a robot that is nearly at rest, {fault}")
    return statistics.median(times)


def main() -> None:
    request = json.loads(sys.stdin.buffer.readline())
    signal.alarm(_PATIENCE_S[request["provider"]])  # ends even a native loop, and even if the parent is gone
    if request["provider"] == "cpu" and resource.getrlimit(resource.RLIMIT_DATA)[1] == resource.RLIM_INFINITY:
        resource.setrlimit(resource.RLIMIT_DATA, (_MAX_MEMORY, _MAX_MEMORY))
    try:
        verdict = examine(sys.stdin.buffer.read(), **request)
    except RlcoError as error:
        verdict = {"refusal": str(error)}
    print("\n" + json.dumps(verdict), flush=True)
    os._exit(0)  # tearing the interpreter down takes longer than the examination


if __name__ == "__main__":
    main()
