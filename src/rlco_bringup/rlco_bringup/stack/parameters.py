"""The user's parameter file. ROS would ignore a misspelt name in it, so it is checked against the nodes' schemas."""

from dataclasses import dataclass, fields, replace
from pathlib import Path
from pkgutil import resolve_name
from typing import Any

from rlco_bringup.stack.node_list import Process
from rlco_policy.errors import RlcoError
from rlco_policy.user_files import read_yaml, strict_schema, validate

_NODES = {
    "bridge": ("bridge", "rlco_policy.nodes.bridge:BridgeParameters"),
    "go2_sim": ("go2_sim", "rlco_bringup.simulation.conditions:Conditions"),
}
"""By node name: its process and its schema."""


@strict_schema
@dataclass
class _Section:
    ros__parameters: dict[str, Any]


def with_parameter_file(processes: list[Process], path: Path) -> list[Process]:
    by_name = {process.name: process for process in processes}
    for node, section in validate(dict[str, _Section], read_yaml(path), path).items():
        if node.lstrip("/") not in _NODES:
            raise RlcoError(
                f"{path}: no node {node!r} takes parameters from this file; choose from {', '.join(_NODES)}"
            )
        name, schema = _NODES[node.lstrip("/")]
        if process := by_name.get(name):
            values = _checked(section.ros__parameters, resolve_name(schema), process, f"{path}: {node}")
            by_name[name] = replace(process, parameters=process.parameters | values)
    return list(by_name.values())


def _checked(values: dict[str, Any], schema: Any, process: Process, source: str) -> dict[str, Any]:
    known = [field.name for field in fields(schema) if field.name not in process.parameters]
    for key in values:
        if key in process.parameters:
            raise RlcoError(f"{source}: {key} follows from the launch arguments; set it there")
        if key not in known:
            raise RlcoError(f"{source}: unknown parameter {key}; choose from {', '.join(known)}")
    parameters = validate(schema, values, source)
    return {key: getattr(parameters, key) for key in values}
