"""ROS parameters from a dataclass, so that each has its type, default, description and limits in one place."""

from dataclasses import fields
from typing import Any, TypeVar

from pydantic import TypeAdapter
from rcl_interfaces.msg import ParameterDescriptor, ParameterEvent
from rclpy.node import Node

from rlco_policy.nodes.qos import LATCHED
from rlco_policy.user_files import validate

T = TypeVar("T")


def read_parameters(node: Node, schema: type[T], read_only: bool = True) -> T:
    """Declares each field of the dataclass `schema` as a parameter, and checks the values that were given.

    Describe and limit a field with `Annotated[float, pydantic.Field(description=..., gt=...)]`.
    """
    properties = TypeAdapter(schema).json_schema()["properties"]
    values: dict[str, Any] = {}
    for field in fields(schema):  # type: ignore[arg-type]
        about = properties[field.name]
        # Typing is left to the schema, which takes `1` for `1.0` and names the parameter when it refuses.
        descriptor = ParameterDescriptor(
            description=about.get("description", ""), read_only=read_only, dynamic_typing=True
        )
        value = node.declare_parameter(field.name, about.get("default"), descriptor).value
        if value is not None:
            # ROS reads `-p directory:=2027` as a number.
            values[field.name] = str(value) if about.get("type") == "string" else value
    checked = validate(schema, values, f"{node.get_name()} parameter")
    _announce(node, list(values))
    return checked


def _announce(node: Node, names: list[str]) -> None:
    """`/parameter_events` keeps nothing for a recorder that starts later."""
    event = ParameterEvent(stamp=node.get_clock().now().to_msg(), node=node.get_fully_qualified_name())
    event.new_parameters = [parameter.to_parameter_msg() for parameter in node.get_parameters(names)]
    node.create_publisher(ParameterEvent, "/rlco/parameters", LATCHED).publish(event)
