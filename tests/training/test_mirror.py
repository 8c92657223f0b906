"""The mirror against the physics, and the four methods that use it."""

import numpy as np
import pytest
import torch
from support.training import control_step, tiny_trainer

from rlco_policy import frame
from rlco_sim.ground import FLAT, Slab
from rlco_sim.physics import Physics
from rlco_sim.table import view_robots
from rlco_training import mirror
from rlco_training.mirror import Reflection
from rlco_training.task import observation

MIRRORS = {
    "position_w": mirror.VECTOR,
    "quaternion": mirror.joined(mirror.SCALAR, mirror.ROTATION),
    "velocity_w": mirror.VECTOR,
    "angular_velocity_b": mirror.ROTATION,
    "joint_position": mirror.JOINTS,
    "joint_speed": mirror.JOINTS,
    "delayed_targets": mirror.joined(mirror.JOINTS, mirror.JOINTS),
    "centre_of_mass_shift": mirror.VECTOR,
    "push_force_w": mirror.VECTOR,
}


def flipped(which, values):
    return Reflection(which)(torch.as_tensor(values))


def test_a_mirrored_state_and_action_give_the_mirrored_next_observation():
    """Robots 64 and up are the images of the first 64, on the image of lopsided ground."""
    trainer = tiny_trainer(envs=128, task={"randomisation": {"kick_speed": 0}})
    task, sensors = trainer.task, trainer.config.task.observation
    lopsided = [[*FLAT, Slab((-4, 4), y, 0.06), Slab((0.3, 4), y, 0.1)] for y in ((0.1, 4), (-4, -0.1))]
    task.physics = Physics(128, lopsided, (8, 8), sensors.scan_offsets())
    task.physics.table[:], task.table = task.table.numpy(), torch.as_tensor(task.physics.table)
    robots, flaws, left, right = view_robots(task.table), task.randomiser, slice(64), slice(64, 128)
    robots.position_w[:, 2], robots.tile[:] = 0.42, 0
    for _ in range(15):
        robots.target[:] = task.pose + 0.3 * torch.randn(128, 12)
        task.physics.step()
    task.table[:, right] = task.table[:, left]
    robots.tile[right] = 1
    command, air_time = torch.randn(128, 3), torch.rand(128, 4)
    for values, which in [
        *((getattr(robots, name), which) for name, which in MIRRORS.items()),
        (robots.target, mirror.JOINTS),
        (command, mirror.COMMAND),
        (air_time, mirror.LEGS),
        (flaws.gyro_bias, mirror.ROTATION),
        (flaws.imu_tilt, mirror.ROTATION),
        (flaws.encoder_offset, mirror.JOINTS),
    ]:
        values[right] = flipped(which, values[left])

    task.physics.step()
    task.physics.observe()
    assert (robots.foot_force > 0).any(1).float().mean() > 0.5
    for which, seen in (
        (mirror.FRAME, observation.biased_frame(robots, command, robots.target, flaws)),
        (observation.PRIVILEGED, observation.privileged_state(robots, air_time, flaws)),
        (sensors.scan_mirror(), torch.as_tensor(task.physics.scan)),
    ):
        # The solver visits right legs first, so hard landings differ by its residual.
        error = (flipped(which, seen[left]) - seen[right]).abs().amax(1)
        assert error.median() < 0.005
        assert error.quantile(0.9) < 0.1 * (seen[left] - seen[right]).abs().amax(1).median()


def test_a_mirror_undoes_itself():
    for which in (mirror.FRAME, observation.PRIVILEGED, mirror.JOINTS.outer(mirror.paired(6))):
        values = torch.randn(len(which))
        assert torch.equal(flipped(which, flipped(which, values)), values)
    assert flipped(mirror.JOINTS, np.arange(1.0, 13)).tolist() == [-4, 5, 6, -1, 2, 3, -10, 11, 12, -7, 8, 9]


def test_net_keeps_the_critics_invariant_and_the_actor_equivariant_through_training():
    trainer = tiny_trainer(symmetry="net")
    metrics = [trainer.iterate() for _ in range(3)][-1]
    agent, inputs = trainer.agent, trainer.rollout.batch.inputs
    values = agent.appraise(inputs)[0]
    assert values.std(0).min() > 1e-3
    assert torch.allclose(values, agent.appraise(agent.mirrored(inputs))[0], atol=1e-5)
    assert metrics["symmetry_error"] < 1e-5


def test_loss_and_dup_make_a_policy_more_symmetric_than_none():
    def error(symmetry):
        trainer = tiny_trainer(symmetry=symmetry, envs=64, ppo={"epochs": 4})
        return [trainer.iterate()["symmetry_error"] for _ in range(8)][-1]

    plain = error("none")
    assert error("loss") < 0.5 * plain
    assert error("dup") < plain


def test_dup_is_the_plain_loss_when_the_policy_is_already_symmetric():
    symmetric, dup = tiny_trainer(symmetry="net"), tiny_trainer(symmetry="dup")
    symmetric.rollout.collect(torch.tensor(1.0))
    dup.agent.load_state_dict(symmetric.agent.state_dict())
    batch = symmetric.rollout.batch
    expected, doubled = (
        t.objective.of_student(batch).report | t.objective.of_critics(batch).report for t in (symmetric, dup)
    )
    for name in ("policy", "value", "estimation", "privileged"):
        assert float(doubled[name]) == pytest.approx(float(expected[name]), abs=1e-5)


def test_phase_mirrors_the_second_half_cycle_but_not_a_standing_robot():
    trainer = tiny_trainer(symmetry="phase", gait_period=0.48)
    student, history = trainer.agent.student, control_step(trainer.task)[1].history.clone()

    def target(frames, clock):
        return student(frames, torch.full((32, 1), clock))["joint_target"]

    history[:, :, frame.COMMAND] = 0.5
    first_half = target(history, 0.1)
    assert torch.allclose(flipped(mirror.JOINTS, target(flipped(mirror.FRAME, history), 0.34)), first_half, atol=1e-5)
    assert torch.allclose(target(history, 0.58), first_half, atol=1e-5)
    assert not torch.allclose(target(history, 0.2), first_half, atol=1e-3)
    history[:, :, frame.COMMAND] = 0
    assert torch.equal(target(history, 0.1), target(history, 0.34))
