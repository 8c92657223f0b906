"""The flags by which a command says whether it means the simulation or the robot."""

from dataclasses import dataclass
from typing import Annotated

import tyro

from rlco_bringup import network
from rlco_policy.errors import RlcoError


@dataclass(frozen=True)
class Destination:
    """Which stack to talk to."""

    sim: tyro.conf.FlagCreatePairsOff[bool] = False
    """The simulation on this machine."""
    robot: tyro.conf.FlagCreatePairsOff[bool] = False
    """The real Go2."""
    interface: str | None = None
    """The network port that is cabled to the robot. By default, the one on 192.168.123.0/24."""

    def variables(self) -> network.Variables:
        if self.sim == self.robot:
            raise RlcoError("say either --sim or --robot")
        return network.variables(self.sim, self.interface)

    def join(self) -> None:
        network.apply(self.variables())


DestinationFlags = Annotated[Destination, tyro.conf.OmitArgPrefixes, tyro.conf.arg(name="")]
