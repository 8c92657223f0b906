"""A bag's control steps: as the policy node recorded them, or rebuilt from `/lowstate` and `/lowcmd`."""

import math
from collections.abc import Iterator
from typing import NamedTuple

import numpy as np
from transforms3d.quaternions import quat2mat

from rlco_bringup.trial import topics
from rlco_bringup.trial.bag import Bag
from rlco_policy import go2
from rlco_policy.command import Twist, finite_or_still
from rlco_policy.remote import Remote

# A new target after this long begins a step, which locks on to a 50 Hz controller's beat. A held one waits longer.
_EARLIEST, _LATEST = 0.85 * go2.CONTROL_DT, 1.2 * go2.CONTROL_DT
_PAUSE = 0.2


class Step(NamedTuple):
    time: float
    walk: int
    number: int
    """Since walking began. At 0 the frame fills the history."""
    frame: np.ndarray
    target: np.ndarray
    shares: tuple[tuple[str, float], ...] = ()
    """The id and weight of each policy in `target`."""


def recorded_steps(bag: Bag) -> Iterator[Step]:
    for time, message in bag.messages(topics.JOINT_TARGET):
        shares = ((message.policy_id, message.blend), (message.outgoing_id, 1 - message.blend))
        named = tuple((policy.tobytes().decode(errors="replace"), weight) for policy, weight in shares if weight)
        yield Step(time, message.walk_id, message.step, message.frame, message.position, named)


def rebuilt_steps(bag: Bag, command: Twist | None) -> Iterator[Step]:
    """While the motors follow position targets. Without a `command`, the remote's sticks give it."""
    previous: Step | None = None
    for time, state, motors in _beats(bag):
        if not motors["kp"].any():
            previous = None
            continue
        if previous is None or time - previous.time > _PAUSE:
            # What came before is unknown, so there is no step 0 to fill the history from.
            previous = Step(time, 0, 0, np.empty(0), motors["q"])
            continue
        imu, joints = state["imu_state"], state["motor_state"]
        gravity = -quat2mat(imu["quaternion"])[2]
        twist = command or finite_or_still(Remote.decode(state["wireless_remote"].tobytes()).velocity)
        frame = np.concatenate([imu["gyroscope"], gravity, twist, joints["q"], joints["dq"], previous.target])
        previous = Step(time, 0, previous.number + 1, frame, motors["q"])
        yield previous


def _beats(bag: Bag) -> Iterator[tuple[float, np.void, np.ndarray]]:
    """Fifty times a second, the motor commands and the state that came just before them."""
    state = held = b""
    beat = -math.inf
    for topic, time, payload in bag.payloads([topics.LOW_STATE, topics.LOW_CMD]):
        if topic is topics.LOW_STATE:
            state = payload
            continue
        if state and time - beat >= (_LATEST if payload == held else _EARLIEST):
            beat = time
            yield time, bag.decode(topics.LOW_STATE, [state])[0], bag.decode(topic, [payload])[0]["motor_cmd"]
        held = payload
