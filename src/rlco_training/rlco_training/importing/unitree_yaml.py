"""The deploy.yaml of Unitree's unitree_rl_lab and unitree_rl_mjlab, read as their C++ controller reads it."""

from dataclasses import dataclass, field
from pathlib import Path
from typing import Annotated, Any

import numpy as np
from annotated_types import Gt, Len

from rlco_policy.user_files import validate
from rlco_training.importing import contract
from rlco_training.importing.contract import Contract, DescriptionError, LowHigh, PerJoint, Signal, Term

_SIGNALS: dict[str, Signal] = {
    "base_ang_vel": "angular_velocity",
    "projected_gravity": "gravity",
    "velocity_commands": "command",
    "keyboard_velocity_commands": "command",
    "joint_pos_rel": "joint_position",
    "joint_pos": "absolute_joint_position",
    "joint_vel_rel": "joint_speed",
    "last_action": "last_action",
}
_ACTION = "JointPositionAction"


@dataclass(frozen=True)
class _Switches:
    """These stand among the observation terms."""

    use_gym_history: bool = False
    scale_first: bool = False


@dataclass(frozen=True)
class _Term:
    params: dict[str, Any] | None = None
    scale: contract.Scale | None = None
    clip: LowHigh | None = None
    history_length: contract.HistoryLength = 1


@dataclass(frozen=True)
class _Action:
    scale: PerJoint | None = None
    offset: PerJoint | None = None
    clip: Annotated[list[LowHigh], Len(12, 12)] | None = None
    joint_ids: Any = None


@dataclass(frozen=True)
class _Ranges:
    lin_vel_x: LowHigh
    lin_vel_y: LowHigh
    ang_vel_z: LowHigh


@dataclass(frozen=True)
class _Command:
    ranges: _Ranges


@dataclass(frozen=True)
class _Commands:
    base_velocity: _Command | None = None


@dataclass(frozen=True)
class _Deploy:
    joint_ids_map: contract.MotorIndices
    step_dt: Annotated[float, Gt(0)]
    stiffness: PerJoint
    """In motor order, like `damping` and unlike everything else in the file."""
    damping: PerJoint
    default_joint_pos: PerJoint
    actions: dict[str, Any]
    observations: dict[str, Any]
    commands: _Commands = field(default_factory=_Commands)


def recognises(document: dict[str, Any]) -> bool:
    return bool(document.keys() & {"joint_ids_map", "step_dt", "default_joint_pos"})


def translate(document: dict[str, Any], path: Path) -> Contract:
    deploy = validate(_Deploy, document, path)
    if list(deploy.actions) != [_ACTION]:
        raise DescriptionError(f"the actions must be one {_ACTION}, not {', '.join(deploy.actions) or 'none'}")
    action = validate(_Action, deploy.actions[_ACTION], f"{path}: {_ACTION}")
    _require_all_joints(action.joint_ids, _ACTION)
    group = _only_group(deploy.observations)
    velocity = deploy.commands.base_velocity
    return Contract(
        motors=deploy.joint_ids_map,
        terms=_terms(group, path),
        by_frame=validate(_Switches, group, path).use_gym_history,
        kp=[deploy.stiffness[motor] for motor in deploy.joint_ids_map],
        kd=[deploy.damping[motor] for motor in deploy.joint_ids_map],
        default_pose=deploy.default_joint_pos,
        action_scale=action.scale or [1.0] * 12,
        action_offset=action.offset or [0.0] * 12,
        rate_hz=1 / deploy.step_dt,
        target_clip=tuple(np.transpose(action.clip)) if action.clip else contract.UNBOUNDED,
        command_limits=contract.limits_around_zero(**_axes(velocity.ranges)) if velocity else None,
    )


def _axes(ranges: _Ranges) -> dict[str, tuple[float, float]]:
    return {"vx": ranges.lin_vel_x, "vy": ranges.lin_vel_y, "wz": ranges.ang_vel_z}


def _only_group(observations: dict[str, Any]) -> dict[str, Any]:
    """Terms may be nested under the name of the network's input."""
    groups = [name for name, value in observations.items() if isinstance(value, dict) and value.keys() & _SIGNALS]
    if groups and len(observations) > 1:
        raise DescriptionError(f"observations has several groups ({', '.join(observations)}); a network may take one")
    return {str(name): term for name, term in (observations[groups[0]] if groups else observations).items()}


def _terms(group: dict[str, Any], path: Path) -> list[Term]:
    if "gait_phase" in group:
        raise DescriptionError(
            "Unitree's releases disagree on whether `gait_phase` stops at rest; "
            "describe this policy in RLCO's own YAML, whose `phase` term says which"
        )
    contract.require_known([name for name in group if not hasattr(_Switches, name)], _SIGNALS)
    terms, scale_first = [], False
    for name, values in group.items():
        if name == "scale_first":  # It applies only to the terms after it.
            scale_first = validate(_Switches, group, path).scale_first
        elif name in _SIGNALS:
            term = validate(_Term, values, f"{path}: {name}")
            asset = (term.params or {}).get("asset_cfg")
            _require_all_joints(asset.get("joint_ids") if isinstance(asset, dict) else None, name)
            clips = [term.clip or contract.UNBOUNDED, contract.UNBOUNDED]
            before, after = reversed(clips) if scale_first else clips
            ages = contract.oldest_first(term.history_length)
            terms.append(Term(name, _SIGNALS[name], ages, term.scale or [1.0], before, after))
    return terms


def _require_all_joints(joint_ids: Any, owner: str) -> None:
    if isinstance(joint_ids, list) and joint_ids not in ([], list(range(12))):
        raise DescriptionError(f"`{owner}` has joint_ids of its own; describe this policy in RLCO's own YAML")
