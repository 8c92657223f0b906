"""Calling a service and waiting for its answer."""

import time
from typing import Any

from rclpy.client import Client
from rclpy.executors import Executor

SWAP_TIMEOUT = 620.0
"""Seconds. TensorRT compiles for minutes, once to vet and once to run."""
_DISCOVERY_TIMEOUT = 5.0
_SLICE = 0.2


def call(client: Client, request: Any, executor: Executor, timeout: float) -> Any | None:
    """The response; None if the service is absent, goes away, or takes longer than `timeout` seconds."""
    if not client.wait_for_service(_DISCOVERY_TIMEOUT):
        return None
    future = client.call_async(request)
    deadline = time.monotonic() + timeout
    while not future.done() and client.service_is_ready() and time.monotonic() < deadline:
        executor.spin_until_future_complete(future, timeout_sec=_SLICE)
    return future.result()
