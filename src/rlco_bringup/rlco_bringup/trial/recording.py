"""A trial being recorded. Messages go through a bounded queue to a thread, so no caller ever waits for the disk."""

import contextlib
import os
import shutil
import threading
import time
from collections import deque
from collections.abc import Sequence
from pathlib import Path

from rosbags.typesys.store import Typestore

from rlco_bringup.trial.names import unused
from rlco_bringup.trial.topics import POLICY_FILE, Topic
from rlco_bringup.trial.writer import BagWriter
from rlco_policy.errors import RlcoError
from rlco_policy.user_files import MEGABYTE

FLUSH_PERIOD = 0.1
RESERVE_MB = 100
"""Recording ends with this much of the disk free: room to close the bag, and for the rest of the machine."""
QUEUE_LIMIT = 30_000
"""Messages: about 25 s and 30 MB."""
_SLOW_AFTER = 1.0
_SYNC_PERIOD = 2.0
_STAMP_END = 12


class Recording:
    """Starts a new folder in `directory`. `types` must know every topic's type."""

    def __init__(self, directory: Path, topics: Sequence[Topic], types: Typestore) -> None:
        self.written = self.dropped = 0
        self._queue: deque[tuple[Topic, int, bytes]] = deque()
        self.heard: set[Topic] = set()
        self._policies: set[int] = set()
        self._failure = ""
        self._flushed_at = time.monotonic()
        # A wall clock that jumps, as a Jetson's does on finding a network, must not reorder the bag.
        self._epoch = time.time_ns() - time.monotonic_ns()
        try:
            self.folder = unused(directory, time.strftime("trial-%Y%m%d-%H%M%S"))
            self._bag = BagWriter(self.folder)
            self._bag.open()
        except OSError as error:
            raise RlcoError(f"cannot record in {directory}: {error.strerror}") from error
        self._connections = {
            topic: self._bag.add_connection(topic.name, topic.type, typestore=types) for topic in topics
        }
        self._closing = threading.Event()
        self._writer = threading.Thread(target=self._write_until_closed, daemon=True)
        self._writer.start()
        threading.Thread(target=self._sync_until_closed, daemon=True).start()

    @property
    def problem(self) -> str:
        if self._failure:
            return self._failure
        if time.monotonic() - self._flushed_at > _SLOW_AFTER:
            return "recording lags: the disk is too slow"
        return f"the disk was too slow: {self.dropped} messages are lost" if self.dropped else ""

    def add(self, topic: Topic, payload: bytes) -> None:
        """`payload` is the serialised message."""
        self.heard.add(topic)
        if self._failure or (topic.delivery == "stream" and len(self._queue) >= QUEUE_LIMIT):
            self.dropped += 1
        elif topic is not POLICY_FILE or self._is_new_policy(payload):
            self._queue.append((topic, self._epoch + time.monotonic_ns(), payload))

    def close(self) -> None:
        self._closing.set()
        self._writer.join()

    def _is_new_policy(self, payload: bytes) -> bool:
        known = len(self._policies)
        self._policies.add(hash(payload[_STAMP_END:]))
        return len(self._policies) > known

    def _write_until_closed(self) -> None:
        try:
            while not self._closing.wait(FLUSH_PERIOD):
                self._write_queued()
                if shutil.disk_usage(self.folder).free < RESERVE_MB * MEGABYTE:
                    self._failure = "recording stopped: the disk is full"
                    break
            self._write_queued()
            self._bag.close()
        except OSError as error:
            self._failure = f"recording stopped: {error.strerror}"
            self._queue.clear()

    def _write_queued(self) -> None:
        for _ in range(len(self._queue)):
            topic, stamp, payload = self._queue.popleft()
            self._bag.write(self._connections[topic], stamp, payload)
            self.written += 1
        self._bag.flush()
        self._flushed_at = time.monotonic()

    def _sync_until_closed(self) -> None:
        """Against a pulled battery. It has a thread of its own because it can take longer than a flush may."""
        with contextlib.suppress(OSError), next(self.folder.glob("*.mcap")).open("rb") as file:
            while not self._closing.wait(_SYNC_PERIOD):
                os.fdatasync(file)
