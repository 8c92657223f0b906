import errno
import random
import shutil
import threading
import time
from types import SimpleNamespace

import mcap.reader
import pytest
from rosbags.typesys import Stores, get_typestore
from support.bags import messages

from rlco_bringup.trial import recording as recording_module
from rlco_bringup.trial.recording import Recording
from rlco_bringup.trial.topics import Topic
from rlco_bringup.trial.writer import BagWriter
from rlco_policy.errors import RlcoError

STREAM, NOTES = Topic("/stream", "std_msgs/msg/String"), Topic("/notes", "std_msgs/msg/String", "reliable")
TYPES = get_typestore(Stores.ROS2_HUMBLE)


def start(directory):
    return Recording(directory, (STREAM, NOTES), TYPES)


def wait_for(condition):
    deadline = time.monotonic() + 20
    while not condition():
        assert time.monotonic() < deadline
        time.sleep(0.01)


def test_a_closed_trial_opens_in_the_mcap_reference_reader(tmp_path):
    recording = start(tmp_path)
    recording.add(STREAM, b"one")
    recording.close()
    assert (recording.folder / "metadata.yaml").exists()
    with next(recording.folder.glob("*.mcap")).open("rb") as file:
        [(schema, channel, message)] = mcap.reader.make_reader(file, validate_crcs=True).iter_messages()
    assert (schema.encoding, channel.topic, channel.message_encoding, message.data) == (
        "ros2msg",
        "/stream",
        "cdr",
        b"one",
    )


def test_a_flipped_bit_does_not_pass_for_a_reading(tmp_path):
    recording, reading = start(tmp_path), random.Random(0).randbytes(2000)  # Stored as it is: it does not compress.
    recording.add(STREAM, reading)
    recording.close()
    [file] = recording.folder.glob("*.mcap")
    content = bytearray(file.read_bytes())
    content[content.index(reading[1000:1010])] ^= 1
    file.write_bytes(content)
    with pytest.raises(Exception, match="checksum"):
        messages(recording.folder)


def test_trials_begun_in_the_same_second_get_their_own_folders(tmp_path, monkeypatch):
    monkeypatch.setattr(time, "strftime", lambda _: "trial")
    for _ in range(2):
        start(tmp_path).close()
    assert sorted(path.name for path in tmp_path.iterdir()) == ["trial", "trial-2"]


def test_a_wall_clock_that_jumps_back_does_not_reorder_the_bag(tmp_path, monkeypatch):
    recording = start(tmp_path)
    recording.add(STREAM, b"first")
    monkeypatch.setattr(time, "time_ns", lambda: 1)
    recording.add(STREAM, b"second")
    recording.close()
    assert [payload for _, _, payload in messages(recording.folder)] == [b"first", b"second"]


def test_a_slow_disk_holds_up_no_caller_and_costs_only_streams(tmp_path, monkeypatch):
    stuck, freed, flush = threading.Event(), threading.Event(), BagWriter.flush
    monkeypatch.setattr(BagWriter, "flush", lambda bag: (stuck.set(), freed.wait(), flush(bag)))
    monkeypatch.setattr(recording_module, "QUEUE_LIMIT", 10)
    recording = start(tmp_path)
    stuck.wait()
    for _ in range(25):
        recording.add(STREAM, b"state")
    recording.add(NOTES, b"marker")
    wait_for(lambda: recording.problem == "recording lags: the disk is too slow")
    freed.set()
    wait_for(lambda: recording.problem == "the disk was too slow: 15 messages are lost")
    recording.close()
    assert [payload for _, _, payload in messages(recording.folder)] == [b"state"] * 10 + [b"marker"]


def test_a_disk_that_is_nearly_full_ends_the_trial_with_a_whole_bag(tmp_path, monkeypatch):
    recording = start(tmp_path)
    recording.add(STREAM, b"kept")
    monkeypatch.setattr(shutil, "disk_usage", lambda _: SimpleNamespace(free=10**6))
    wait_for(lambda: recording.problem == "recording stopped: the disk is full")
    recording.add(STREAM, b"lost")
    recording.close()
    assert [payload for _, _, payload in messages(recording.folder)] == [b"kept"] and recording.dropped == 1


def test_a_failed_write_shows_as_the_problem(tmp_path, monkeypatch):
    def fail(_):
        raise OSError(errno.EIO, "Input/output error")

    monkeypatch.setattr(BagWriter, "flush", fail)
    recording = start(tmp_path)
    wait_for(lambda: recording.problem == "recording stopped: Input/output error")
    recording.close()


def test_a_place_that_cannot_be_written_is_named(tmp_path):
    (tmp_path / "file").touch()
    with pytest.raises(RlcoError, match=r"cannot record in .*file: Not a directory"):
        start(tmp_path / "file")
