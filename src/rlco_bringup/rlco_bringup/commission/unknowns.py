"""Measures what Unitree does not document, and what the guards therefore have to assume."""

import statistics
from collections.abc import Callable

import numpy as np

from rlco_bringup.commission.joints import SWING, swung
from rlco_bringup.commission.prompts import Task
from rlco_bringup.commission.session import KP, Sample, Session
from rlco_policy import go2, wire
from rlco_policy.bridge.core import TIMEOUT
from rlco_policy.bridge.handover import Steps
from rlco_policy.remote import FROZEN_AFTER, Radio, Remote

_THIGH = 1
_SILENCE = 2.0
_TORQUE_STEP = 1.6


def state_stream(session: Session) -> Steps[None]:
    samples = yield from session.hold(1.0)
    times = [sample.time for sample in samples]
    gap = max(np.diff(times), default=1.0)
    limit = f"the bridge damps after {1000 * TIMEOUT:.0f} ms"
    session.note("/lowstate", f"{len(samples)} Hz, longest gap {1000 * gap:.0f} ms; {limit}")
    state = samples[-1].state
    valid = state["crc"] == wire.state_crc(state.tobytes())
    session.note("/lowstate CRC", "valid" if valid else "wrong" if state["crc"] else "not filled in")


def command_to_torque_delay(session: Session) -> Steps[None]:
    """From sending a step to reading half of it in the motor's torque: the round trip, not the motor's part alone."""
    delays = []
    for _ in range(3):
        began, before = session.now, _torque(session.guards.state)
        session.pose = go2.STANDING_POSE + _TORQUE_STEP / KP * (np.arange(12) == _THIGH)
        samples = yield from session.hold(0.15)
        delays += [time - began for time, state in samples if _torque(state) - before > _TORQUE_STEP / 2][:1]
        yield from session.move(go2.STANDING_POSE, 0.2)
        yield from session.hold(0.2)
    result = f"{1000 * statistics.median(delays):.0f} ms there and back" if delays else "tau_est did not follow"
    session.note("command to torque", result)


def bad_crc(session: Session) -> Steps[None]:
    """Asks for a swing in commands whose CRC is wrong."""
    began, before = session.now, session.q[_THIGH]
    session.pose = swung(_THIGH)
    samples = yield from session.hold(0.6, _corrupted)
    obeyed = session.q[_THIGH] - before > SWING / 2
    session.note("a bad CRC", f"{'obeyed' if obeyed else 'ignored'}; {_timeout_flag(samples, began)}")
    yield from _resume(session)


def commands_stopping(session: Session) -> Steps[None]:
    """Falls silent while a thigh holds its leg up, and sees whether it goes on doing so."""
    yield from session.move(swung(_THIGH), 0.4)
    yield from session.hold(0.3)
    began, held = session.now, session.q[_THIGH]
    samples = yield from session.hold(_SILENCE, lambda _: None)
    dropped = _first(samples, began, lambda state: abs(state["motor_state"]["q"][_THIGH] - held) > 0.1)
    reaction = f"the legs sag {dropped}" if dropped else f"the last command holds for {_SILENCE:g} s"
    session.note("when commands stop", f"{reaction}; {_timeout_flag(samples, began)}")
    yield from _resume(session)


def motor_health(session: Session) -> None:
    """A cut-off cannot be provoked safely. These are the healthy values, to hold a later bag against."""
    motors = session.guards.state["motor_state"]
    temperature, errors = motors["temperature"], np.bitwise_or.reduce(motors["reserve"][:, 0])
    session.note("motor temperatures", f"{temperature.min()} to {temperature.max()} C; the cut-off was not provoked")
    session.note("motor errors", f"bits {errors:#x}, {motors['lost'].sum()} packets lost")


def radio_drop(session: Session) -> Steps[None]:
    session.pose = None
    held = yield from _watch_remote(session, Task.HOLD_STICK, 1.5 * FROZEN_AFTER)
    if not held or Remote.decode(_remote_bytes(held[-1])).ly < 0.1:
        session.note("remote", "not measured: no stick was held forward")
        return
    heard = _is_heard(held)
    session.note("remote, stick held", "heard" if heard else "taken for a dropped link, so the robot would halt", heard)
    if dropped := (yield from _watch_remote(session, Task.DROP_RADIO, 2 * FROZEN_AFTER)):
        data = _remote_bytes(dropped[-1])
        reaction = "clear" if not any(data) else "keep the stick" if any(Remote.decode(data).velocity) else "centre"
        flag = "set" if dropped[-1].state["bit_flag"] & wire.REMOTE_TIMEOUT else "not set"
        safe = not _is_heard(dropped)
        verdict = "the robot would halt" if safe else "the robot would NOT halt"
        session.note("remote, radio off", f"the bytes {reaction}, flag 0x20 is {flag}; {verdict}", safe)


def _watch_remote(session: Session, task: Task, seconds: float) -> Steps[list[Sample]]:
    session.operator.assign(task)
    return (yield from session.hold(seconds)) if (yield from session.await_answer()) else []


def _is_heard(samples: list[Sample]) -> bool:
    """Whether teleop would be driving by the end."""
    radio = Radio()
    remotes = [radio.listen(_remote_bytes(sample), int(sample.state["bit_flag"]), sample.time) for sample in samples]
    return remotes[-1] is not None and any(remotes[-1].velocity)


def _remote_bytes(sample: Sample) -> bytes:
    return sample.state["wireless_remote"].tobytes()


def _corrupted(payload: bytes) -> bytes:
    """Nudges a target by its last bit, which is harmless. The CRC stays, because we know our own messages by it."""
    spoilt = bytearray(payload)
    targets = np.frombuffer(spoilt, wire.LOW_CMD)[0]["motor_cmd"]["q"]
    targets[0] = np.nextafter(targets[0], np.float32(np.inf))
    return bytes(spoilt)


def _resume(session: Session) -> Steps[None]:
    """From where the legs are now: the old target would kick them."""
    session.pose = None
    yield from session.move(go2.STANDING_POSE, 0.6)


def _torque(state: np.void) -> float:
    return float(state["motor_state"]["tau_est"][_THIGH])


def _first(samples: list[Sample], began: float, condition: Callable[[np.void], bool]) -> str:
    return next((f"after {1000 * (time - began):.0f} ms" for time, state in samples if condition(state)), "")


def _timeout_flag(samples: list[Sample], began: float) -> str:
    raised = _first(samples, began, lambda state: bool(state["bit_flag"] & wire.COMMAND_TIMEOUT))
    return f"flag 0x01 rises {raised}" if raised else "flag 0x01 stays clear"
