"""A walk of a few simulated seconds, to keep a policy that cannot walk away from a robot."""

from dataclasses import dataclass

import numpy as np

from rlco_policy.policy import Policy
from rlco_training.evaluation.conditions import Protocol
from rlco_training.evaluation.trial import held_twist

_MOVES = {
    "standing still": (0.0, 0.0, 0.0),
    "walking forward": (0.5, 0.0, 0.0),
    "walking backward": (-0.4, 0.0, 0.0),
    "walking left": (0.0, 0.4, 0.0),
    "turning right": (0.0, 0.0, -0.8),
}
_MOST_SPEED_ERROR, _MOST_TURN_ERROR = 0.25, 0.4


@dataclass(frozen=True)
class Move:
    name: str
    command: list[float]
    achieved: list[float] | None
    """The mean (vx, vy, wz), or None if the robot went down."""


@dataclass(frozen=True)
class WalkCheck:
    passed: bool
    reason: str
    """Empty on a pass."""
    speed_error: float | None
    """The mean over the moves, m/s; None if the robot went down in any."""
    turn_error: float | None
    moves: list[Move]


def walk_check(policy: Policy) -> WalkCheck:
    """On flat ground, with commands inside the policy's own limits."""
    limits = policy.metadata.command_limits
    moves, errors, faults = [], [], list[str]()
    for index, (name, wanted) in enumerate(_MOVES.items()):
        command = np.clip(wanted, *np.transpose([limits.vx, limits.vy, limits.wz]))
        twist = held_twist(policy, Protocol().setup(index), command)
        moves.append(Move(name, command.tolist(), None if twist is None else twist.tolist()))
        if twist is None:
            faults.insert(0, f"went down while {name}")
            continue
        speed_error, turn_error = float(np.linalg.norm((twist - command)[:2])), float(abs(twist - command)[2])
        errors.append((speed_error, turn_error))
        if speed_error > _MOST_SPEED_ERROR:
            faults.append(f"was {speed_error:.2f} m/s off its command while {name}")
        if turn_error > _MOST_TURN_ERROR:
            faults.append(f"was {turn_error:.2f} rad/s off its command while {name}")
    mean_errors = np.mean(errors, axis=0).tolist() if len(errors) == len(moves) else (None, None)
    return WalkCheck(not faults, faults[0] if faults else "", mean_errors[0], mean_errors[1], moves)
