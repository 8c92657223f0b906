"""The loss of one minibatch: PPO, the representation losses, and the DUP and LOSS symmetry methods."""

from dataclasses import dataclass
from typing import Annotated, NamedTuple

import torch
from annotated_types import Gt, Le
from torch import Tensor, nn

from rlco_policy import frame
from rlco_training.bounds import NonNegative
from rlco_training.learner import ppo
from rlco_training.learner.agent import Agent, Inputs
from rlco_training.learner.contrastive import contrast, privileged_loss
from rlco_training.learner.mentors import imitation_loss
from rlco_training.learner.rollout import Batch
from rlco_training.learner.student import Decision
from rlco_training.task.observation import ESTIMATED, ObservationConfig
from rlco_training.task.sampling import constant, uniform

_SPREAD_WEIGHT = 0.1


@dataclass(frozen=True)
class LossConfig:
    redundancy: NonNegative = 0.003
    """Weight of L_diag + lambda L_off."""
    off_diagonal: NonNegative = 0.005
    """lambda."""
    temporal: NonNegative = 0.003
    privileged: NonNegative = 0.003
    estimation: NonNegative = 1.0
    """Of velocity and foot contacts."""
    sensitivity: NonNegative = 0.3
    """Of the action's change under fresh sensor noise."""
    imitation: NonNegative = 2.0
    """Of the distance from the action of --mentors, on flat ground."""
    mirror: NonNegative = 2.0
    """w of the LOSS method."""
    share: Annotated[float, Gt(0), Le(1)] = 0.25
    """Of each minibatch, for the contrastive and sensitivity losses."""
    contrastive_clip: NonNegative = 0.0
    """Clip the contrastive gradient to this norm by itself. Zero shares PPO's clip."""
    stop_gradient: bool = False
    """Keep the contrastive gradient out of the history encoder's weights."""


_Terms = dict[str, tuple[float | Tensor, Tensor]]
"""Weights and values, by name."""


class Losses(NamedTuple):
    main: Tensor
    contrastive: Tensor
    report: dict[str, Tensor]


class Objective(nn.Module):
    def __init__(self, agent: Agent, ppo_config: ppo.PpoConfig, config: LossConfig, sensors: ObservationConfig) -> None:
        super().__init__()
        self.agent, self.ppo, self.config = agent, ppo_config, config
        self.entropy_weight = constant(0.0)
        self.noise = constant(sensors.noise())

    def of_student(self, batch: Batch) -> Losses:
        agent, config, method = self.agent, self.config, self.agent.method
        on_policy, batch = len(batch.action), self._augmented(batch)
        part = max(round(on_policy * config.share), 1)
        decision, noisier_action = self._decide(batch, noisier=part if config.sensitivity else 0)
        mean, log_std = decision.action.float(), agent.student.log_std.repeat(4)
        log_ratio = ppo.log_probability(batch.action, mean, log_std) - batch.log_probability

        terms: _Terms = {
            "policy": (1.0, ppo.clipped_loss(log_ratio, batch.advantage, self.ppo.clip)),
            "entropy": (-self.entropy_weight, ppo.entropy(log_std)),
        }
        if method.uses_privileged:
            estimated, latents = decision.estimates[:, : len(ESTIMATED)], decision.estimates[:, len(ESTIMATED) :]
            terms["estimation"] = config.estimation, _mean_square(estimated, batch.truth[:, : len(ESTIMATED)])
            terms["privileged"] = config.privileged, privileged_loss(latents[:on_policy], batch.teacher[:on_policy])
        if batch.advice.shape[1]:
            advised = mean[:on_policy], batch.advice[:on_policy], batch.advised[:on_policy]
            terms["imitation"] = config.imitation, imitation_loss(*advised)
        if method.symmetry == "loss":
            terms["mirror"] = config.mirror, self.mirror_error(batch.inputs, mean)
        if config.sensitivity:
            terms["sensitivity"] = config.sensitivity, _mean_square(noisier_action, mean[:part])
        return _summed(terms, self._contrastive_terms(batch, decision, part) if method.uses_contrast else {})

    def of_critics(self, batch: Batch) -> Losses:
        batch = self._augmented(batch)
        appraisals, _ = self.agent.appraise(batch.inputs)
        terms: _Terms = {"value": (self.ppo.value_weight, (appraisals[:, :2] - batch.returns).square().sum(1).mean())}
        if self.agent.method.levelling:
            terms["spread"] = _SPREAD_WEIGHT, _mean_square(appraisals[:, 2], batch.spread)
        return _summed(terms, {})

    def mirror_error(self, inputs: Inputs, action: Tensor) -> Tensor:
        """Mean square of pi(s) - M_a pi(M_s s)."""
        student = self.agent.student
        reflected = student.decide(student.mirror_history(inputs.history), inputs.phase).action
        return _mean_square(action, student.mirror_action(reflected))

    def _augmented(self, batch: Batch) -> Batch:
        """DUP adds the mirror image."""
        agent, flip_action = self.agent, self.agent.student.mirror_action
        if agent.method.symmetry != "dup":
            return batch
        mirrored = batch._replace(
            **agent.mirrored(batch.inputs)._asdict(),
            action=flip_action(batch.action),
            next_frame=agent.mirror_frame(batch.next_frame),
        )
        return Batch(*map(torch.cat, zip(batch, mirrored, strict=True)))

    def _decide(self, batch: Batch, noisier: int) -> tuple[Decision, Tensor]:
        """In the same pass, the actions of the first `noisier` rows under fresh sensor noise."""
        student, rows, history = self.agent.student, len(batch.history), batch.history[:noisier]
        size = (self.noise * student.scale).repeat(student.method.frames).to(history.dtype)
        histories = torch.cat([batch.history, history + size * uniform(history, -1, 1)])
        both = student.decide(histories, torch.cat([batch.phase, batch.phase[:noisier]]))
        return Decision(*(values[:rows] for values in both)), both.action[rows:]

    def _contrastive_terms(self, batch: Batch, decision: Decision, part: int) -> _Terms:
        """The later window ends in the policy's own action, which is how the temporal loss reaches the policy."""
        student, config, history = self.agent.student, self.config, batch.history[:part]
        rest, scale = student.rest[frame.PREVIOUS_TARGET], student.scale[frame.PREVIOUS_TARGET]
        target = student.filter(decision.action[:part], history[:, -12:] / scale + rest)
        newest = [batch.next_frame[:part, : frame.PREVIOUS_TARGET.start], ((target - rest) * scale).to(history.dtype)]
        window = torch.cat([history[:, frame.FRAME_SIZE :], *newest], 1)
        if config.stop_gradient:
            frozen = {name: weight.detach() for name, weight in student.history_encoder.named_parameters()}
            latents = (
                decision.latent[:part].detach(),
                torch.func.functional_call(student.history_encoder, frozen, window),
            )
        else:
            latents = decision.latent[:part], student.history_encoder(window)
        earlier, later = self.agent.projector(torch.cat(latents)).chunk(2)
        losses = contrast(earlier, later, batch.continues[:part])
        return {
            "diagonal": (config.redundancy, losses.diagonal),
            "off_diagonal": (config.redundancy * config.off_diagonal, losses.off_diagonal),
            "temporal": (config.temporal, losses.temporal),
        }


def _summed(terms: _Terms, contrastive: _Terms) -> Losses:
    report = {name: value.detach() for name, (_, value) in (terms | contrastive).items()}
    zero = torch.zeros_like(next(iter(report.values())))
    main, extra = (sum((weight * value for weight, value in group.values()), zero) for group in (terms, contrastive))
    return Losses(main, extra, report)


def _mean_square(a: Tensor, b: Tensor) -> Tensor:
    return (a.float() - b.float()).square().mean()
