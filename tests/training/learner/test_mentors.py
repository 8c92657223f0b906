"""Whose advice a student gets, where, and what it makes of it."""

import math

import pytest
import torch
from support.training import tiny_config

from rlco_policy import frame
from rlco_policy.policy_format import CommandLimits
from rlco_training.learner.mentors import Mentor, advice, imitation_loss
from rlco_training.learner.student import Student
from rlco_training.learner.trainer import Trainer


def constant_mentor(thighs_and_calves, top_speed, sideways=0.7):
    config = tiny_config(network={"actor": [8]})
    student = Student(config, config.task.control).requires_grad_(False)
    student.actor[-1].weight.zero_()
    student.actor[-1].bias.copy_(torch.tensor([0, thighs_and_calves, thighs_and_calves]).repeat(4))
    return Mentor(student, CommandLimits((-top_speed, top_speed), (-sideways, sideways), (-1, 1)))


def ask(mentors, history, velocity=0.0, speed_error=0.0):
    rest = torch.zeros(len(history), 3)
    return advice(
        mentors, mentors[0].student.normalised(history).flatten(1), rest + velocity, rest[:, :2] + speed_error
    )


@pytest.mark.parametrize("order", [list, reversed])
def test_the_slowest_mentor_that_covers_the_newest_command_advises(order):
    mentors = list(order([constant_mentor(1.0, top_speed=1.4), constant_mentor(2.0, top_speed=3.0)]))
    history = torch.zeros(5, 7, frame.FRAME_SIZE)
    history[:, :, frame.COMMAND.start] = 9
    history[:, -1, frame.COMMAND.start] = torch.tensor([-1, 1.4, 1.41, 3, 3.01])
    action, advised = ask(mentors, history)
    assert advised.tolist() == [True, True, True, True, False]
    assert action[:4, 1].tolist() == [1, 1, 2, 2]


def test_a_robot_thrown_past_its_mentors_speeds_gets_no_advice_from_any():
    mentors = [constant_mentor(1.0, top_speed=1.4), constant_mentor(2.0, top_speed=5.0)]
    velocity = torch.tensor([[1.8, -1.1, 3], [2, 0, 0], [-2, 0, 0], [0, 1.3, 0], [0, -1.3, 0]])
    assert ask(mentors, torch.zeros(5, 7, frame.FRAME_SIZE), velocity)[1].tolist() == [True] + [False] * 4


@pytest.mark.parametrize("order", [list, reversed])
def test_a_rescuer_advises_the_thrown_and_the_tilted_within_its_commands(order):
    mentors = list(order([constant_mentor(1.0, top_speed=1.4), constant_mentor(3.0, 1.0)._replace(rescues=True)]))
    history, velocity = torch.zeros(5, 7, frame.FRAME_SIZE), torch.zeros(5, 3)
    history[:, -1, frame.GRAVITY.start + 1] = torch.tensor([0.2, -0.3, 0, 0, 0])
    history[:, -1, frame.COMMAND.start] = torch.tensor([0.5, 0.5, 0.5, 1.2, 1.2])
    velocity[:, 1] = torch.tensor([0, 0, 4, 0, 4])
    action, advised = ask(mentors, history, velocity)
    assert advised.tolist() == [True, True, True, True, False]
    assert action[:4, 1].tolist() == [1, 3, 3, 1]


@pytest.mark.parametrize(
    ("command", "speed_error", "asked"),
    [
        ((1.0, 0, 0), (0.03, -0.01), (1.03, -0.01, 0)),
        ((1.4, 0, 0.5), (0.5, -0.5), (1.55, -0.15, 0.5)),
        ((0.1, 0, 0), (-0.5, 0), (0.05, 0, 0)),
        ((0, 0, 0), (0.5, 0.5), (0, 0, 0)),
    ],
    ids=["the whole error", "a trim at most", "a creep never stops", "a stand never walks"],
)
def test_a_mentor_is_asked_to_make_up_the_speed_error(command, speed_error, asked):
    config = tiny_config()
    student = Student(config, config.task.control).requires_grad_(False)
    mentors = [Mentor(student, CommandLimits((-1, 1.4), (-1, 1), (-1, 1))), constant_mentor(2.0, top_speed=3.0)]
    history = torch.zeros(2, 7, frame.FRAME_SIZE)
    history[:, :, frame.COMMAND] = torch.tensor([command, asked])[:, None]
    action, _ = ask(mentors, history[:1], speed_error=torch.tensor(speed_error))
    torch.testing.assert_close(action, mentors[0].action(student.normalised(history[1:])))


def test_the_loss_is_the_mean_distance_of_the_advised_rows():
    action, wanted = torch.tensor([[0.3], [-0.4], [50]]).expand(3, 12), torch.zeros(3, 12)
    expected = (math.hypot(0.3, 0.02) + math.hypot(0.4, 0.02)) / 2
    assert imitation_loss(action, wanted, torch.tensor([True, True, False])) == pytest.approx(expected)
    assert imitation_loss(action, wanted, torch.zeros(3, dtype=torch.bool)) == 0


@pytest.mark.parametrize("method", [{}, {"symmetry": "dup"}, {"precision": "bfloat16"}])
def test_a_student_is_advised_on_flat_ground_alone_and_takes_the_advice(method):
    trainer = Trainer(tiny_config(iterations=99, **method), mentors=[constant_mentor(0.6, top_speed=9, sideways=9)])
    distances = [trainer.iterate()["loss/imitation"] for _ in range(25)]
    assert distances[-1] < distances[0] / 2
    on_flat = trainer.task.terrain.on_flat
    batch = trainer.rollout.batch
    level = batch.history[:, -frame.FRAME_SIZE :][:, frame.GRAVITY][:, :2].norm(dim=1) < 0.5  # Gravity is doubled.
    assert not on_flat.all() and batch.advised.any() and torch.equal(batch.advised, on_flat.repeat(8) & level)
