"""Checks of the robot, from what was heard on its topics."""

from dataclasses import dataclass, field

import numpy as np

from rlco_bringup.doctor.finding import Finding
from rlco_policy import wire
from rlco_policy.bridge import health
from rlco_policy.bridge.core import TIMEOUT
from rlco_policy.bridge.handover import mode_name_in
from rlco_policy.bridge.state_stream import StateStream
from rlco_policy.errors import RlcoError
from rlco_policy.unitree_api import OK, Reply

CHECKS = ("state rate", "rivals", "battery", "temperatures")
MIN_RATE_HZ = 400


@dataclass
class Heard:
    states: list[tuple[bytes, float]] = field(default_factory=list)
    """Each with its time of arrival."""
    commands: int = 0
    mode: Reply | None = None
    """The motion switcher's answer to CheckMode."""
    rlco_in_control: bool = False


def findings(heard: Heard, sim: bool) -> list[Finding]:
    if len(heard.states) < 2:
        cure = "let the robot boot, then check the cable, the firewall and CYCLONEDDS_URI; only a Go2 EDU sends it"
        silent = Finding("state rate", "fail", "no /lowstate", "start it with `rlco walk --sim`" if sim else cure)
        return [silent, *skipped("no /lowstate")[1:]]
    state = wire.read_state(heard.states[-1][0])
    return [_state_rate(heard.states), _rivals(heard), _battery(state), _temperatures(state)]


def skipped(reason: str) -> list[Finding]:
    return [Finding(check, "skip", reason) for check in CHECKS]


def _state_rate(states: list[tuple[bytes, float]]) -> Finding:
    stream = StateStream(TIMEOUT)
    for payload, arrival in states:
        stream.update(wire.read_state(payload), arrival)
    if fault := stream.fault(stream.heard_at):
        return Finding("state rate", "fail", fault, "restart the robot")
    gaps = np.diff([arrival for _, arrival in states])
    found = f"{1 / gaps.mean():.0f} Hz, longest gap {1000 * gaps.max():.0f} ms"
    if gaps.mean() > 1 / MIN_RATE_HZ or gaps.max() > TIMEOUT:
        return Finding(
            "state rate", "fail", f"{found}; 500 Hz is due", "use a cable, not Wi-Fi, and close busy programs"
        )
    return Finding("state rate", "ok", found)


def _rivals(heard: Heard) -> Finding:
    if heard.mode is None:
        cure = "restart the robot; it needs firmware 1.0.24 or later"
        return Finding("rivals", "fail", "the motion switcher does not answer", cure)
    if heard.mode.code != OK:
        cure = "wait and try again, or restart the robot"
        return Finding("rivals", "fail", f"the motion switcher answers with code {heard.mode.code}", cure)
    try:
        name = mode_name_in(heard.mode.data)
    except RlcoError as error:
        return Finding("rivals", "fail", str(error), "restart the robot")
    if name:
        return Finding("rivals", "ok", f"the built-in controller ({name}) is active; standing up will release it")
    if heard.rlco_in_control:
        return Finding("rivals", "ok", "RLCO has control, and damps if a rival appears")
    if heard.commands:
        cure = "stop the other controller; `ros2 topic info -v /lowcmd` lists the publishers"
        return Finding("rivals", "fail", "the built-in controller is released, yet something publishes /lowcmd", cure)
    return Finding("rivals", "ok", "the built-in controller is released, and /lowcmd is quiet")


def _battery(state: np.void) -> Finding:
    charge = health.battery_percent(state)
    if charge is None:
        return Finding("battery", "warn", "not reported", "watch the battery's own lights")
    if charge <= health.LOW_BATTERY:
        return Finding("battery", "fail" if charge <= health.FLAT_BATTERY else "warn", f"{charge} %", "charge it")
    return Finding("battery", "ok", f"{charge} %, {state['power_v']:.1f} V")


def _temperatures(state: np.void) -> Finding:
    if fault := health.motor_fault(state, driven=False):
        return Finding("temperatures", "fail", fault, "switch the robot off, let it cool and check the motor")
    hottest = int(state["motor_state"]["temperature"].max())
    found = f"the hottest motor is at {hottest} C"
    if hottest >= health.WARM_MOTOR:
        return Finding("temperatures", "fail" if hottest >= health.HOT_MOTOR else "warn", found, "let it lie and cool")
    return Finding("temperatures", "ok", found)
