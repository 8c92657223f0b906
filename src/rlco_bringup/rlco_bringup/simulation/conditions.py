"""Everything that can go wrong with the simulated Go2. Each field is a parameter of its node, and can change live."""

from dataclasses import dataclass
from typing import Annotated, Literal

from pydantic import Field

from rlco_policy.user_files import strict_schema

_Stick = Annotated[float, Field(description="A stick of the remote; up and right are positive", ge=-1, le=1)]


@strict_schema
@dataclass(frozen=True)
class Conditions:
    world: Annotated[str, Field(description="The course; read only at the start")] = "flat"
    first_tick: Annotated[int, Field(description="LowState's tick at the start, in ms", ge=0, lt=2**32)] = 600_000
    mode_name: Annotated[str, Field(description="What the built-in controller is called", min_length=1)] = "mcf"
    hung: Annotated[bool, Field(description="The trunk is held in the air")] = False
    state: Annotated[
        Literal["live", "silent", "frozen", "frozen_readings", "non_finite"],
        Field(description="How /lowstate behaves; frozen_readings stops all but the tick"),
    ] = "live"
    when_commands_stop: Annotated[
        Literal["hold", "slack"], Field(description="Whether the motors keep the last command or go limp")
    ] = "hold"
    switcher: Annotated[
        Literal["normal", "silent", "busy", "bad_json", "wrong_id", "failed_check", "stuck", "still_streaming"],
        Field(description="How the motion switcher answers; stuck and still_streaming only claim to release"),
    ] = "normal"
    rival: Annotated[bool, Field(description="Another controller streams on /lowcmd")] = False
    motor_temperature: Annotated[float, Field(description="Of the hottest motor, in degrees C", ge=-128, le=255)] = 45.0
    motor_fault: Annotated[bool, Field(description="One motor has stopped and raised an error flag")] = False
    battery: Annotated[float, Field(description="Charge, in percent", ge=0, le=100)] = 90.0
    radio: Annotated[
        Literal["on", "cleared", "frozen"], Field(description="The remote's link, or what a drop does to its bytes")
    ] = "cleared"
    radio_flag: Annotated[bool, Field(description="A dropped link also raises its bit in bit_flag")] = True
    remote_keys: Annotated[int, Field(description="The remote's pressed keys, as bits", ge=0, lt=2**16)] = 0
    remote_lx: _Stick = 0.0
    remote_ly: _Stick = 0.0
    remote_rx: _Stick = 0.0
    remote_ry: _Stick = 0.0
