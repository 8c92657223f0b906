"""Reward terms: the ten of Table 1, then those that the default recipe adds. Each gives one value per robot."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import partial
from typing import Annotated, Literal, NamedTuple

import torch
from annotated_types import Ge
from torch import Tensor

from rlco_training.bounds import NonNegative, Positive, Share
from rlco_training.schedules import geometric_rise
from rlco_training.task.step import CONTACT_FORCE, Step

_SWING_HEIGHT_B = -0.2
_SCUFFING_HEIGHT = 0.035
_LONGEST_SWING = _LONGEST_STANCE = 0.5


@dataclass(frozen=True)
class RewardConfig:
    """Weights are per second. Zero turns a term off."""

    linear_tracking: float = 1.5
    angular_tracking: float = 0.6
    vertical_speed: float = -0.2
    roll_pitch_rate: float = -0.06
    orientation: float = -4.0
    height: float = -20.0
    clearance: float = -0.01
    action_rate: float = -0.01
    air_time: float = 5.0
    power: float = -2e-5

    fine_linear_tracking: float = 1.5
    fine_angular_tracking: float = 0.6
    relative_tracking: float = 2.5
    broad_linear_tracking: float = 1.4
    headway: float = 1.0
    obstacle_headway: float = 4.0
    leg_contact: float = -0.5
    hip_offset: float = -0.2
    joint_offset: float = -0.02
    fidgeting: float = -0.6
    foot_slip: float = -0.05
    long_swing: float = -0.3
    long_stance: float = -1.0
    joint_acceleration: float = -1e-7
    action_jerk: float = -0.015
    torque_chatter: float = -0.016
    transport: float = -0.03
    pace: float = 0.0
    scuffing: float = 0.0
    narrow_stance: float = 0.0
    short_reach: float = 0.0

    tracking_sigma: Positive = 0.25
    height_target: Positive = 0.385
    standing_crouch: NonNegative = 0.0
    """How far below that `height` asks the trunk to be at zero command. From straight legs, a damped robot sprawls."""
    nose_up: Share = 0.25
    """The sine of the pitch that `orientation` asks for at 1 m/s forwards. It lifts the head over a riser."""
    least_stance_width: NonNegative = 0.17
    least_front_reach: NonNegative = 0.22
    air_time_target: NonNegative = 0.21
    waiver: Share = 0.9
    """The share of the terms for posture, effort and fine tracking that is waived where the ground is uneven."""
    first_polish: Share = 0.02
    """Terms that refine a gait start at this share of their weight, so that exploring pays."""
    polished_at: Annotated[int, Ge(1)] = 1000
    """The iteration at which they reach full weight. A fine-tune counts on from its checkpoint."""
    first_economy: Share = 0.02
    """`torque_chatter` and `transport` start at this share of their weight. Sooner, and climbing is never learnt."""
    economical_at: Annotated[int, Ge(1)] = 4500
    """The iteration at which they reach full weight, growing geometrically."""

    def economy(self, iteration: int) -> float:
        return geometric_rise(self.first_economy, iteration / self.economical_at)

    def polish(self, iteration: int) -> float:
        return self.first_polish + (1 - self.first_polish) * min(iteration / self.polished_at, 1)


class RewardTerm(NamedTuple):
    function: Callable[[Step], Tensor]
    weight: float
    waived: bool = False
    """Whether `RewardConfig.waiver` applies."""
    when: Literal["always", "early", "late", "last"] = "always"
    """Late terms fade in with the polish, as early ones fade out. The last fade in with the economy."""

    @property
    def name(self) -> str:
        return getattr(self.function, "func", self.function).__name__


def reward_terms(c: RewardConfig) -> list[RewardTerm]:
    terms = [
        RewardTerm(partial(linear_tracking, sigma=c.tracking_sigma), c.linear_tracking),
        RewardTerm(partial(angular_tracking, sigma=c.tracking_sigma), c.angular_tracking),
        RewardTerm(vertical_speed, c.vertical_speed, waived=True),
        RewardTerm(roll_pitch_rate, c.roll_pitch_rate, waived=True),
        RewardTerm(partial(orientation, nose_up=c.nose_up), c.orientation, waived=True),
        RewardTerm(partial(height, target=c.height_target, crouch=c.standing_crouch), c.height, waived=True),
        RewardTerm(clearance, c.clearance, waived=True),
        RewardTerm(action_rate, c.action_rate),
        RewardTerm(partial(air_time, target=c.air_time_target), c.air_time),
        RewardTerm(power, c.power),
        RewardTerm(fine_linear_tracking, c.fine_linear_tracking, waived=True, when="late"),
        RewardTerm(fine_angular_tracking, c.fine_angular_tracking, waived=True, when="late"),
        RewardTerm(relative_tracking, c.relative_tracking, waived=True, when="late"),
        RewardTerm(broad_linear_tracking, c.broad_linear_tracking),
        RewardTerm(headway, c.headway, when="early"),
        RewardTerm(obstacle_headway, c.obstacle_headway, when="late"),
        RewardTerm(leg_contact, c.leg_contact, waived=True),
        RewardTerm(hip_offset, c.hip_offset),
        RewardTerm(joint_offset, c.joint_offset, waived=True),
        RewardTerm(fidgeting, c.fidgeting, when="late"),
        RewardTerm(foot_slip, c.foot_slip, when="late"),
        RewardTerm(long_swing, c.long_swing),
        RewardTerm(long_stance, c.long_stance, when="late"),
        RewardTerm(joint_acceleration, c.joint_acceleration, waived=True, when="late"),
        RewardTerm(action_jerk, c.action_jerk, waived=True, when="late"),
        RewardTerm(torque_chatter, c.torque_chatter, waived=True, when="last"),
        RewardTerm(transport, c.transport, waived=True, when="last"),
        RewardTerm(pace, c.pace, waived=True, when="last"),
        RewardTerm(scuffing, c.scuffing, waived=True, when="last"),
        RewardTerm(partial(narrow_stance, least=c.least_stance_width), c.narrow_stance, waived=True, when="last"),
        RewardTerm(partial(short_reach, least=c.least_front_reach), c.short_reach, waived=True, when="last"),
    ]
    return [term for term in terms if term.weight]


def linear_tracking(step: Step, sigma: float) -> Tensor:
    return torch.exp(-_squares(step.command[:, :2] - step.robots.velocity_b[:, :2]) / sigma)


def angular_tracking(step: Step, sigma: float) -> Tensor:
    return torch.exp(-(step.command[:, 2] - step.robots.angular_velocity_b[:, 2]).square() / sigma)


def vertical_speed(step: Step) -> Tensor:
    return step.robots.velocity_b[:, 2].square()


def roll_pitch_rate(step: Step) -> Tensor:
    return _squares(step.robots.angular_velocity_b[:, :2])


def orientation(step: Step, nose_up: float) -> Tensor:
    ahead, left, _ = step.robots.gravity_b.unbind(1)
    return (ahead + nose_up * step.command[:, 0].clamp(0, 1) * _leisure(step)).square() + left.square()


def height(step: Step, target: float, crouch: float) -> Tensor:
    return (step.robots.height - target + crouch * ~step.moving).square()


def clearance(step: Step) -> Tensor:
    """With horizontal speed: the printed vertical speed is signed, and cancels over a stride."""
    return ((step.robots.foot_height_b - _SWING_HEIGHT_B).square() * step.robots.foot_speed).sum(1)


def action_rate(step: Step) -> Tensor:
    return _squares(step.actions[0] - step.actions[1])


def air_time(step: Step, target: float) -> Tensor:
    landed = step.contact & (step.air_time > 0)
    return ((step.air_time.clamp(max=_LONGEST_SWING) - target) * landed).sum(1) * step.moving


def power(step: Step) -> Tensor:
    return (step.robots.torque * step.robots.joint_speed).abs().sum(1)


def fine_linear_tracking(step: Step) -> Tensor:
    """Makes the last few cm/s worth having."""
    return torch.exp(-_squares(step.steady_error[:, :2]) / 0.015)


def fine_angular_tracking(step: Step) -> Tensor:
    return torch.exp(-step.steady_error[:, 2].square() / 0.015)


def relative_tracking(step: Step) -> Tensor:
    """One less the error's share of the command, so that ignoring a small command costs as much as a large one."""
    return (1 - _rim_speed(step.steady_error) / _rim_speed(step.command).clamp(min=0.1)).clamp(min=0)


def broad_linear_tracking(step: Step) -> Tensor:
    """Still slopes when a sprint command is far away."""
    return linear_tracking(step, sigma=3.0)


def headway(step: Step) -> Tensor:
    """The share of the commanded speed that is made good. Early on, it makes a clumsy walk pay better than standing."""
    wanted = step.command[:, :2]
    return ((step.robots.velocity_b[:, :2] * wanted).sum(1) / (_squares(wanted) + 0.01)).clamp(-1, 1)


def obstacle_headway(step: Step) -> Tensor:
    """Makes up for the tracking that is waived, or the robot would put off the obstacle. Half speed earns it all."""
    return (2 * headway(step)).clamp(-1, 1) * step.unevenness


def leg_contact(step: Step) -> Tensor:
    return (step.robots.leg_force > CONTACT_FORCE).sum(1).float()


def hip_offset(step: Step) -> Tensor:
    return _squares(step.pose_offset[:, ::3])


def joint_offset(step: Step) -> Tensor:
    return _squares(step.pose_offset)


def fidgeting(step: Step) -> Tensor:
    """At zero command: feet off the ground, a pose far from standing, and a lean on level ground."""
    lean = step.robots.gravity_b[:, :2].abs().sum(1) * (1 - step.unevenness)
    return (2 * (~step.contact).sum(1) + step.pose_offset.abs().sum(1) + 10 * lean) * ~step.moving


def foot_slip(step: Step) -> Tensor:
    return (step.robots.foot_speed.square() * step.contact).sum(1) * _leisure(step)


def long_swing(step: Step) -> Tensor:
    return (step.air_time > _LONGEST_SWING).sum(1).float()


def long_stance(step: Step) -> Tensor:
    """A small command must start the feet stepping before tracking it can pay."""
    return (step.stance_time > _LONGEST_STANCE).sum(1).float() * step.moving


def joint_acceleration(step: Step) -> Tensor:
    return _squares(step.joint_acceleration) * _leisure(step)


def action_jerk(step: Step) -> Tensor:
    return _squared_second_difference(step.actions) * _leisure(step)


def torque_chatter(step: Step) -> Tensor:
    return _squared_second_difference(step.torques) * _leisure(step)


def transport(step: Step) -> Tensor:
    return power(step) * _leisure(step)


def pace(step: Step) -> Tensor:
    """Falls only with a lag behind the command. Lagging saves power and softens blows, and must not pay."""
    lag = (step.steady_error * step.command.sign()).clamp(min=0)
    return (1 - _rim_speed(lag) / _rim_speed(step.command).clamp(min=1)).clamp(min=0)


def scuffing(step: Step) -> Tensor:
    """The speed of feet that skim the ground, as economy alone would have them do."""
    lowness = (1 - step.robots.foot_clearance / _SCUFFING_HEIGHT).clamp(0, 1)
    return (step.robots.foot_speed * lowness).sum(1) * _leisure(step)


def narrow_stance(step: Step, least: float) -> Tensor:
    """Feet on one line save power, but leave no margin against a shove from the side."""
    return (least - step.robots.stance_width).clamp(min=0).sum(1) * _leisure(step)


def short_reach(step: Step, least: float) -> Tensor:
    """Blind, the robot finds a riser with its front feet. They must get there in time to save the head."""
    return (least - step.robots.front_reach).clamp(min=0) * (2 * step.command[:, 0]).clamp(0, 1) * _leisure(step)


def _rim_speed(twist: Tensor) -> Tensor:
    """A turn counts by the speed that it gives a point 0.4 m from the centre."""
    return (_squares(twist[:, :2]) + (0.4 * twist[:, 2]).square()).sqrt()


def _leisure(step: Step) -> Tensor:
    """1 up to 1 m/s, then falling, so that effort penalties do not forbid a sprint."""
    return 1 / step.command[:, 0].square().clamp(min=1)


def _squares(values: Tensor) -> Tensor:
    return (values * values).sum(1)


def _squared_second_difference(values: tuple[Tensor, Tensor, Tensor]) -> Tensor:
    return _squares(values[0] - 2 * values[1] + values[2])
