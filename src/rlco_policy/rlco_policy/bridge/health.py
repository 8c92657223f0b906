"""What a `wire.LOW_STATE` says of the motors and the battery."""

from typing import NamedTuple

import numpy as np

from rlco_policy import go2, wire

WARM_MOTOR, HOT_MOTOR = 70, 80
LOW_BATTERY, FLAT_BATTERY = 20, 10
_BATTERY_ALARM = 11
_WRAPPED_TEMPERATURE = -40
"""The field is a signed byte, so 128 C and more read as deep frost."""


class Concern(NamedTuple):
    text: str
    must_rest: bool


def motor_fault(state: np.void, driven: bool) -> str:
    """Empty if there is none. Motors that nobody has `driven` lately may be stopped without being at fault."""
    if state["bit_flag"] & wire.MOTOR_TIMEOUT:
        return "motor fault: the robot reports a motor timeout"
    motors = state["motor_state"]
    readings = zip(
        motors["reserve"][:, 0].tolist(), motors["temperature"].tolist(), wire.motor_modes(state), strict=True
    )
    for joint, (errors, temperature, mode) in zip(go2.JOINT_NAMES, readings, strict=True):
        if errors:
            return f"motor fault: {joint} reports error {errors:#x}"
        if temperature < _WRAPPED_TEMPERATURE:
            return f"motor fault: {joint} reads {temperature} C"
        if driven and mode != wire.MOTOR_RUNNING:
            return f"motor fault: {joint} has stopped"
    return ""


def battery_percent(state: np.void) -> int | None:
    """None if the battery is not reported, as in Unitree's simulators."""
    charge = int(state["bms_state"]["soc"])
    return charge if charge or state["power_v"] else None


def concerns(state: np.void) -> list[Concern]:
    found = []
    temperatures = state["motor_state"]["temperature"].tolist()
    if (hottest := max(temperatures)) >= WARM_MOTOR:
        joint = go2.JOINT_NAMES[temperatures.index(hottest)]
        found.append(Concern(f"motor hot: {joint} is at {hottest} C", hottest >= HOT_MOTOR))
    if (charge := battery_percent(state)) is None:
        found.append(Concern("the robot does not report its battery", False))
    elif charge <= LOW_BATTERY:
        found.append(Concern(f"battery low: {charge} %", charge <= FLAT_BATTERY))
    if state["bms_state"]["status"] == _BATTERY_ALARM:
        found.append(Concern("the battery reports an alarm", False))
    return found
