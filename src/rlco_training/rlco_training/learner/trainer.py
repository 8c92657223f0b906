"""One iteration of RLCO: a rollout, some epochs, and the schedules."""

from functools import reduce

import torch
from torch import Tensor

from rlco_training.config import Config
from rlco_training.hardware import Hardware
from rlco_training.learner import ppo
from rlco_training.learner.agent import Agent, Inputs
from rlco_training.learner.objective import Losses, Objective
from rlco_training.learner.optimiser import Optimiser
from rlco_training.learner.rollout import Batch, Rollout
from rlco_training.learner.weights import Weights, clipped
from rlco_training.task.walking import NO_EXTENSIONS, Extensions, WalkingTask

_SYMMETRY_SAMPLES = 256


class Trainer:
    def __init__(self, config: Config, extensions: Extensions = NO_EXTENSIONS) -> None:
        self.config, self.hardware = config, Hardware(config)
        hardware, device = self.hardware, self.hardware.device
        torch.manual_seed(config.seed)
        self.agent = Agent(config, config.task).to(device)
        self.weights = Weights(self.agent)
        # Ranks share their first weights and their ground, and nothing else that is random.
        torch.manual_seed(config.seed + (hardware.rank + 1) * 2**33 + hardware.rank)
        self.task = WalkingTask(config.task, config.envs, config.frames, hardware.back_end(), extensions, config.seed)
        self.rollout = Rollout(self.task, self.agent, config.ppo, hardware)
        self.objective = Objective(self.agent, config.ppo, config.losses, config.task.observation).to(device)
        self.optimiser = Optimiser(self.weights, config.ppo, hardware)
        self.iteration = self.inherited_iterations = 0
        self._cost_weight, self._target_kl = torch.zeros(2, device=device)
        self._losses = hardware.compiled(self._minibatch_losses)
        self._collect = hardware.graphed(lambda: self.rollout.collect(self._cost_weight))
        self._epoch = hardware.graphed(self._run_epoch)

    @property
    def samples_per_iteration(self) -> int:
        return self.config.envs * self.config.ppo.steps * self.hardware.ranks

    def iterate(self) -> dict[str, float]:
        """Gives the iteration's metrics, averaged over the ranks."""
        self._follow_schedules()
        tallies = self._collect()
        self.objective.old_log_std.copy_(self.agent.student.log_std.detach().repeat(4))
        for _ in range(self.config.ppo.epochs):
            losses = self._epoch()
        self.weights.tie()
        self.iteration += 1

        figures = tallies | {f"loss/{name}": value for name, value in losses.items()} | self._gauges()
        shared = dict(zip(figures, self.hardware.mean_over_ranks(torch.stack([*figures.values()])), strict=True))
        self.task.commands.curriculum.update(shared["flat_tracking"] / shared.pop("flat_samples"))
        return self._rates(dict(zip(shared, torch.stack([*shared.values()]).tolist(), strict=True)))

    def _follow_schedules(self) -> None:
        config, progress = self.config, self.iteration / self.config.iterations
        age = self.inherited_iterations + self.iteration
        self.task.polish.fill_(config.task.rewards.polish(age))
        self.task.economy.fill_(config.task.rewards.economy(age))
        self.objective.entropy_weight.fill_(ppo.late_blend(config.ppo.entropy_weight, progress))
        self._target_kl.fill_(ppo.late_blend(config.ppo.target_kl, progress))
        self._cost_weight.fill_(ppo.cost_weight(config.ppo, age))

    def _run_epoch(self) -> dict[str, Tensor]:
        samples, parts = len(self.rollout.batch.action), self.config.ppo.minibatches
        order = torch.rand(samples, device=self.hardware.device).argsort()
        for chosen in order[: samples // parts * parts].view(parts, -1):
            losses = self._losses(chosen.clone())
            self._descend(losses)
        return losses.report

    def _minibatch_losses(self, chosen: Tensor) -> Losses:
        with self.hardware.autocast():
            return self.objective(Batch(*(values.index_select(0, chosen) for values in self.rollout.batch)))

    def _descend(self, losses: Losses) -> None:
        config, weights = self.config, self.weights
        if config.losses.contrastive_clip and config.uses_contrast:
            gradients = [weights.gradient(losses.main, retain_graph=True), weights.gradient(losses.contrastive)]
        else:
            gradients = [weights.gradient(losses.main + losses.contrastive)]
        shared = self.hardware.mean_over_ranks(torch.cat([*gradients, losses.report["kl"][None]]))
        limits = config.ppo.gradient_clip, config.losses.contrastive_clip
        rate = self.optimiser.learning_rate
        rate.copy_(ppo.adapted_rate(rate, shared[-1], self._target_kl))
        self.optimiser.step(reduce(torch.add, map(clipped, shared[:-1].view(len(gradients), -1), limits)))

    @torch.no_grad()
    def _gauges(self) -> dict[str, Tensor]:
        student, task = self.agent.student, self.task
        inputs = Inputs(*(values[-_SYMMETRY_SAMPLES:].float() for values in self.rollout.batch.inputs))
        return {
            "symmetry_error": self.objective.mirror_error(
                inputs, student.decide(inputs.history, inputs.phase).action
            ).sqrt(),
            "action_std": student.log_std.exp().mean(),
            "learning_rate": self.optimiser.learning_rate,
            "cost_weight": self._cost_weight,
            "speed_limit": task.commands.curriculum.speed_limit,
            "flat_samples": task.terrain.on_flat.sum() * self.config.ppo.steps,
            **{f"level/{name}": level for name, level in task.terrain.mean_levels().items()},
        }

    def _rates(self, figures: dict[str, float]) -> dict[str, float]:
        """Sums become means per step or per episode. Episode figures are left out when no episode ended."""
        del figures["flat_tracking"]
        episodes = figures["episodes"]
        per_episode = {name: figures.pop(name) for name in ("episode_reward", "episode_length", "falls")}
        for name in figures:
            if name == "tracking" or name.startswith(("reward/", "cost/")):
                figures[name] /= self.config.envs * self.config.ppo.steps
        for name in ("episodes", "non_finite"):
            figures[name] *= self.hardware.ranks
        return figures | {name: total / episodes for name, total in per_episode.items() if episodes}
