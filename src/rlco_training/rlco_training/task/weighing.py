"""A task's reward terms, weighed all at once: by the stage of the run, and by the ground under each robot."""

from collections.abc import Sequence

import torch
from torch import Tensor, nn

from rlco_training.task.rewards import RewardConfig, RewardTerm, reward_terms
from rlco_training.task.sampling import constant
from rlco_training.task.step import Step


class Rewards(nn.Module):
    def __init__(self, config: RewardConfig, extra: Sequence[RewardTerm]) -> None:
        super().__init__()
        self.config, self.terms = config, [*reward_terms(config), *extra]
        self.waivers = constant([config.waiver * term.waived for term in self.terms])
        self.weights = constant([0.0] * len(self.terms))
        self.follow_schedules(max(config.polished_at, config.economical_at))

    def follow_schedules(self, iteration: int) -> None:
        polish = self.config.polish(iteration)
        fades = {"always": 1, "early": 1 - polish, "late": polish, "last": self.config.economy(iteration)}
        self.weights.copy_(torch.tensor([term.weight * fades[term.when] for term in self.terms]))

    def forward(self, step: Step) -> Tensor:
        """[terms, robots]."""
        if not self.terms:
            return step.unevenness[None][:0]
        values = torch.stack([term.function(step) for term in self.terms])
        return values * self.weights[:, None] * (1 - self.waivers[:, None] * step.unevenness)
