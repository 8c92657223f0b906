"""Starts processes, relays their output and stops them, where `ros2 launch` is absent.

They share this process group, as they would under `ros2 launch`, so a Ctrl-C reaches each of them directly.
"""

import math
import os
import signal
import subprocess
import threading
import time
from collections.abc import Callable

from rlco_bringup.stack.node_list import Process
from rlco_policy.shutdown import STOP_SIGNALS, StopRequest

KILL_AFTER = 8.0
"""Seconds from a stop request. The robot is down within five, and the rest is for the recorder."""


class Supervisor:
    def __init__(self, processes: list[Process], say: Callable[[str], None]) -> None:
        self.failed = False
        self._say = say
        self._stop = StopRequest()
        self._kill_at = math.inf
        self._passed_on_urgency = False
        for number in STOP_SIGNALS:
            signal.signal(number, lambda received, _: self._stop.on_signal(received, time.monotonic()))
        output, inlet = os.pipe()
        self._running = [(process, _start(process, inlet)) for process in processes]
        os.close(inlet)
        self._relay = threading.Thread(target=self._relay_lines, args=(output,), daemon=True)
        self._relay.start()

    @property
    def stopping(self) -> bool:
        return self._kill_at < math.inf

    def poll(self) -> bool:
        """Acts on signals and exits. False once every process has gone."""
        if self._stop.requested:
            self.stop()
        if self._stop.urgent and not self._passed_on_urgency:
            self._passed_on_urgency = True
            self._signal_all(signal.SIGINT)
        for entry in [entry for entry in self._running if entry[1].poll() is not None]:
            self._running.remove(entry)
            self._on_exit(entry[0], entry[1].returncode)
        if time.monotonic() > self._kill_at:
            self._signal_all(signal.SIGKILL)
        return bool(self._running)

    def stop(self) -> None:
        if not self.stopping:
            self._kill_at = time.monotonic() + KILL_AFTER
            self._signal_all(signal.SIGTERM)  # A SIGINT could count as a second Ctrl-C.

    def close(self) -> None:
        """Stops whatever still runs, and waits for it and for its last words."""
        self.stop()
        while self.poll():
            time.sleep(0.05)
        self._relay.join(timeout=1)

    def _on_exit(self, process: Process, status: int) -> None:
        if status != 0 and not (self.stopping and -status in STOP_SIGNALS):
            ending = "failed" if status > 0 else f"was ended by a signal: {signal.strsignal(-status)}"
            self._say(f"rlco: {process.name} {ending}")
            self.failed |= process.essential
        if process.essential and status >= 0:
            self.stop()

    def _signal_all(self, number: int) -> None:
        for _, child in self._running:
            child.send_signal(number)

    def _relay_lines(self, descriptor: int) -> None:
        with open(descriptor, errors="replace") as lines:
            for line in lines:
                self._say(line.rstrip())


def _start(process: Process, output: int) -> subprocess.Popen:
    return subprocess.Popen(
        process.command,
        stdin=subprocess.DEVNULL,
        stdout=output,
        stderr=output,
        # Until a node has its own handler, a Ctrl-C would print a traceback. Our SIGTERM ends it quietly instead.
        preexec_fn=lambda: signal.signal(signal.SIGINT, signal.SIG_IGN),
    )
