"""The policy loader: takes files from `/rlco/load_policy` and the watched folder, vets them, and offers them on.

It has a process of its own, so that nothing about a file, its size included, can hold up the policy node.
"""

import array
import os
import sys
import tempfile
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path
from typing import Annotated, TypeVar

from pydantic import Field
from rclpy.executors import SingleThreadedExecutor
from rclpy.node import Node
from rclpy.qos import DurabilityPolicy, QoSProfile
from std_srvs.srv import Trigger

from rlco_msgs.msg import PolicyFile, PolicyStatus
from rlco_msgs.srv import LoadPolicy, OfferPolicy
from rlco_policy.errors import RlcoError
from rlco_policy.nodes.calls import SWAP_TIMEOUT, call
from rlco_policy.nodes.parameters import read_parameters
from rlco_policy.nodes.qos import RELIABLE
from rlco_policy.nodes.runner import run, steady_timer
from rlco_policy.nodes.settings import InferenceProvider, PolicyPath
from rlco_policy.policy_format import MAX_POLICY_MB, policy_id
from rlco_policy.shelf import Shelf
from rlco_policy.text import printable
from rlco_policy.user_files import read_bytes
from rlco_policy.vetting import vet
from rlco_policy.watched_folder import WatchedFolder

Response = TypeVar("Response", LoadPolicy.Response, Trigger.Response)
_RECENT_FILES = QoSProfile(depth=4, durability=DurabilityPolicy.TRANSIENT_LOCAL)
_POLL_PERIOD = 0.5


@dataclass(frozen=True)
class LoaderParameters:
    policy: PolicyPath
    provider: InferenceProvider = "cpu"
    watch: Annotated[str, Field(description="A folder whose new *.onnx files are swapped in; empty for none")] = ""
    simulated: Annotated[bool, Field(description="Watched files need not wait for the operator's button")] = False


class LoaderNode(Node):
    def __init__(self) -> None:
        super().__init__("policy_loader")
        self._settings = settings = read_parameters(self, LoaderParameters)
        self._folder = WatchedFolder(Path(settings.watch).absolute()) if settings.watch else None
        first = Path(settings.policy).name, read_bytes(Path(settings.policy), MAX_POLICY_MB)
        self._shelf = Shelf(*first)
        self._waiting: tuple[str, bytes] | None = None

        self._files = self.create_publisher(PolicyFile, "/rlco/policy_file", _RECENT_FILES)
        self._status = self.create_publisher(PolicyStatus, "/rlco/loader_status", RELIABLE)
        self._announce(*first)
        # A service's callback cannot wait for an answer on the executor that is running it.
        link = Node("_policy_loader_link", use_global_arguments=False, start_parameter_services=False)
        self._offers = link.create_client(OfferPolicy, "/rlco/_offer_policy")
        self._link_executor = SingleThreadedExecutor()
        self._link_executor.add_node(link)
        self.create_service(LoadPolicy, "/rlco/load_policy", lambda ask, out: _answer(out, lambda: self._load(ask)))
        self.create_service(Trigger, "/rlco/next_policy", lambda _, out: _answer(out, self._next))
        if self._folder:
            steady_timer(self, _POLL_PERIOD, lambda: _answer(Trigger.Response(), self._poll))

    def _load(self, request: LoadPolicy.Request) -> str:
        if not (request.path or request.data):
            raise RlcoError("give either a path or the file's bytes")
        name = Path(request.path).name[:255] or "uploaded policy"
        data = self._vet(name, request.data.tobytes() or Path(request.path))
        message = self._offer(name, data)
        self._shelf.add(name, data)
        return message

    def _next(self) -> str:
        if self._waiting:
            waiting, self._waiting = self._waiting, None
            self._report("")
            return self._offer(*waiting)
        if not (following := self._shelf.turn(self._folder.files if self._folder else [])):
            self._report(refusal := "there is no other policy; swap one in, or watch a folder")
            raise RlcoError(refusal)
        return self._offer(following[0], self._vet(*following))

    def _poll(self) -> str:
        if not (path := self._folder and self._folder.poll()):
            return ""
        published = path.name, self._vet(path.name, path)
        if self._settings.simulated:
            return self._offer(*published)
        self._waiting = published
        self._report(f"{path.name} waits for the next-policy button")
        return ""

    def _vet(self, name: str, source: bytes | Path) -> bytes:
        try:
            data = read_bytes(source, MAX_POLICY_MB) if isinstance(source, Path) else source
            vet(data, printable(name), self._settings.provider, hot_swap=True)
        except (RlcoError, OSError) as error:
            self._report(refusal := f"refused {error}")
            raise RlcoError(refusal) from error
        return data

    def _offer(self, name: str, data: bytes) -> str:
        """The policy node reads a private copy, so what runs is what was vetted, whatever becomes of the original."""
        self._announce(name, data)
        with tempfile.NamedTemporaryFile(suffix=".onnx") as copy:
            Path(copy.name).write_bytes(data)
            request = OfferPolicy.Request(path=copy.name, name=printable(name))
            answer = call(self._offers, request, self._link_executor, SWAP_TIMEOUT)
        if answer is None:
            raise RlcoError("the policy node does not answer")
        if not answer.success:
            raise RlcoError(answer.message)
        self._shelf.current = name
        return answer.message

    def _announce(self, name: str, data: bytes) -> None:
        stamp = self.get_clock().now().to_msg()
        self._files.publish(
            PolicyFile(stamp=stamp, id=policy_id(data), name=printable(name), data=array.array("B", data))
        )

    def _report(self, event: str) -> None:
        waiting = printable(self._waiting[0]) if self._waiting else ""
        self._status.publish(PolicyStatus(waiting=waiting, event=printable(event)))


def _answer(response: Response, work: Callable[[], str]) -> Response:
    try:
        response.success, response.message = True, work()
    except (RlcoError, OSError) as error:
        response.message = printable(str(error))
    return response


if __name__ == "__main__":
    os.nice(10)  # vetting inherits this, and so yields the CPU to the control loop
    sys.exit(run(LoaderNode))
