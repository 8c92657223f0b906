"""The recorder node: hands the stack's messages, still serialised, to a `Recording`."""

import sys
from dataclasses import dataclass
from functools import partial
from importlib import import_module
from pathlib import Path
from typing import Annotated

from ament_index_python import get_package_share_path
from pydantic import Field
from rclpy.node import Node
from rclpy.qos import DurabilityPolicy, QoSProfile, ReliabilityPolicy
from rosbags.interfaces import Nodetype
from rosbags.typesys import Stores, get_types_from_msg, get_typestore
from rosbags.typesys.store import Typestore

from rlco_bringup.trial.recording import Recording
from rlco_bringup.trial.topics import LOW_STATE, RECORDED
from rlco_msgs.msg import RecorderStatus
from rlco_policy.nodes.parameters import read_parameters
from rlco_policy.nodes.qos import RELIABLE
from rlco_policy.nodes.runner import run, steady_timer

# Deep, so that a moment without the processor loses nothing.
_QOS = {
    "stream": QoSProfile(depth=1000, reliability=ReliabilityPolicy.BEST_EFFORT),
    "reliable": QoSProfile(depth=100),
    "latched": QoSProfile(depth=100, durability=DurabilityPolicy.TRANSIENT_LOCAL),
}
_HEARTBEAT_PERIOD = 0.5


@dataclass(frozen=True)
class RecorderParameters:
    directory: Annotated[str, Field(description="Where each trial gets a folder of its own", min_length=1)]


class RecorderNode(Node):
    def __init__(self) -> None:
        super().__init__("recorder")
        directory = Path(read_parameters(self, RecorderParameters).directory).expanduser().absolute()
        self._recording = Recording(directory, RECORDED, installed_types())
        for topic in RECORDED:
            package, _, name = topic.type.split("/")
            message_class = getattr(import_module(f"{package}.msg"), name)
            self.create_subscription(
                message_class, topic.name, partial(self._recording.add, topic), _QOS[topic.delivery], raw=True
            )
        self._status = self.create_publisher(RecorderStatus, "/rlco/recorder_status", RELIABLE)
        steady_timer(self, _HEARTBEAT_PERIOD, self._report)
        print(f"Recording to {self._recording.folder}", flush=True)

    def destroy_node(self) -> None:
        self._recording.close()
        super().destroy_node()

    def _report(self) -> None:
        recording = self._recording
        status = RecorderStatus(stamp=self.get_clock().now().to_msg(), path=str(recording.folder))
        status.problem = recording.problem or ("" if LOW_STATE in recording.heard else "the recorder hears no robot")
        status.written, status.dropped = recording.written, recording.dropped
        self._status.publish(status)


def installed_types() -> Typestore:
    """The recorded topics' types, from the `.msg` files of this ROS install."""
    types = get_typestore(Stores.EMPTY)
    wanted = [topic.type for topic in RECORDED]
    while wanted:
        if (name := wanted.pop()) in types.types:
            continue
        package, _, file = name.partition("/")
        parsed = get_types_from_msg((get_package_share_path(package) / f"{file}.msg").read_text("utf-8"), name)
        types.register(parsed)
        for _, field in parsed[name][1]:
            element = field[1][0] if field[0] in (Nodetype.ARRAY, Nodetype.SEQUENCE) else field
            if element[0] == Nodetype.NAME:
                wanted.append(element[1])
    return types


if __name__ == "__main__":
    sys.exit(run(RecorderNode))
