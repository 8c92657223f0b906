"""Both optimisers against torch's own."""

import pytest
import torch
from support.training import tiny_trainer

from rlco_training.learner.muon import Muon, orthogonalised

RATE = 1e-3


def stepped(optimiser, critic_rate=0):
    """A trainer, its first weights, and the gradients of the steps that it has taken since."""
    trainer = tiny_trainer(ppo={"optimiser": optimiser, "learning_rate": RATE, "critic_rate": critic_rate})
    start = trainer.weights.vector.clone()
    gradients = torch.randn(4, len(start))
    for gradient in gradients:
        trainer.optimiser.step(gradient)
    return trainer, start, gradients


def test_adam_is_torchs():
    trainer, expected, gradients = stepped("adam")
    reference = torch.optim.Adam([expected], RATE)
    for expected.grad in gradients:
        reference.step()
    assert torch.allclose(trainer.weights.vector, expected, atol=1e-6)


def test_muon_is_torchs_but_for_rounding():
    trainer, start, gradients = stepped("muon")
    matrices = trainer.weights.matrices
    expected = matrices(start.clone())
    reference = torch.optim.Muon(expected, RATE, weight_decay=0.01, momentum=0.9, adjust_lr_fn="match_rms_adamw")
    for gradient in gradients:
        for matrix, part in zip(expected, matrices(gradient), strict=True):
            matrix.grad = part
        reference.step()
    assert len(expected) > 10
    for before, ours, theirs in zip(matrices(start), matrices(trainer.weights.vector), expected, strict=True):
        assert (ours - theirs).norm() < 0.05 * (theirs - before).norm()


@pytest.mark.parametrize("shape", [(8, 20), (8, 8)])
def test_orthogonalising_evens_out_the_singular_values(shape):
    torch.manual_seed(0)
    left, _, right = torch.linalg.svd(torch.randn(shape), full_matrices=False)
    result = orthogonalised((left * torch.logspace(-2, 0, 8) @ right)[None], torch.float32)[0]
    assert left.T @ result @ right.T == pytest.approx(0.92 * torch.eye(8), abs=0.3)
    assert not orthogonalised(torch.zeros(1, *shape), torch.float32).any()


def test_the_one_padded_stack_of_a_gpu_gives_the_same_step():
    trainer = tiny_trainer()
    momentum, otherwise = torch.randn(2, len(trainer.weights.vector))
    apart = Muon(trainer.weights, trainer.hardware).direction(momentum, otherwise)
    trainer.hardware.on_cuda = True
    assert torch.allclose(Muon(trainer.weights, trainer.hardware).direction(momentum, otherwise), apart, atol=1e-4)


@pytest.mark.parametrize(("critic_rate", "factor"), [(RATE / 10, 1), (RATE * 3, 3)])
def test_the_critics_rate_is_a_floor_that_spares_the_student(critic_rate, factor):
    (plain, start, _), (floored, _, _) = stepped("adam"), stepped("adam", critic_rate)
    student = sum(parameter.numel() for parameter in plain.agent.student.parameters())
    change, floored_change = (trainer.weights.vector - start for trainer in (plain, floored))
    assert torch.equal(floored_change[:student], change[:student])
    assert torch.allclose(floored_change[student:], factor * change[student:], atol=1e-6)
