"""The config.yaml of rl_sar, read as its controller reads it: on top of the base.yaml in the folder above."""

from dataclasses import dataclass, field
from pathlib import Path
from typing import Annotated, Any, Literal

from annotated_types import Gt, Interval, Len
from pydantic import FiniteFloat

from rlco_policy import frame
from rlco_policy.user_files import read_yaml, validate
from rlco_training.importing import contract
from rlco_training.importing.contract import Contract, DescriptionError, PerJoint, Signal, Term

_SIGNALS: dict[str, Signal] = {
    "ang_vel": "angular_velocity",
    "ang_vel_body": "angular_velocity",
    "gravity_vec": "gravity",
    "commands": "command",
    "dof_pos": "joint_position",
    "dof_vel": "joint_speed",
    "actions": "last_action",
}
_Age = Annotated[int, Interval(ge=0, lt=frame.MAX_HISTORY)]


@dataclass(frozen=True)
class _Config:
    observations: Annotated[list[str], Len(max_length=64)]
    joint_mapping: contract.MotorIndices
    rl_kp: PerJoint
    rl_kd: PerJoint
    default_dof_pos: PerJoint
    action_scale: PerJoint
    ang_vel_scale: FiniteFloat
    dof_pos_scale: FiniteFloat
    dof_vel_scale: FiniteFloat
    commands_scale: contract.Scale
    clip_obs: Annotated[float, Gt(0)]
    clip_actions_lower: list[FiniteFloat] | None = None
    clip_actions_upper: list[FiniteFloat] | None = None
    observations_history: Annotated[list[_Age], Len(max_length=frame.MAX_HISTORY)] = field(default_factory=list)
    observations_history_priority: Literal["time", "term"] | None = None
    dt: Annotated[float, Gt(0)] = 0.005
    decimation: Annotated[int, Gt(0)] = 4


def recognises(document: dict[str, Any]) -> bool:
    """Everything stands under one key, such as `go2/himloco`."""
    return bool(_settings(document).keys() & {"model_name", "rl_kp", "observations", "joint_mapping"})


def translate(document: dict[str, Any], path: Path) -> Contract:
    base = path.absolute().parent.parent / "base.yaml"
    config = validate(_Config, (_settings(read_yaml(base)) if base.is_file() else {}) | _settings(document), path)
    contract.require_known(config.observations, _SIGNALS)
    if len(config.observations_history) > 1 and not config.observations_history_priority:
        raise DescriptionError("observations_history needs observations_history_priority: time or term")
    scales = {
        "angular_velocity": [config.ang_vel_scale],
        "command": config.commands_scale,
        "joint_position": [config.dof_pos_scale],
        "joint_speed": [config.dof_vel_scale],
    }
    ages, clip = config.observations_history or [0], (-config.clip_obs, config.clip_obs)
    return Contract(
        motors=config.joint_mapping,
        terms=[
            Term(name, _SIGNALS[name], ages, scales.get(_SIGNALS[name], [1.0]), clip_after=clip)
            for name in config.observations
        ],
        by_frame=config.observations_history_priority != "term",
        kp=config.rl_kp,
        kd=config.rl_kd,
        default_pose=config.default_dof_pos,
        action_scale=config.action_scale,
        action_offset=config.default_dof_pos,
        rate_hz=1 / (config.dt * config.decimation),
        action_clip=_action_clip(config),
    )


def _settings(document: dict[str, Any]) -> dict[str, Any]:
    match list(document.values()):
        case [dict() as settings]:
            return settings
    return {}


def _action_clip(config: _Config) -> contract.Bounds:
    if not (config.clip_actions_lower and config.clip_actions_upper):
        return contract.UNBOUNDED
    if not len(config.clip_actions_lower) == len(config.clip_actions_upper) == 12:
        raise DescriptionError("clip_actions_lower and clip_actions_upper must each hold 12 values, or none")
    return config.clip_actions_lower, config.clip_actions_upper
