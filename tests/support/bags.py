"""The stored trial, variations on it, and `rlco trial` run in this process."""

import json
import sys
from contextlib import closing
from pathlib import Path
from unittest import mock

from rosbags.rosbag2 import Reader, StoragePlugin, Writer

from rlco_bringup import cli
from rlco_bringup.trial.bag import Bag
from rlco_bringup.trial.survey import Survey

TRIAL = Path(__file__).parents[1] / "fixtures" / "trial-1"
"""Format 1: three seconds with a swap, a marker and a motor fault. Every later release must open it."""
SWAPPED_IN = "<img src=x>$a$ & b.onnx"
MARKER = "<script>alert(1)</script> Stufe 3 \N{RIGHTWARDS ARROW} gestolpert"
PLAIN = ("/lowstate", "/lowcmd")


def messages(bag=TRIAL):
    """A list of (topic, stamp, payload)."""
    with Reader(bag) as reader:
        return [(connection.topic, stamp, bytes(payload)) for connection, stamp, payload in reader.messages()]


def write_bag(folder, content, storage=StoragePlugin.MCAP):
    """As `ros2 bag record` would, with the stored trial's message types."""
    names = {topic for topic, _, _ in content}
    with Reader(TRIAL) as reader, Writer(folder, version=9, storage_plugin=storage) as bag:
        connections = {
            c.topic: bag.add_connection(c.topic, c.msgtype, msgdef=c.msgdef.data, rihs01=c.digest)
            for c in reader.connections
            if c.topic in names
        }
        for topic, stamp, payload in content:
            bag.write(connections[topic], stamp, payload)
    return folder


def survey(path):
    with closing(Bag(path)) as bag:
        return Survey(bag)


def trial(*arguments):
    """The exit status."""
    with mock.patch.object(sys, "argv", ["rlco", "trial", *map(str, arguments)]):
        return cli.main()


def trial_json(capsys, *arguments):
    capsys.readouterr()
    assert trial(*arguments, "--json") == 0
    return json.loads(capsys.readouterr().out)


def refusal(capsys, *arguments):
    """The one line with which the command fails."""
    assert trial(*arguments) == 1
    [line] = capsys.readouterr().err.splitlines()
    return line
