"""Times `rlco trial` on a bag of any length, made by repeating the walk in a recorded trial."""

import itertools
import os
import subprocess
import sys
import tempfile
import time
from pathlib import Path

import tyro
from rosbags.rosbag2 import Reader

from rlco_bringup.trial import topics
from rlco_bringup.trial.recording import FLUSH_PERIOD
from rlco_bringup.trial.writer import BagWriter


def repeat(source: Path, folder: Path, seconds: float) -> None:
    """From the first policy step to the end, again and again, in chunks as the recorder writes them."""
    with Reader(source) as reader, BagWriter(folder) as bag:
        copies = {
            c.id: bag.add_connection(c.topic, c.msgtype, msgdef=c.msgdef.data, rihs01=c.digest)
            for c in reader.connections
        }
        messages = [(copies[c.id], stamp, payload) for c, stamp, payload in reader.messages()]
        start = next(stamp for c, stamp, _ in messages if c.topic == topics.JOINT_TARGET.name)
        walk, flushed = [], 0
        for connection, stamp, payload in messages:
            if connection.topic in (topics.POLICY_FILE.name, topics.PARAMETERS.name):
                bag.write(connection, start, payload)
            elif stamp >= start:
                walk.append((connection, stamp - start, payload))
        for lap in itertools.count(0, walk[-1][1] + 1):
            for connection, offset, payload in walk:
                if (elapsed := lap + offset) > seconds * 1e9:
                    return
                bag.write(connection, start + elapsed, payload)
                if elapsed - flushed > FLUSH_PERIOD * 1e9:
                    bag.flush()
                    flushed = elapsed


def measure(*arguments: object) -> None:
    began = time.monotonic()
    command = [sys.executable, "-m", "rlco_bringup", "trial", *map(str, arguments)]
    _, status, usage = os.wait4(subprocess.Popen(command, stdout=subprocess.DEVNULL).pid, 0)
    wall, cpu = time.monotonic() - began, usage.ru_utime + usage.ru_stime
    assert status == 0, f"{arguments[0]} failed"
    print(f"{arguments[0]:<7}{wall:6.1f} s ({cpu:.1f} s of CPU) {usage.ru_maxrss / 1000:6.0f} MB")


def main(trial: Path, /, seconds: float = 3600, keep: Path | None = None) -> None:
    """Time report, replay and repair.

    Args:
        trial: A recorded trial in which the robot walks.
        seconds: The length of the bag to make of it.
        keep: Leave that bag in this folder; if it is there already, use it.
    """
    with tempfile.TemporaryDirectory() as name:
        scratch = Path(name)
        bag = keep or scratch / "bag"
        if not bag.exists():
            repeat(trial, bag, seconds)
        print(f"{sum(file.stat().st_size for file in bag.iterdir()) / 1e6:.0f} MB on disk")
        measure("report", bag, "--out", scratch / "report.html")
        measure("replay", bag)
        measure("repair", bag, "--out", scratch / "repaired")


if __name__ == "__main__":
    tyro.cli(main)
