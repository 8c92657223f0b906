"""Everything that can be refused before a process starts, and what to start if nothing is."""

import tempfile
from dataclasses import dataclass

from rlco_bringup import network
from rlco_bringup.resources import DEFAULT_POLICY
from rlco_bringup.simulation.worlds import ground_of
from rlco_bringup.stack.node_list import Process, processes
from rlco_bringup.stack.options import Options
from rlco_bringup.stack.parameters import with_parameter_file
from rlco_policy.errors import RlcoError
from rlco_policy.policy import Policy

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
    if options.world and not options.sim:
        raise RlcoError("a world is for the simulation only; ask for that too")
    variables = network.variables(options.sim, options.interface)
    if options.sim:
        ground_of(options.world or "flat")
        network.claim_simulation(variables).close()
    Policy.load(options.policy or DEFAULT_POLICY, options.provider)
    started = processes(options)
    if options.params:
        started = with_parameter_file(started, options.params)
    if options.record:
        options.record.mkdir(parents=True, exist_ok=True)
        tempfile.TemporaryFile(dir=options.record).close()
    return Plan(variables | _NODE_VARIABLES, started)
