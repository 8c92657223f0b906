"""RLCO's own short description of a foreign network."""

from dataclasses import dataclass
from pathlib import Path
from typing import Annotated, Any, Literal, get_args

from annotated_types import Ge, Gt
from pydantic import BeforeValidator

from rlco_policy import go2
from rlco_policy.policy_format import CommandLimits
from rlco_policy.user_files import strict_schema, validate
from rlco_training.importing import contract
from rlco_training.importing.contract import Contract, DescriptionError, LowHigh, PerJoint, Signal, Term

_LEFT_FIRST = ("FL", "FR", "RL", "RR")
_BY_LEG = [f"{leg}_{part}_joint" for leg in _LEFT_FIRST for part in go2.LEG_PARTS]
_JOINT_ORDERS = {
    "unitree": list(go2.JOINT_NAMES),
    "legged_gym": _BY_LEG,
    "mjlab": _BY_LEG,
    "isaac_lab": [f"{leg}_{part}_joint" for part in go2.LEG_PARTS for leg in _LEFT_FIRST],
}
_SIGNALS: dict[str, Signal] = {signal: signal for signal in get_args(Signal)}


def _motor_indices(order: Any) -> list[int]:
    names = _JOINT_ORDERS.get(order) if isinstance(order, str) else order
    if not isinstance(names, list) or not all(isinstance(name, str) for name in names):
        raise ValueError(f"must be one of {', '.join(_JOINT_ORDERS)}, or a list of 12 names such as FL_hip_joint")
    names = [f"{name.removesuffix('_joint')}_joint" for name in names]
    if unknown := [name for name in names if name not in go2.JOINT_NAMES]:
        raise ValueError(f"the Go2 has no joint {unknown[0]}")
    return [go2.JOINT_NAMES.index(name) for name in names]


def _both_ways(clip: Any) -> Any:
    return (-float(clip), float(clip)) if isinstance(clip, int | float | str) else clip


_Clip = Annotated[LowHigh, BeforeValidator(_both_ways)]


@dataclass(frozen=True)
class _Term:
    scale: contract.Scale | None = None
    clip: _Clip | None = None
    """Before the scale, as in Isaac Lab."""
    history: contract.HistoryLength | None = None
    period: Annotated[float, Gt(0)] | None = None
    still_below: Annotated[float, Ge(0)] = 0.0


@dataclass(frozen=True)
class _History:
    """There are no defaults, since a wrong guess still runs."""

    length: contract.HistoryLength
    layout: Literal["by_frame", "by_term"]
    order: Literal["oldest_first", "newest_first"]


@strict_schema
@dataclass(frozen=True)
class _Description:
    joint_order: Annotated[contract.MotorIndices, BeforeValidator(_motor_indices)]
    kp: PerJoint
    kd: PerJoint
    default_pose: PerJoint
    action_scale: PerJoint
    observations: dict[str, _Term | None]
    history: _History | None = None
    clip_observations: _Clip | None = None
    """After the scales, as in legged_gym."""
    clip_actions: _Clip | None = None
    command_limits: CommandLimits | None = None
    rate_hz: float = go2.CONTROL_RATE_HZ
    format: Literal[1] = 1


def translate(document: dict[str, Any], path: Path) -> Contract:
    description = validate(_Description, document, path)
    contract.require_known(list(description.observations), _SIGNALS)
    return Contract(
        motors=description.joint_order,
        terms=[_term(name, term or _Term(), description) for name, term in description.observations.items()],
        by_frame=bool(description.history and description.history.layout == "by_frame"),
        kp=description.kp,
        kd=description.kd,
        default_pose=description.default_pose,
        action_scale=description.action_scale,
        action_offset=description.default_pose,
        rate_hz=description.rate_hz,
        action_clip=description.clip_actions or contract.UNBOUNDED,
        command_limits=description.command_limits,
    )


def _term(name: str, term: _Term, description: _Description) -> Term:
    if (name == "phase") != (term.period is not None) or (name != "phase" and term.still_below):
        raise DescriptionError(f"observations.{name}: `phase` needs a period, and only it takes one or still_below")
    history = description.history
    if term.history and not history:
        raise DescriptionError(f"observations.{name} has a history, so the top-level `history` must give its order")
    length = term.history or (history.length if history else 1)
    return Term(
        name,
        _SIGNALS[name],
        ages=range(length) if history and history.order == "newest_first" else contract.oldest_first(length),
        scale=term.scale or [1.0],
        clip_before=term.clip or contract.UNBOUNDED,
        clip_after=description.clip_observations or contract.UNBOUNDED,
        period=term.period or 1.0,
        still_below=term.still_below,
    )
