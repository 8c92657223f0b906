"""Episodes, curricula and randomisation."""

import pytest
import torch
from support.training import control_step, tiny_trainer

from rlco_policy import frame, go2
from rlco_sim.ground import height_at
from rlco_training.task.commands import CommandConfig, CommandCurriculum
from rlco_training.task.randomisation import RandomisationConfig
from rlco_training.task.terrain import TerrainConfig, TerrainCurriculum, terrain_kinds

NOMINAL = {
    **dict.fromkeys(("friction", "kp", "kd", "strength"), (1, 1)),
    **dict.fromkeys(("restitution", "payload", "centre_of_mass", "joint_friction"), (0, 0)),
    **dict.fromkeys(
        ("compliance", "latency", "gyro_bias", "imu_tilt", "encoder_offset", "push_force", "kick_speed"), 0
    ),
    "foot_patch": 0,
    "kick_interval": 0.2,
}
QUIET = dict.fromkeys(("gyro_noise", "gravity_noise", "position_noise", "speed_noise"), 0)
NOT_DRAWN = {"push_interval", "kick_interval", "slope_grip"}
SENSED_ONLY = ("gyro_bias", "imu_tilt")


def after_a_wiggle(**randomisation):
    task = tiny_trainer(task={"randomisation": NOMINAL | randomisation, "observation": QUIET}).task
    for step in range(25):
        _, observation = control_step(task, task.pose.expand(32, 12) + 0.3 * (step % 10 < 5))
    return observation


@pytest.fixture(scope="module")
def nominal():
    return after_a_wiggle()


def test_without_randomisation_a_seed_repeats_exactly(nominal):
    assert torch.equal(after_a_wiggle().history, nominal.history)


@pytest.mark.parametrize("name", sorted(vars(RandomisationConfig()).keys() - NOT_DRAWN))
def test_each_randomised_quantity_has_an_effect(nominal, name):
    varied = after_a_wiggle(**{name: getattr(RandomisationConfig(), name)})
    motion = (varied.true_frame - nominal.true_frame).abs().max()
    assert motion == 0 if name in SENSED_ONLY else motion > 0.01
    assert (varied.history - nominal.history).abs().max() > 0.01


@pytest.mark.parametrize(("grip", "on_slope"), [(0, 0.3), (1.2, 1.2)])
def test_a_slope_has_the_friction_to_be_climbed(grip, on_slope):
    terrain = {"levels": 1, "stairs_up": {"columns": 0}, "slope_up": {"columns": 1, "hardest": 45}}
    task = tiny_trainer(task={"terrain": terrain, "randomisation": {"friction": (0.3, 0.3), "slope_grip": grip}}).task
    assert task.robots.friction.tolist() == pytest.approx([0.3] * 16 + [on_slope] * 16)


def test_the_push_is_redrawn_every_15_seconds():
    task = tiny_trainer().task
    task.time_left[:] = 1000
    for age, redrawn in ((700, False), (749, True)):
        task.age[:], before = age, task.robots.push_force_w.clone()
        control_step(task)
        assert (task.robots.push_force_w != before).any(1).tolist() == [redrawn] * 32
    assert 5 < task.robots.push_force_w.norm(dim=1).max() <= 10


@pytest.mark.parametrize(
    ("reached", "fell", "commanded", "level"),
    [
        (3.61, False, 9, 5),
        (3.59, True, 9, 4),
        (2.41, True, 9, 4),
        (2.39, True, 0, 3),
        (2.39, False, 6.1, 3),
        (0, False, 5.9, 4),
    ],
)
def test_the_terrain_curriculum_has_the_papers_hysteresis(reached, fell, commanded, level):
    terrain = TerrainCurriculum(TerrainConfig(), terrain_kinds(TerrainConfig()), 2)
    terrain.level[:] = 4
    terrain.grade(torch.tensor([True, False]), *map(torch.tensor, (reached, fell, commanded, False)))
    assert terrain.level.tolist() == [level, 4]


@pytest.mark.parametrize(("demote_for_blows", "levels"), [(True, [1, 3]), (False, [3, 3])])
def test_a_crossing_with_a_hard_blow_on_the_way_costs_a_level(demote_for_blows, levels):
    task = tiny_trainer(task={"terrain": {"demote_for_blows": demote_for_blows}}).task
    task.terrain.level[:], task.time_left[:] = 2, 2
    task.robots.trunk_force[-2:] = torch.tensor([301.0, 299])
    task.settle()
    task.reached[:] = 4
    control_step(task)
    assert task.terrain.level[-2:].tolist() == levels


def test_graduates_get_random_levels():
    terrain = TerrainCurriculum(TerrainConfig(), terrain_kinds(TerrainConfig()), 2000)
    terrain.level[:] = 9
    terrain.grade(torch.ones(2000, dtype=torch.bool), *map(torch.tensor, (4.0, False, 9.0, False)))
    assert terrain.level.unique().tolist() == list(range(10))


def test_commands_widen_only_while_tracking_stays_above_the_threshold():
    curriculum = CommandCurriculum(CommandConfig(top_speed=3, raise_above=0.75, raise_step=0.1))
    for tracking in [0.74] * 100 + [0.0] * 100 + [1.0] * 13:
        curriculum.update(torch.tensor(tracking))
    assert curriculum.limits().vx == (-1, 1)
    curriculum.update(torch.tensor(1.0))  # The average reaches 1 - 0.9^14 = 0.77.
    assert curriculum.limits().vx == (-1, 1.2)
    for _ in range(20):
        curriculum.update(torch.tensor(1.0))
    assert curriculum.limits().vx == (-1, 3)


def test_commands_cover_their_limits_and_include_standing():
    task = tiny_trainer(envs=2048, task={"commands": {"centred_share": 0}}).task
    task.commands.curriculum.progress.fill_(0.5)
    commands = task.start().history[:, -1, frame.COMMAND]
    limits = torch.tensor([*vars(task.commands.curriculum.limits()).values()])
    assert torch.stack(commands.aminmax(dim=0), 1) == pytest.approx(limits, abs=0.1)
    assert (commands == 0).all(1).float().mean() == pytest.approx(0.08, abs=0.02)


def test_commands_include_a_creep_along_one_axis():
    commands = tiny_trainer(envs=2048).task.start().history[:, -1, frame.COMMAND].abs()
    creeping = (commands[:, 0] > 0.03) & (commands[:, 0] < 0.25) & (commands[:, 1:] == 0).all(1)
    assert creeping.sum() > 5


def test_falls_and_time_outs_start_new_episodes_with_fresh_histories():
    task = tiny_trainer().task
    task.time_left[:] = 100
    for _ in range(3):
        control_step(task, task.pose.expand(32, 12) + 0.1)
    task.robots.quaternion[0] = torch.tensor([0.0, 1, 0, 0])
    task.time_left[1] = 1
    outcome, observation = control_step(task)
    assert (outcome.cut[:3].tolist(), outcome.timed_out[:3].tolist()) == ([True, True, False], [False, True, False])
    assert (observation.history[:2] == observation.history[:2, -1:]).all()
    assert observation.history[0, -1, frame.PREVIOUS_TARGET].numpy() == pytest.approx(go2.STANDING_POSE)
    assert observation.clock[:3, 0].tolist() == pytest.approx([0, 0, 0.08])


@pytest.mark.parametrize("steps", [24, 49])
def test_a_rollout_draws_new_episodes_and_commands_every_half_second(steps):
    trainer = tiny_trainer(ppo={"steps": steps}, task={"episode_seconds": 0.1, "commands": {"standing_share": 0}})
    payloads, commands = {float(trainer.task.robots.payload[0])}, set()
    for _ in range(2):
        trainer.rollout.collect(torch.tensor(1.0))
        payloads.add(float(trainer.task.robots.payload[0]))
        sideways = trainer.rollout.batch.next_frame.view(steps, 32, -1)[:, :, frame.COMMAND.start + 1]
        commands |= {len(robot.unique()) for robot in sideways.T}
    assert len(payloads) == 3
    assert max(commands) == 1 + -(-steps // 24)


def test_an_episode_starts_above_the_ground_of_its_new_level():
    task = tiny_trainer(task={"terrain": {"stairs_up": {"columns": 0}, "stairs_down": {"columns": 1}}}).task
    task.terrain.level[:], task.time_left[:], task.reached[:] = 2, 1, 4
    control_step(task)
    tile = int(task.robots.tile[-1])
    assert tile == 4 + 3
    assert float(task.robots.position_w[-1, 2]) == pytest.approx(height_at(task.physics.tiles[tile], 0, 0) + 0.39)


@pytest.mark.parametrize("cut", [True, False])
@pytest.mark.parametrize("surprise", [{"commands": {"interval": 0.02}}, {"randomisation": {"kick_interval": 1e-3}}])
def test_a_surprise_stops_the_return_but_not_the_episode(surprise, cut):
    task = tiny_trainer(task={"cut_at_surprises": cut, **surprise}).task
    task.time_left[:] = 100
    outcome, _ = control_step(task)
    assert outcome.cut.tolist() == outcome.timed_out.tolist() == [cut] * 32
    assert task.age.tolist() == [1] * 32


@pytest.mark.parametrize("physics", ["fused", "mujoco"])
def test_a_non_finite_robot_is_reset_and_counted_and_spares_the_update(physics):
    trainer = tiny_trainer(physics=physics)
    robots = trainer.task.robots
    robots.joint_speed[0], robots.position_w[1], robots.kp[2] = torch.nan, torch.inf, torch.nan
    before = trainer.weights.vector.clone()
    metrics = trainer.iterate()
    assert metrics["non_finite"] == 3
    assert torch.tensor([*metrics.values()]).isfinite().all()
    assert trainer.weights.vector.isfinite().all() and not torch.equal(trainer.weights.vector, before)
    assert trainer.iterate()["non_finite"] == 0
