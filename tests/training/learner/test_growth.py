"""A trained student inside a larger one."""

import pytest
import torch
from support.training import tiny_config, tiny_trainer

from rlco_policy import frame
from rlco_policy.errors import RlcoError
from rlco_training.learner.growth import grow
from rlco_training.learner.student import Student

LARGER = {
    "window": 9,
    "network": {"history_encoder": [26], "estimator": [18], "fusion": [32], "actor": [20], "teacher_latent": 12},
}


def student(**changes):
    config = tiny_config(**changes)
    return Student(config, config.task.control)


@pytest.mark.parametrize("method", [{}, {"symmetry": "phase"}, {"variant": "baseline"}])
def test_a_grown_student_acts_as_before_whatever_the_added_frames_hold(method):
    trained, larger = tiny_trainer(**method).agent.student, tiny_trainer(seed=1, **method, **LARGER)
    grow(trained, larger.agent.student)
    larger.weights.tie()
    history = torch.randn(20, 10, frame.FRAME_SIZE)
    clock = torch.rand(20, 1) if "symmetry" in method else None
    torch.testing.assert_close(larger.agent.student(history, clock), trained(history[:, -7:], clock))


def test_the_added_frames_and_units_learn():
    larger = tiny_trainer(**LARGER)
    grown = larger.agent.student
    grow(tiny_trainer().agent.student, grown)
    unheard = [grown.history_encoder[0].weight == 0, grown.actor[-1].weight == 0]
    assert [int(mask.sum()) for mask in unheard] == [16 * 3 * frame.FRAME_SIZE, 12 * 4]
    for _ in range(2):  # In the first, the oldest frames are those of the start.
        larger.iterate()
    assert grown.history_encoder[0].weight[unheard[0]].all() and grown.actor[-1].weight[unheard[1]].all()


@pytest.mark.parametrize(
    ("changes", "cause"),
    [
        ({"window": 5}, "not shrink, and its history_encoder.0"),
        ({"network": {"actor": [14]}}, "not shrink, and its actor.0"),
        ({"network": {"actor": [16, 16]}}, "differ .* in their layers"),
        ({"variant": "baseline"}, "differ .* in their layers"),
        ({"symmetry": "phase"}, "differ .* in their layers"),
    ],
)
def test_other_changes_are_refused(changes, cause):
    with pytest.raises(RlcoError, match=cause):
        grow(student(), student(**changes))
