"""The order of the checks."""

from collections.abc import Callable

from rlco_bringup.commission import joints, unknowns
from rlco_bringup.commission.prompts import Task
from rlco_bringup.commission.session import Session
from rlco_policy import wire
from rlco_policy.bridge.handover import Steps
from rlco_policy.errors import RlcoError

_DISCOVERY = 10.0


def commission(session: Session, endpoints: Callable[[], dict[str, str]]) -> Steps[None]:
    """Leaves its results in `session.findings`. `endpoints` describes the robot's DDS readers and writers by name."""
    yield from _await_robot(session)
    yield from unknowns.state_stream(session)
    before = endpoints()
    # The built-in controller kicks when its feet leave the ground, so it is released before the robot is lifted.
    yield from _require(session, Task.CLEAR_FLOOR)
    yield from session.take_control()
    session.note("built-in controller", session.handover.mode_name or "already released")
    yield from _require(session, Task.HANG)
    yield from joints.stretch_legs(session)
    for joint in range(wire.MOTORS):
        yield from joints.check_joint(session, joint)
    if not all(finding.ok for finding in session.findings):
        raise RlcoError("a joint's order or sign is wrong; do not walk this robot")
    for name, after in endpoints().items():
        session.note(name, after if after == before[name] else f"{before[name]}; after release: {after}")
    yield from unknowns.command_to_torque_delay(session)
    yield from unknowns.bad_crc(session)
    yield from unknowns.commands_stopping(session)
    unknowns.motor_health(session)
    yield from unknowns.radio_drop(session)  # Last, since L2+B goes with the radio.


def _await_robot(session: Session) -> Steps[None]:
    deadline = session.now + _DISCOVERY
    while session.guards.states.fault(session.now) and session.now < deadline and not session.interrupted:
        yield


def _require(session: Session, task: Task) -> Steps[None]:
    session.operator.assign(task)
    if not (yield from session.await_answer()):
        raise RlcoError("stopped by the operator")


def to_the_end(session: Session, checks: Steps[None]) -> Steps[None]:
    """Runs `checks`. If they are cut short, the reason is the last finding. Ends with limp legs."""
    try:
        yield from checks
    except RlcoError as error:
        session.note("stopped", str(error), ok=False)
    yield from session.go_limp()
