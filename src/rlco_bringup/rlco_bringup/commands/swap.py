"""`rlco swap`"""

import array
import json as json_format
from pathlib import Path
from typing import Any

import tyro
from std_srvs.srv import Trigger

from rlco_bringup.destination import DestinationFlags
from rlco_msgs.srv import LoadPolicy
from rlco_policy.errors import RlcoError
from rlco_policy.nodes.calls import SWAP_TIMEOUT, call
from rlco_policy.nodes.runner import tool_node
from rlco_policy.policy_format import MAX_POLICY_MB
from rlco_policy.text import printable
from rlco_policy.user_files import read_bytes


def swap(
    file: Path | None = None,
    /,
    *,
    destination: DestinationFlags,
    rollback: tyro.conf.FlagCreatePairsOff[bool] = False,
    json: tyro.conf.FlagCreatePairsOff[bool] = False,
) -> int:
    """Hot-swap the running policy. Returns once the new one is in use, or has been refused.

    Args:
        file: A policy on this machine. Its bytes are sent, so the nodes may run on another.
        rollback: Go back to the policy before the one in use, instead.
        json: Print the outcome as JSON.
    """
    if rollback == (file is not None):
        raise RlcoError("name a policy file, or say --rollback")
    destination.join()
    response = _ask(Trigger, "/rlco/rollback", Trigger.Request()) if file is None else _load(file)
    if json:
        print(json_format.dumps({"success": response.success, "message": response.message}))
    if not response.success:
        raise RlcoError(response.message)
    if not json:
        print(response.message)
    return 0


def _load(file: Path) -> Any:
    data = read_bytes(file, MAX_POLICY_MB)
    if not data:  # the service would take the name for a path on its own machine
        raise RlcoError(f"{file}: the file is empty")
    return _ask(
        LoadPolicy, "/rlco/load_policy", LoadPolicy.Request(path=printable(file.name), data=array.array("B", data))
    )


def _ask(service_type: type, name: str, request: Any) -> Any:
    with tool_node("swap") as (node, executor):
        response = call(node.create_client(service_type, name), request, executor, SWAP_TIMEOUT)
    if response is None:
        raise RlcoError(f"nothing answers {name}; start the stack with `rlco walk`, on the same ROS_DOMAIN_ID")
    return response


def main(argv: list[str]) -> int:
    return tyro.cli(swap, args=argv, prog="rlco swap")
