"""Algorithm 1 and Table 3, against values worked by hand."""

import math

import pytest
import torch
from torch import tensor
from torch.distributions import Normal, kl_divergence

from rlco_training.learner import ppo
from rlco_training.learner.contrastive import contrast, privileged_loss
from rlco_training.learner.weights import clipped
from rlco_training.schedules import late_blend

HALVES = ppo.PpoConfig(discount=0.5, gae_lambda=0.5)


@pytest.mark.parametrize(
    ("ended", "timed_out", "reward", "cost"),
    [
        # Errors are 1 + 2 - 2, 2 + 3 - 4, 3 + 4 - 6 for reward, and -0.5, 0.5, -0.5 for cost.
        (False, False, [1.3125, 1.25, 1], [-0.40625, 0.375, -0.5]),
        (True, False, [0.5, -2, 1], [-0.5, 0, -0.5]),
        (True, True, [1, 0, 1], [-0.375, 0.5, -0.5]),
    ],
)
def test_reward_and_cost_gae_with_an_ending_in_the_middle(ended, timed_out, reward, cost):
    signals = tensor([[1.0, 0], [2, 1], [3, 0]])[:, None]
    values = tensor([[2.0, 1], [4, 1], [6, 1], [8, 1]])[:, None]
    flags = (tensor([[False], [flag], [False]]) for flag in (ended, timed_out))
    assert ppo.advantages(signals, values, *flags, HALVES)[:, 0].T.tolist() == [reward, cost]


def test_k_grows_geometrically_and_stops_at_one():
    config = ppo.PpoConfig(first_cost_weight=0.01, full_cost_at=100)
    assert [ppo.cost_weight(config, i) for i in (0, 50, 100, 10**6)] == pytest.approx([0.01, 0.1, 1, 1])


def test_cost_is_subtracted_before_standardising():
    both = tensor([[1.0, 0], [3, 2], [5, 10]])
    advantage = ppo.combined_advantage(both, tensor(0.5))
    assert ppo.standardised(advantage, tensor([3.0, 0, -1]), levelling=0).tolist() == pytest.approx([0, 1, -1])


@pytest.mark.parametrize(("levelling", "ratio"), [(0, 16), (0.5, 4), (1, 1)])
def test_levelling_gives_a_calm_state_its_say_beside_a_wild_one(levelling, ratio):
    advantage, expected_size = tensor([1.6, -1.6, 0.1, -0.1]), tensor([16.0, 16, 1, 1])
    wild, _, calm, _ = ppo.standardised(advantage, expected_size.log(), levelling).tolist()
    assert wild / calm == pytest.approx(ratio)
    assert ppo.spread(tensor([-0.09, 0.0])).tolist() == pytest.approx([0, math.log(0.1)], abs=1e-6)


def test_the_surrogate_clips_only_gains():
    ratios, advantages = tensor([1.5, 1.5, 0.5, 0.5]), tensor([1.0, -1, 1, -1])
    assert ppo.clipped_loss(ratios.log(), advantages, 0.2) == pytest.approx(-(1.2 - 1.5 + 0.5 - 0.8) / 4)


def test_the_gaussian_formulas_agree_with_torch():
    torch.manual_seed(0)
    (action, old_mean, mean), (old_log_std, log_std) = torch.randn(3, 5, 12), torch.randn(2, 12) / 2
    old, new = Normal(old_mean, old_log_std.exp()), Normal(mean, log_std.exp())
    assert torch.allclose(ppo.log_probability(action, mean, log_std), new.log_prob(action).sum(1))
    assert torch.allclose(ppo.entropy(log_std), new.entropy().sum(1))
    assert torch.allclose(
        ppo.kl_divergence(old_mean, old_log_std, mean, log_std), kl_divergence(old, new).sum(1).mean()
    )


@pytest.mark.parametrize(
    ("kl", "target", "rate"),
    [
        (0.01 * 1.2**4, 0.01, 2.5e-3),
        (0.01, 0.01, 3e-3),
        (0.01 / 1.2**4, 0.01, 3.6e-3),
        (9, 0.01, 2e-3),
        (0, 0.01, 4.5e-3),
        (float("nan"), 0.01, 2e-3),
        (9, 0, 3e-3),
    ],
)
def test_the_learning_rate_follows_the_kl(kl, target, rate):
    assert ppo.adapted_rate(tensor(3e-3), tensor(kl), tensor(target)) == pytest.approx(rate)


def test_late_schedules_hold_for_half_the_run():
    assert [late_blend((10, 2), progress) for progress in (0, 0.5, 0.75, 1)] == [10, 10, 6, 2]
    config = ppo.PpoConfig(target_kl=(0.09, 0.01))
    assert [ppo.target_kl(config, progress) for progress in (0.5, 0.75, 1)] == pytest.approx([0.09, 0.04, 0.01])


def test_table_3_leaves_out_pairs_that_span_a_reset():
    # Standardised, earlier has columns a = (1, 1, -1, -1) and b = (1, -1, 1, -1), and later has a and a.
    # So C = [[1, 1], [0, 0]], and the rows lie 0, 2, 2 and 0 apart.
    earlier = tensor([[3.0, 5], [3, -5], [1, 5], [1, -5], [99, 7]])
    later = tensor([[2.0, 9], [2, 9], [-2, 1], [-2, 1], [0, -50]])
    losses = contrast(earlier, later, tensor([True] * 4 + [False]))
    assert [float(loss) for loss in losses] == pytest.approx([1, 1, 1], abs=1e-3)


def test_the_privileged_loss_teaches_only_the_student():
    student, teacher = tensor([[1.0, 2], [0, 0]], requires_grad=True), tensor([[0.0, 0], [3, 0]], requires_grad=True)
    loss = privileged_loss(student, teacher)
    loss.backward()
    assert (loss.item(), teacher.grad, student.grad.tolist()) == (7, None, [[1, 2], [-3, 0]])


def test_gradient_clipping():
    assert clipped(tensor([3.0, 4]), 1).tolist() == pytest.approx([0.6, 0.8])
    assert clipped(tensor([3.0, 4]), 9).tolist() == [3, 4]
    assert clipped(tensor([math.nan, 4]), 1).tolist() == [0, 0]
