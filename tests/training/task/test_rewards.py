"""Each term against a value worked by hand."""

import math
from dataclasses import fields, replace

import pytest
import torch
from support.training import control_step, tiny_trainer

from rlco_policy import go2
from rlco_sim.table import ROW_COUNT, view_robots
from rlco_training.config import preset
from rlco_training.task.control import ActionFilter, ControlConfig
from rlco_training.task.costs import COST_NAMES, CostConfig, Costs
from rlco_training.task.rewards import (
    RewardConfig,
    RewardTerm,
    obstacle_headway,
    orientation,
    pace,
    reward_terms,
    short_reach,
)
from rlco_training.task.step import Step
from rlco_training.task.weighing import Rewards


def row(*values, width=None):
    return torch.tensor([[*values, *[0.0] * ((width or len(values)) - len(values))]])


def one_robot(**values):
    robots = view_robots(torch.zeros(ROW_COUNT, 1))
    for name, value in values.items():
        getattr(robots, name)[:] = torch.as_tensor(value)
    return robots


STEP = Step(
    robots=one_robot(
        velocity_b=[0.7, 0.4, 0.2],
        angular_velocity_b=[0.3, -0.4, 0.5],
        gravity_b=[0.6, 0, -0.8],
        height=0.25,
        foot_height_b=[-0.3, -0.1, -0.2, -0.25],
        foot_clearance=[-0.01, 0.007, 0.035, 0.2],
        stance_width=[0.12, 0.3],
        front_reach=0.19,
        foot_speed=[1, 2, 3, 4],
        leg_force=[0, 5, 0.5, 80],
        torque=row(2, -3, width=12),
        joint_speed=row(4, 5, width=12),
    ),
    command=row(1, 0, 1),
    steady_error=row(0.06, -0.08, 0.25),
    moving=torch.tensor([True]),
    pose_offset=row(0.1, 0.2, 0, -0.3, width=12),
    actions=(row(1, 2, width=12), row(0.5, 0, width=12), row(1, width=12)),
    torques=(row(2, -3, width=12), row(1, width=12), row(4, width=12)),
    joint_acceleration=row(30, 40, width=12),
    contact=torch.tensor([[True, True, False, True]]),
    air_time=row(0.4, 0, 0.6, 0.2),
    stance_time=row(0, 0.6, 0, 0),
    unevenness=torch.tensor([0.5]),
)
TABLE_1 = {
    "linear_tracking": (1.0, math.exp(-1)),
    "angular_tracking": (0.6, math.exp(-1)),
    "vertical_speed": (-1.3, 0.04),
    "roll_pitch_rate": (-0.06, 0.25),
    "orientation": (-0.2, 0.36),
    "height": (-1.0, 0.0025),
    "clearance": (-0.01, 0.01 + 0.02 + 0 + 0.01),
    "action_rate": (-0.01, 4.25),
    "air_time": (1.0, 0.15 - 0.05),
    "power": (-2e-5, 23),
}
ADDED = {
    "fine_linear_tracking": math.exp(-0.01 / 0.015),
    "fine_angular_tracking": math.exp(-0.0625 / 0.015),
    "relative_tracking": 1 - math.sqrt(0.02 / 1.16),
    "broad_linear_tracking": math.exp(-0.25 / 3),
    "headway": 0.7 / 1.01,
    "obstacle_headway": 0.5,
    "leg_contact": 2,
    "hip_offset": 0.1,
    "joint_offset": 0.14,
    "fidgeting": 0,
    "foot_slip": 21,
    "long_swing": 1,
    "long_stance": 1,
    "joint_acceleration": 2500,
    "action_jerk": 5,
    "torque_chatter": 25,
    "transport": 23,
    "pace": 1 - math.hypot(0.06, 0.4 * 0.25) / math.sqrt(1.16),
    "scuffing": 1 + 2 * 0.8,
    "narrow_stance": 0.05,
    "short_reach": 0.03,
}


def test_the_paper_preset_pays_exactly_table_1():
    terms = reward_terms(preset("paper").task.rewards)
    paid = {term.name: (term.weight, float(term.function(STEP))) for term in terms}
    assert paid == {name: pytest.approx(expected, rel=1e-5) for name, expected in TABLE_1.items()}


def test_the_added_terms():
    terms = reward_terms(RewardConfig(pace=1, scuffing=-1, narrow_stance=-1, short_reach=-1))
    values = {term.name: float(term.function(STEP)) for term in terms if term.name not in TABLE_1}
    assert values == pytest.approx(ADDED, rel=1e-4)


def test_each_weight_drives_the_term_of_its_name():
    names = [*TABLE_1, *ADDED]
    assert names == [entry.name for entry in fields(RewardConfig)][: len(names)]
    weights = {name: index + 1.0 for index, name in enumerate(names)}
    assert {term.name: term.weight for term in reward_terms(RewardConfig(**weights))} == weights


def test_standing_earns_no_air_time_and_pays_for_fidgeting():
    still = replace(STEP, moving=torch.tensor([False]))
    values = {term.name: float(term.function(still)) for term in reward_terms(RewardConfig())}
    assert (values["air_time"], values["fidgeting"]) == (0, pytest.approx(2 + 0.6 + 3))


@pytest.mark.parametrize(("moving", "shortfall"), [(True, 0.08), (False, 0.03)])
def test_only_a_standing_robot_is_asked_to_crouch(moving, shortfall):
    config = RewardConfig(height_target=float(STEP.robots.height) + 0.08, standing_crouch=0.05)
    (height,) = (term.function for term in reward_terms(config) if term.name == "height")
    assert float(height(replace(STEP, moving=torch.tensor([moving])))) == pytest.approx(shortfall**2, rel=1e-4)


def test_obstacle_headway_is_in_proportion_up_to_half_speed():
    assert float(obstacle_headway(replace(STEP, command=row(2, 0, 0)))) == pytest.approx(2 * 1.4 / 4.01 * 0.5)


@pytest.mark.parametrize(("command", "error", "paid"), [(-0.5, -0.2, 0.8), (-0.5, 0.2, 1), (4, 1, 0.75), (0, 0.3, 1)])
def test_pace_falls_with_a_lag_but_not_with_a_lead(command, error, paid):
    step = replace(STEP, command=row(command, 0, 0), steady_error=row(error, 0, 0))
    assert float(pace(step)) == pytest.approx(paid)


@pytest.mark.parametrize(("forward", "reach", "charged"), [(0.25, 0.18, 0.02), (0, 0.1, 0), (-1, 0.1, 0), (1, 0.25, 0)])
def test_only_a_robot_that_walks_forwards_must_reach_ahead(forward, reach, charged):
    step = replace(STEP, command=row(forward, 0.5, 0), robots=one_robot(front_reach=reach))
    assert float(short_reach(step, least=0.22)) == pytest.approx(charged)


def pay_only(task, *weights, waived=False):
    nothing = replace(task.config.rewards, **{term.name: 0 for term in reward_terms(task.config.rewards)})
    terms = [RewardTerm(lambda step: torch.ones_like(step.unevenness), weight, waived) for weight in weights]
    task.rewards = Rewards(nothing, terms)


def costs_of(step, config, fell=False):
    return dict(zip(COST_NAMES, Costs(config)(step, torch.tensor([fell]))[:, 0].tolist(), strict=True))


@pytest.mark.parametrize("weights", [(), (1.0, 2.0)])
def test_every_term_is_paid_even_if_two_share_a_name(weights):
    task = tiny_trainer().task
    pay_only(task, *weights)
    assert control_step(task)[0].signals[:, 0] == pytest.approx(sum(weights) * go2.CONTROL_DT)


def test_the_total_is_per_second_and_never_negative():
    task = tiny_trainer().task
    for weight, expected in ((3.0, 3 * go2.CONTROL_DT), (-3.0, 0)):
        pay_only(task, weight)
        assert control_step(task)[0].signals[:, 0] == pytest.approx(expected)


def test_penalties_are_waived_only_over_uneven_ground():
    task = tiny_trainer(task={"rewards": {"waiver": 0.85}}).task
    pay_only(task, 1.0, waived=True)
    robots = task.robots
    task.terrain.level[:] = 3
    robots.tile[:] = task.terrain.tile
    robots.position_w[:] = torch.tensor([0, 0, 0.5])
    robots.position_w[-1] = torch.tensor([2, 0, 2])
    paid = control_step(task)[0].signals[:, 0] / go2.CONTROL_DT
    assert paid.tolist() == pytest.approx([1] * 31 + [0.15])


def test_the_action_filter():
    action_filter = ActionFilter(ControlConfig(action_scale=0.25, action_clip=4, action_filter=0.8))
    target = action_filter(row(1, 9, width=12), action_filter.pose + row(0.5, width=12))
    assert (target - action_filter.pose)[0, :3].tolist() == pytest.approx([0.3, 0.8, 0])


def test_orientation_can_ask_for_a_raised_nose():
    step = replace(STEP, robots=one_robot(gravity_b=[-0.1, 0.2, -1]), command=row(0.5, 0, 0))
    assert float(orientation(step, nose_up=0.2)) == pytest.approx(0.04)


def test_costs_are_the_excess_over_each_limit():
    position = torch.tensor(go2.STANDING_POSE).float()
    position[0] = -1.0
    robots = one_robot(
        joint_position=position,
        torque=row(-23, width=12),
        joint_speed=row(0, 0, 15, width=12),
        trunk_force=180,
        leg_gap=0.035,
    )
    step = replace(STEP, robots=robots)
    costs = costs_of(step, CostConfig(*[1] * 7), fell=True)
    expected = {
        "joint_range": 1 - 0.94248,
        "torque": 23 - 20.145,
        "joint_speed": 15 - 12.56,
        "blow": 0.5,
        "leg_crossing": 0.5,
        "fall": 1,
        "rearing": 0,
    }
    assert costs == pytest.approx(expected, rel=1e-4)


@pytest.mark.parametrize(
    ("nose_up", "air_time", "cost"),
    [(0.8, (0.3, 0.3), 0.3), (0.8, (0.3, 0), 0), (0.8, (0.1, 0.1), 0), (0.4, (0.3, 0.3), 0), (-0.8, (0.3, 0.3), 0)],
)
def test_rearing_needs_a_raised_nose_and_both_front_feet_aloft_for_longer_than_a_hop(nose_up, air_time, cost):
    step = replace(STEP, robots=one_robot(gravity_b=[-nose_up, 0, -0.6]), air_time=row(*air_time, width=4))
    assert costs_of(step, CostConfig(rearing=1))["rearing"] == pytest.approx(cost)


def test_every_cost_fires_under_wild_targets_and_none_while_standing():
    task = tiny_trainer(task={"randomisation": {"kick_speed": 0}, "costs": {"rearing": 1}}).task

    def costs(steps, wildness):
        outcomes = [control_step(task, task.pose + wildness * torch.randn(32, 12))[0] for _ in range(steps)]
        tallies = dict(zip(task.tally_names, sum(outcome.tallies for outcome in outcomes).tolist(), strict=True))
        return {name: tallies[f"cost/{name}"] for name in COST_NAMES}

    assert not any(costs(10, 0).values())
    # Flailing seldom rears, so two robots start aloft with their noses 45 degrees up.
    task.robots.position_w[:2, 2] += 1
    task.robots.quaternion[:2] = row(math.cos(math.pi / 8), 0, -math.sin(math.pi / 8), 0)
    assert all(costs(100, 2.5).values())
