"""One iteration of RLCO: a rollout, some epochs, and the schedules."""

from collections.abc import Sequence
from functools import reduce

import torch
from torch import Tensor

from rlco_training.config import Config
from rlco_training.hardware import Hardware
from rlco_training.learner import ppo
from rlco_training.learner.agent import Agent, Inputs
from rlco_training.learner.loss_scale import LossScale
from rlco_training.learner.mentors import Mentor
from rlco_training.learner.objective import Losses, Objective
from rlco_training.learner.optimiser import Optimiser
from rlco_training.learner.rollout import Rollout
from rlco_training.learner.weights import Weights, clipped
from rlco_training.schedules import late_blend
from rlco_training.task.walking import NO_EXTENSIONS, Extensions, WalkingTask

_PROBES = 512


class Trainer:
    def __init__(self, config: Config, extensions: Extensions = NO_EXTENSIONS, mentors: Sequence[Mentor] = ()) -> None:
        self.config, self.hardware = config, Hardware(config)
        hardware, device = self.hardware, self.hardware.device
        torch.manual_seed(config.seed)
        self.agent = Agent(config, config.task).to(device)
        self.weights = Weights(self.agent)
        # Ranks share their first weights and their ground, and nothing else that is random.
        torch.manual_seed(config.seed + (hardware.rank + 1) * 2**33 + hardware.rank)
        self.task = WalkingTask(config.task, config.envs, config.frames, hardware.back_end(), extensions, config.seed)
        self.rollout = Rollout(self.task, self.agent, config.ppo, hardware, mentors)
        self.objective = Objective(self.agent, config.ppo, config.losses, config.task.observation).to(device)
        self.optimiser = Optimiser(self.weights, config.ppo, hardware)
        self._loss_scale = LossScale(hardware.dtype, device)
        self.iteration = self.inherited_iterations = 0
        self._cost_weight, self._target_kl = torch.zeros(2, device=device)
        self._student_losses, self._critic_losses = map(hardware.compiled, (self.student_losses, self.critic_losses))
        self._descend, self._learn = hardware.compiled(self.descend), hardware.graphed(self.learn)

    @property
    def samples_per_iteration(self) -> int:
        return self.config.envs * self.config.ppo.steps * self.hardware.ranks

    def iterate(self) -> dict[str, float]:
        """Gives the iteration's metrics, averaged over the ranks."""
        self._follow_schedules()
        names, figures = self._learn()
        self.iteration += 1
        return self._rates(dict(zip(names, figures.tolist(), strict=True)))

    def train_critics(self, rate: float) -> None:
        """An iteration that leaves the student, its learning rate and the schedules where they are."""
        self._follow_schedules()
        self.optimiser.with_student_held(self._learn, rate)

    def learn(self) -> tuple[list[str], Tensor]:
        """All of an iteration that runs on the device, which reads nothing back."""
        config, rate = self.config.ppo, self.optimiser.learning_rate
        tallies = self.rollout.collect(self._cost_weight)
        samples = len(self.rollout.batch.action)
        probes = Inputs(*(values[:: max(samples // _PROBES, 1)].float() for values in self.rollout.batch.inputs))
        before = self._distribution(probes)
        for _ in range(config.epochs):
            order = torch.rand(samples, device=self.hardware.device).argsort()
            for chosen in order[: samples // config.minibatches * config.minibatches].view(config.minibatches, -1):
                losses = self._learn_from(chosen.clone())
        self.weights.tie()

        figures = tallies | {f"loss/{name}": value for name, value in losses.items()} | self._gauges(probes, before)
        means = self.hardware.mean_over_ranks(torch.stack([*figures.values()]))
        shared = dict(zip(figures, means, strict=True))
        self.task.commands.curriculum.update(shared["flat_tracking"] / shared["flat_samples"])
        rate.copy_(ppo.adapted_rate(rate, shared["kl"], self._target_kl))
        return list(figures), means

    def student_losses(self, chosen: Tensor) -> Losses:
        with self.hardware.autocast():
            return self.objective.of_student(self.rollout.batch.rows(chosen))

    def critic_losses(self, chosen: Tensor) -> Losses:
        with self.hardware.autocast():
            return self.objective.of_critics(self.rollout.batch.rows(chosen))

    def descend(self, *gradients: Tensor) -> None:
        """From one scaled gradient, or from PPO's and the contrastive one."""
        limits = self.config.ppo.gradient_clip, self.config.losses.contrastive_clip
        unscaled = self._loss_scale.unscaled([self.weights.symmetric(gradient) for gradient in gradients])
        self.optimiser.step(reduce(torch.add, map(clipped, unscaled, limits[: len(unscaled)])))

    def _follow_schedules(self) -> None:
        config, progress = self.config, self.iteration / self.config.iterations
        age = self.inherited_iterations + self.iteration
        self.task.rewards.follow_schedules(age)
        self.objective.entropy_weight.fill_(late_blend(config.ppo.entropy_weight, progress))
        self._target_kl.fill_(ppo.target_kl(config.ppo, progress))
        self._cost_weight.fill_(ppo.cost_weight(config.ppo, age))

    def _learn_from(self, chosen: Tensor) -> dict[str, Tensor]:
        config, hardware = self.config, self.hardware
        critics, student = hardware.together(lambda: self._critic_losses(chosen), lambda: self._student_losses(chosen))
        main, apart = critics.main + student.main, config.losses.contrastive_clip and config.uses_contrast
        losses = [main, student.contrastive] if apart else [main + student.contrastive]
        gradients = [self.weights.gradient(loss * self._loss_scale.factor, loss is not losses[-1]) for loss in losses]
        self._descend(*map(hardware.mean_over_ranks, gradients))
        return student.report | critics.report

    @torch.no_grad()
    def _distribution(self, inputs: Inputs) -> tuple[Tensor, Tensor]:
        """Means and log deviations, in float32: bfloat16's rounding alone would pass for more KL than a late target."""
        student = self.agent.student
        return student.decide(inputs.history, inputs.phase).action, student.log_std.repeat(4)

    @torch.no_grad()
    def _gauges(self, probes: Inputs, before: tuple[Tensor, Tensor]) -> dict[str, Tensor]:
        task, (mean, log_std) = self.task, self._distribution(probes)
        return {
            "kl": ppo.kl_divergence(*before, mean, log_std),
            "symmetry_error": self.objective.mirror_error(probes, mean).sqrt(),
            "action_std": log_std.exp().mean(),
            "learning_rate": self.optimiser.learning_rate,
            "cost_weight": self._cost_weight,
            "speed_limit": task.commands.curriculum.speed_limit,
            "flat_samples": task.terrain.on_flat.sum() * self.config.ppo.steps,
            **{f"level/{name}": level for name, level in task.terrain.mean_levels().items()},
        }

    def _rates(self, figures: dict[str, float]) -> dict[str, float]:
        """Sums become means per step or per episode. Episode figures are left out when no episode ended."""
        del figures["flat_tracking"], figures["flat_samples"]
        episodes = figures["episodes"]
        per_episode = {name: figures.pop(name) for name in ("episode_reward", "episode_length", "falls")}
        for name in figures:
            if name == "tracking" or name.startswith(("reward/", "cost/")):
                figures[name] /= self.config.envs * self.config.ppo.steps
        for name in ("episodes", "non_finite"):
            figures[name] *= self.hardware.ranks
        return figures | {name: total / episodes for name, total in per_episode.items() if episodes}
