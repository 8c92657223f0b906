"""Everything that can be refused before a process starts, and what to start if nothing is."""

import tempfile
from dataclasses import dataclass, replace
from importlib.util import find_spec
from pathlib import Path
from typing import Any

from rlco_bringup import network
from rlco_bringup.resources import DEFAULT_POLICY
from rlco_bringup.simulation.worlds import ground_of
from rlco_bringup.stack.node_list import Process, processes
from rlco_bringup.stack.options import Options
from rlco_bringup.stack.parameters import with_parameter_file
from rlco_policy.errors import RlcoError
from rlco_policy.nodes.settings import MaxSpeed
from rlco_policy.pads import gamepad_map
from rlco_policy.policy_format import MAX_POLICY_MB
from rlco_policy.user_files import read_bytes, validate
from rlco_policy.vetting import vet

_NODE_VARIABLES: network.Variables = {
    "PYTHONUNBUFFERED": "1",
    "OPENBLAS_NUM_THREADS": "1",  # The arrays are tiny, and idle BLAS threads spin.
}


@dataclass(frozen=True)
class Plan:
    variables: network.Variables
    processes: list[Process]

    def as_json(self) -> dict[str, object]:
        started = [{"name": p.name, "command": p.command, "essential": p.essential} for p in self.processes]
        return {"variables": self.variables, "processes": started}


def make_plan(options: Options) -> Plan:
    options = _with_home_expanded(options)
    if options.world and not options.sim:
        raise RlcoError("a world is for the simulation only; add --sim or sim:=true")
    variables = network.variables(options.sim, options.interface)
    if options.sim:
        _check_simulation(options, variables)
    _check_driving(options)
    started = processes(options)
    if options.params:
        started = with_parameter_file(started, options.params)
    if options.record:
        _check_writable(options.record)
    return Plan(variables | _NODE_VARIABLES, started)


def _check_simulation(options: Options, variables: network.Variables) -> None:
    if find_spec("mujoco") is None:
        raise ModuleNotFoundError(name="mujoco")  # `rlco` answers this with the line that installs it
    ground_of(options.world or "flat")
    network.claim_simulation(variables).close()


def _check_driving(options: Options) -> None:
    validate(MaxSpeed, options.max_speed, "max_speed")
    gamepad_map(options.gamepad_map)
    policy = options.policy or DEFAULT_POLICY
    vet(read_bytes(policy, MAX_POLICY_MB), str(policy), options.provider)


def _with_home_expanded(options: Options) -> Options:
    """A shell leaves the `~` of `record:=~/trials` alone."""
    paths: dict[str, Any] = {name: v.expanduser() for name, v in vars(options).items() if isinstance(v, Path)}
    return replace(options, gamepad_map=str(Path(options.gamepad_map).expanduser()), **paths)


def _check_writable(folder: Path) -> None:
    """The stack would run on without its recorder, and the trial be lost."""
    try:
        folder.mkdir(parents=True, exist_ok=True)
        tempfile.TemporaryFile(dir=folder).close()
    except OSError as error:
        raise RlcoError(
            f"{folder}: cannot record there ({error.strerror}); name a folder that you can write to"
        ) from error
