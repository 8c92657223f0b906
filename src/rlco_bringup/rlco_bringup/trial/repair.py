"""Copies every whole message of a cut-off or damaged MCAP bag into a new one."""

import shutil
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path

from mcap.records import Channel, Chunk, McapRecord, Message, Schema
from mcap.stream_reader import StreamReader, breakup_chunk
from rosbags.interfaces import Connection
from rosbags.typesys import Stores, TypesysError, get_types_from_msg, get_typestore

from rlco_bringup.trial.bag import mcap_files
from rlco_bringup.trial.writer import BagWriter
from rlco_policy.errors import RlcoError
from rlco_policy.user_files import MEGABYTE

_LARGEST_RECORD = 256 * MEGABYTE
_UNKNOWN_HASH = "RIHS01_" + "0" * 64


@dataclass
class Repair:
    bag: str
    messages: int = 0
    seconds: float = 0.0
    damaged_chunks: int = 0
    """Left out from the middle."""
    unread_bytes: int = 0
    """Beyond the last whole record."""


def repair(source: Path, folder: Path) -> Repair:
    """`source` is only read."""
    files = mcap_files(source)
    if not files:
        raise RlcoError(f"{source}: holds no .mcap file; a SQLite bag needs no repair before `rlco trial report`")
    result, bag = Repair(str(folder)), BagWriter(folder)
    bag.open()
    try:
        for file in files:
            _copy(_records(file, result), bag)
        result.messages, result.seconds = sum(bag.counts.values()), (bag.max_timestamp - bag.min_timestamp) / 1e9
        if not result.messages:
            raise RlcoError(f"{source}: not one whole MCAP message is left in it")
        bag.close()
    except BaseException:
        shutil.rmtree(folder)
        bag.abort()
        raise
    return result


def _records(file: Path, result: Repair) -> Iterator[McapRecord]:
    # Damage surfaces from mcap, zstd, lz4, struct and UTF-8, whose errors share no narrower base than Exception.
    with file.open("rb") as stream:
        whole = 0
        with suppress(Exception):
            for record in StreamReader(stream, emit_chunks=True, record_size_limit=_LARGEST_RECORD).records:
                whole = stream.tell()
                try:
                    yield from breakup_chunk(record, validate_crc=True) if isinstance(record, Chunk) else [record]
                except Exception:
                    result.damaged_chunks += 1
            whole = stream.tell()
        result.unread_bytes += file.stat().st_size - whole


def _copy(records: Iterator[McapRecord], bag: BagWriter) -> None:
    schemas: dict[int, Schema] = {}
    connections: dict[int, Connection] = {}
    for record in records:
        if isinstance(record, Message):
            if connection := connections.get(record.channel_id):
                bag.write(connection, record.log_time, record.data)
        elif isinstance(record, Schema):
            schemas[record.id] = record
        elif isinstance(record, Channel) and record.schema_id in schemas:
            connections[record.id] = _connect(bag, record, schemas[record.schema_id])


def _connect(bag: BagWriter, channel: Channel, schema: Schema) -> Connection:
    for connection in bag.connections:
        if (connection.topic, connection.msgtype) == (channel.topic, schema.name):
            return connection
    definition, digest = schema.data.decode(errors="replace"), _UNKNOWN_HASH
    with suppress(TypesysError, KeyError):  # a definition in IDL, or none
        types = get_typestore(Stores.EMPTY)
        types.register(get_types_from_msg(definition, schema.name))
        digest = types.hash_rihs01(schema.name)
    return bag.add_connection(channel.topic, schema.name, msgdef=definition, rihs01=digest)
