"""A status line that stays beneath the nodes' messages."""

import math
import os
import shutil
import threading
from typing import TextIO

_CLEAR_LINE = "\r\x1b[K"
_LOG_PERIOD = 2.0
"""Seconds between status lines where there is no terminal to redraw."""


class Screen:
    def __init__(self, stream: TextIO) -> None:
        self._stream = stream
        self._live = stream.isatty()
        self._status = ""
        self._logged_at = -math.inf
        self._lock = threading.Lock()

    def say(self, line: str) -> None:
        with self._lock:
            self._write(f"{_CLEAR_LINE}{line}\n{self._status}" if self._live else f"{line}\n")

    def show(self, status: str, now: float) -> None:
        with self._lock:
            if self._live:
                self._status = status[: shutil.get_terminal_size().columns - 1]
                self._write(_CLEAR_LINE + self._status)
            elif status and now - self._logged_at >= _LOG_PERIOD:
                self._logged_at = now
                self._write(f"{status}\n")

    def _write(self, text: str) -> None:
        try:
            self._stream.write(text)
            self._stream.flush()
        except OSError:  # The terminal has gone, as with a dropped SSH link, and the robot must still be put down.
            os.dup2(os.open(os.devnull, os.O_WRONLY), self._stream.fileno())
