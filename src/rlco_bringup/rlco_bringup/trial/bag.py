"""Reading a rosbag2, ours or a plain `ros2 bag record`. Messages are decoded by the bag's own definitions."""

from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path
from shlex import quote
from typing import Any

import numpy as np
from rosbags.interfaces import MessageDefinitionFormat
from rosbags.rosbag2 import Reader
from rosbags.typesys import Stores, get_types_from_msg, get_typestore

from rlco_bringup.trial import topics
from rlco_bringup.trial.topics import Topic
from rlco_policy import wire
from rlco_policy.errors import RlcoError
from rlco_policy.user_files import read_bytes

WIRE_TYPES = {topics.LOW_STATE: wire.LOW_STATE, topics.LOW_CMD: wire.LOW_CMD}
"""Known without definitions, which Humble's SQLite bags lack."""
_BATCH = 4096
_MCAP_MAGIC = b"\x89MCAP0\r\n"


def mcap_files(path: Path) -> list[Path]:
    """Those of a bag's folder, in the order of their writing; or the one that `path` is."""
    if not path.exists():
        raise RlcoError(f"{path}: no such bag")
    found = path.glob("*.mcap") if path.is_dir() else [path] * (path.suffix == ".mcap")
    return sorted((file for file in found if file.is_file()), key=lambda file: (len(file.name), file.name))


class Bag:
    """Times are seconds since the first message."""

    def __init__(self, path: Path) -> None:
        self.path = path
        with self._explaining_damage():
            self._reader = reader = Reader(_openable(path))
            reader.open()
            known = {(topic.name, topic.type): topic for topic in topics.RECORDED}
            self._connections = {
                connection.id: (topic, connection)
                for connection in reader.connections
                if (topic := known.get((connection.topic, connection.msgtype)))
                and connection.msgcount
                and (topic in WIRE_TYPES or connection.msgdef.format == MessageDefinitionFormat.MSG)
            }
            self.topics = {topic for topic, _ in self._connections.values()}
            self._types = get_typestore(Stores.EMPTY)
            version = int((reader.storage.metadata.custom or {}).get(topics.FORMAT_KEY, topics.FORMAT))
            self.start_ns, self.duration = int(reader.start_time), reader.duration / 1e9
        if version > topics.FORMAT:
            raise RlcoError(f"{path}: trial format {version}, but this release reads {topics.FORMAT}; upgrade rlco")
        if not self.topics & {topics.LOW_STATE, topics.JOINT_TARGET}:
            raise RlcoError(f"{path}: holds no {topics.LOW_STATE.type} on {topics.LOW_STATE.name}; is it of a Go2?")

    def close(self) -> None:
        self._reader.close()

    def payloads(
        self, wanted: Sequence[Topic], span: tuple[float, float] | None = None
    ) -> Iterator[tuple[Topic, float, bytes]]:
        chosen = [connection for topic, connection in self._connections.values() if topic in wanted]
        if not chosen:
            return  # To rosbags, no connections mean all of them.
        start, stop = (self.start_ns + round(edge * 1e9) for edge in span) if span else (None, None)
        with self._explaining_damage():
            for connection, stamp, payload in self._reader.messages(chosen, start, stop):
                yield self._connections[connection.id][0], (stamp - self.start_ns) / 1e9, payload

    def batches(
        self, wanted: Sequence[Topic], span: tuple[float, float] | None = None
    ) -> Iterator[tuple[Topic, np.ndarray, Any]]:
        """Each topic's times and decoded messages, a few thousand at once."""
        pending: dict[Topic, tuple[list[float], list[bytes]]] = {topic: ([], []) for topic in wanted}
        for topic, time, payload in self.payloads(wanted, span):
            times, payloads = pending[topic]
            times.append(time)
            payloads.append(payload)
            if len(times) == _BATCH or topic is topics.POLICY_FILE:
                yield topic, np.array(times), self.decode(topic, payloads)
                pending[topic] = [], []
        for topic, (times, payloads) in pending.items():
            if times:
                yield topic, np.array(times), self.decode(topic, payloads)

    def messages(self, topic: Topic) -> Iterator[tuple[float, Any]]:
        for _, times, messages in self.batches([topic]):
            yield from zip(times.tolist(), messages, strict=True)

    def decode(self, topic: Topic, payloads: Sequence[bytes]) -> Any:
        """A record array of Unitree's messages, or a list of any others."""
        if dtype := WIRE_TYPES.get(topic):
            if (shortest := min(map(len, payloads))) < dtype.itemsize:
                raise RlcoError(f"{self.path}: a message on {topic.name} has {shortest} bytes, not {dtype.itemsize}")
            return np.frombuffer(b"".join([payload[: dtype.itemsize] for payload in payloads]), dtype)
        with self._explaining_damage():
            if topic.type not in self._types.types:
                definition = next(c.msgdef.data for known, c in self._connections.values() if known is topic)
                self._types.register(get_types_from_msg(definition, topic.type))
            return [self._types.deserialize_cdr(payload, topic.type) for payload in payloads]

    @contextmanager
    def _explaining_damage(self) -> Iterator[None]:
        try:
            yield
        except RlcoError:
            raise
        except Exception as error:  # Damage surfaces from zstd, SQLite, struct and YAML, which share no narrower base.
            cause = " ".join(str(error).split())[:200].rstrip(".") or type(error).__name__
            cure = f"; try `rlco trial repair {quote(str(self.path))}`" if mcap_files(self.path) else ""
            raise RlcoError(f"{self.path}: not a readable bag ({cause}){cure}") from error


def _openable(path: Path) -> Path:
    """What rosbags can open: a folder with its metadata, or one storage file."""
    if any(map(_was_cut_off, mcap_files(path))):
        raise RlcoError(f"{path}: the recording was cut off; run `rlco trial repair {quote(str(path))}`")
    if not path.is_dir():
        if path.suffix not in (".mcap", ".db3") or not path.is_file():
            raise RlcoError(f"{path}: not a bag; give a bag's folder, or its .mcap or .db3 file")
        return path
    if (metadata := path / "metadata.yaml").exists():
        read_bytes(metadata, limit_mb=1)
        return path
    match [*mcap_files(path), *path.glob("*.db3")]:
        case [only]:
            return only
        case []:
            inner = max(path.glob("*/*.mcap"), default=None)
            raise RlcoError(f"{path}: not a bag" + (f"; did you mean {inner.parent}?" if inner else ""))
    raise RlcoError(f"{path}: has no metadata.yaml; give one of its files, or run `ros2 bag reindex` on it")


def _was_cut_off(file: Path) -> bool:
    with file.open("rb") as stream:
        head = stream.read(len(_MCAP_MAGIC))
        stream.seek(max(file.stat().st_size - len(_MCAP_MAGIC), len(_MCAP_MAGIC)))
        return head == _MCAP_MAGIC != stream.read()
