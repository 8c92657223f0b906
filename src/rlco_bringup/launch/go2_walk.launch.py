"""Runs the nodes on the real Go2 or, with sim:=true, on a simulated one.

`rlco walk --plan` checks the arguments and lists the processes. It runs on the Python that has the nodes' libraries,
which need not be the one that runs `ros2`.
"""

import json
import subprocess
from dataclasses import fields
from difflib import get_close_matches
from typing import Literal, get_args, get_origin

from launch import LaunchContext, LaunchDescription
from launch.action import Action
from launch.actions import (
    DeclareLaunchArgument,
    ExecuteProcess,
    OpaqueFunction,
    SetEnvironmentVariable,
    Shutdown,
    UnsetEnvironmentVariable,
)
from launch.conditions import evaluate_condition_expression
from launch.events.process import ProcessExited
from launch.substitutions import LaunchConfiguration

from rlco_bringup.stack.options import Options


def generate_launch_description() -> LaunchDescription:
    arguments = [
        DeclareLaunchArgument(
            option.name,
            default_value="" if option.default is None else str(option.default).lower(),
            description=option.metadata["help"],
            choices=list(get_args(option.type)) if get_origin(option.type) is Literal else None,
        )
        for option in fields(Options)
    ]
    return LaunchDescription([*arguments, OpaqueFunction(function=_start)])


def _start(context: LaunchContext) -> list[Action]:
    _refuse_misspellings(context)
    result = subprocess.run(["rlco", "walk", "--plan", *_flags(context)], capture_output=True, text=True)
    if result.returncode:
        raise RuntimeError(result.stderr.strip())
    plan = json.loads(result.stdout)
    environment = [
        UnsetEnvironmentVariable(name) if value is None else SetEnvironmentVariable(name, value)
        for name, value in plan["variables"].items()
    ]
    processes = [
        ExecuteProcess(cmd=p["command"], name=p["name"], output="both", on_exit=_on_exit if p["essential"] else None)
        for p in plan["processes"]
    ]
    return [*environment, *processes]


def _refuse_misspellings(context: LaunchContext) -> None:
    """Launch ignores an unknown argument, even a mistyped listen_only. Other names may belong to an including file."""
    names = [option.name for option in fields(Options)]
    for given in context.launch_configurations.keys() - names:
        if meant := get_close_matches(given.lower(), names, n=1, cutoff=0.85):
            raise RuntimeError(f"rlco: there is no argument {given}; did you mean {meant[0]}?")


def _flags(context: LaunchContext) -> list[str]:
    flags = []
    for option in fields(Options):
        flag, value = f"--{option.name.replace('_', '-')}", LaunchConfiguration(option.name)
        if option.type is bool:
            flags += [flag] if evaluate_condition_expression(context, [value]) else []
        elif text := value.perform(context):
            flags.append(f"{flag}={text}")
    return flags


def _on_exit(event: ProcessExited, context: LaunchContext) -> Action | None:
    killed = event.returncode < 0
    return None if killed or context.is_shutdown else Shutdown(reason=f"{event.process_name} has ended")
