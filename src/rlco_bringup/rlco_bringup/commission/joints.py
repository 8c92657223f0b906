"""Each joint's order and sign. The encoders show that state and command agree; only eyes show which leg it is."""

import numpy as np

from rlco_bringup.commission.session import Session
from rlco_policy import go2
from rlco_policy.bridge.handover import Steps
from rlco_policy.errors import RlcoError

SWING = 0.35
_LEG_NAMES = {"FR": "front right", "FL": "front left", "RR": "rear right", "RL": "rear left"}
_POSITIVE_TURN = {"hip": "swing to the robot's left", "thigh": "swing backward", "calf": "straighten at the knee"}
_POSE_TOLERANCE = 0.4


def swung(joint: int) -> np.ndarray:
    return go2.STANDING_POSE + SWING * (np.arange(12) == joint)


def stretch_legs(session: Session) -> Steps[None]:
    yield from session.move(go2.STANDING_POSE, 1.5)
    yield from session.hold(0.3)
    error = np.abs(session.q - go2.STANDING_POSE)
    if error.max() > _POSE_TOLERANCE:
        joint = go2.JOINT_NAMES[error.argmax()]
        raise RlcoError(f"{joint} is {error.max():.1f} rad from its target; do the legs hang free of the ground?")


def check_joint(session: Session, joint: int) -> Steps[None]:
    leg, part = divmod(joint, 3)
    before = session.q
    yield from session.move(swung(joint), 0.4)
    yield from session.hold(0.15)
    moved = session.q - before
    session.operator.ask(f"Did the {_LEG_NAMES[go2.LEGS[leg]]} leg {_POSITIVE_TURN[go2.LEG_PARTS[part]]}?")
    seen = yield from session.await_answer()
    problem = _encoder_problem(joint, moved) or ("" if seen else "the operator saw something else move")
    session.note(go2.JOINT_NAMES[joint], problem or f"moved {moved[joint]:+.2f} rad, as seen", ok=not problem)
    yield from session.move(go2.STANDING_POSE, 0.4)
    yield from session.hold(0.1)


def _encoder_problem(joint: int, moved: np.ndarray) -> str:
    furthest = int(np.abs(moved).argmax())
    if abs(moved[furthest]) < SWING / 4:
        return "it did not move"
    if furthest != joint:
        return f"{go2.JOINT_NAMES[furthest]} moved instead"
    return "it moved the wrong way" if moved[joint] < 0 else ""
