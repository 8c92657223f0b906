"""PPO with two advantages: the equations of Algorithm 1."""

import math
from dataclasses import dataclass
from typing import Annotated, Literal

import torch
from annotated_types import Ge, Gt, Le
from torch import Tensor

from rlco_training.bounds import NonNegative, Positive, Share
from rlco_training.schedules import geometric_rise, late_blend

_RATE_FACTOR = 1.5
_RATE_RANGE = (1e-5, 1e-2)
_USUAL_ADVANTAGE = 0.1
_LEAST_SPREAD = 0.1


@dataclass(frozen=True)
class PpoConfig:
    steps: Annotated[int, Ge(2), Le(1024)] = 24
    """Per robot and iteration."""
    epochs: Annotated[int, Ge(1), Le(100)] = 5
    minibatches: Annotated[int, Ge(1), Le(1024)] = 4
    discount: Share = 0.99
    gae_lambda: Share = 0.95
    clip: Positive = 0.2
    optimiser: Literal["adam", "muon"] = "adam"
    """Muon learns more from each sample, at some fifteen matrix products a layer and step."""
    learning_rate: Annotated[float, Gt(0), Le(1)] = 1e-3
    target_kl: tuple[NonNegative, NonNegative] = (0.025, 0.0003)
    """The learning rate follows this, from the first value to the second over the last half. Zeros fix the rate."""
    critic_rate: Share = 0.0
    """The least learning rate of the networks that only training needs, which the KL does not concern."""
    gradient_clip: Positive = 1.0
    value_weight: NonNegative = 1.0
    entropy_weight: tuple[NonNegative, NonNegative] = (0.008, 0.0)
    """From the first value to the second over the last half of the run."""
    first_cost_weight: Annotated[float, Gt(0), Le(1)] = 0.2
    """k, which grows geometrically to 1."""
    full_cost_at: Annotated[int, Ge(1)] = 2000
    """The iteration at which k reaches 1. A fine-tune counts on from its checkpoint."""


def cost_weight(config: PpoConfig, iteration: int) -> float:
    """Line 2: k = min(k_d n^i, 1), with n set by when k should arrive."""
    return geometric_rise(config.first_cost_weight, iteration / config.full_cost_at)


def target_kl(config: PpoConfig, progress: float) -> float:
    """The KL goes as the square of the learning rate, which thus falls in a straight line."""
    first, last = map(math.sqrt, config.target_kl)
    return late_blend((first, last), progress) ** 2


def advantages(signals: Tensor, values: Tensor, cut: Tensor, timed_out: Tensor, config: PpoConfig) -> Tensor:
    """Lines 10-18, for reward and cost at once: signals [T, N, 2], values [T + 1, N, 2], flags [T, N].

    After a time-out the next state belongs to a new episode, so the last state's own value stands in for it.
    """
    going_on = ~cut[..., None]
    following = values[1:] * going_on + values[:-1] * timed_out[..., None]
    errors = signals + config.discount * following - values[:-1]
    result = [errors[-1]]
    for t in range(len(errors) - 2, -1, -1):
        result.append(errors[t] + config.discount * config.gae_lambda * going_on[t] * result[-1])
    return torch.stack(result[::-1])


def combined_advantage(both: Tensor, k: Tensor) -> Tensor:
    """Line 24."""
    return both[..., 0] - k * both[..., 1]


def spread(advantage: Tensor) -> Tensor:
    """The log of an advantage's size, about zero for a usual one."""
    return (advantage.abs() / _USUAL_ADVANTAGE + _LEAST_SPREAD).log()


def standardised(advantage: Tensor, expected_spread: Tensor, levelling: float) -> Tensor:
    """The divisor depends on the state alone, so the best action in each state stays the same."""
    levelled = advantage * torch.exp(-levelling * expected_spread.clamp(min=math.log(_LEAST_SPREAD)))
    return (levelled - levelled.mean()) / (levelled.std() + 1e-8)


def log_probability(action: Tensor, mean: Tensor, log_std: Tensor) -> Tensor:
    return -0.5 * ((action - mean) / log_std.exp()).square().sum(-1) - (log_std + 0.5 * math.log(math.tau)).sum()


def entropy(log_std: Tensor) -> Tensor:
    return (log_std + 0.5 * math.log(math.tau * math.e)).sum()


def kl_divergence(old_mean: Tensor, old_log_std: Tensor, mean: Tensor, log_std: Tensor) -> Tensor:
    spread = (2 * old_log_std).exp() + (old_mean - mean).square().mean(0)
    return (log_std - old_log_std + spread / (2 * (2 * log_std).exp()) - 0.5).sum()


def clipped_loss(log_ratio: Tensor, advantage: Tensor, clip: float) -> Tensor:
    """Line 25. The ratio is bounded because a mirrored sample can be wildly off-policy."""
    ratio = log_ratio.clamp(max=5).exp()
    return -torch.minimum(ratio * advantage, ratio.clamp(1 - clip, 1 + clip) * advantage).mean()


def adapted_rate(rate: Tensor, kl: Tensor, target: Tensor) -> Tensor:
    """Once an iteration, so that every minibatch counts alike. The fourth root goes halfway to the target."""
    factor = ((target / kl.clamp(min=1e-9)).nan_to_num(0) ** 0.25).clamp(1 / _RATE_FACTOR, _RATE_FACTOR)
    return torch.where(target > 0, (rate * factor).clamp(*_RATE_RANGE), rate)
