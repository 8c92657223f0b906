"""Collecting one iteration's experience. Every tensor is made once and overwritten, as a CUDA graph requires."""

from typing import NamedTuple

import torch
from torch import Tensor

from rlco_policy import frame
from rlco_training.hardware import Hardware
from rlco_training.learner import ppo
from rlco_training.learner.agent import Agent, Inputs
from rlco_training.task.walking import WalkingTask


class Batch(NamedTuple):
    history: Tensor
    phase: Tensor
    truth: Tensor
    action: Tensor
    mean: Tensor
    log_probability: Tensor
    next_frame: Tensor
    continues: Tensor
    """Whether the return runs on into `next_frame`."""
    advantage: Tensor
    returns: Tensor
    spread: Tensor

    @property
    def inputs(self) -> Inputs:
        return Inputs(self.history, self.phase, self.truth)


class Rollout:
    def __init__(self, task: WalkingTask, agent: Agent, config: ppo.PpoConfig, hardware: Hardware) -> None:
        self.task, self.agent, self.config, self._hardware = task, agent, config, hardware
        self._act, self._settle = hardware.compiled(self.act), hardware.compiled(task.settle)
        self._observe, self._appraise = hardware.compiled(self.observe), hardware.compiled(self.appraise)
        self.restart()

    def restart(self) -> None:
        inputs, self._flipped = self.agent.prepare(self.task.start())
        steps, count = self.config.steps, len(self._flipped)

        def storage(*shape: int, dtype: torch.dtype = torch.float32) -> Tensor:
            return torch.zeros(steps, count, *shape, dtype=dtype, device=self._flipped.device)

        low = self._hardware.dtype
        self._current = Inputs(*(values.to(low).contiguous() for values in inputs))
        self._steps = Batch(
            **{name: storage(values.shape[1], dtype=low) for name, values in inputs._asdict().items()},
            action=storage(12),
            mean=storage(12),
            log_probability=storage(),
            next_frame=storage(frame.FRAME_SIZE, dtype=low),
            continues=storage(dtype=torch.bool),
            advantage=storage(),
            returns=storage(2),
            spread=storage(),
        )
        self._signals, self._timed_out = storage(2), storage(dtype=torch.bool)
        self.batch = Batch(*(values.flatten(0, 1) for values in self._steps))

    @torch.no_grad()
    def collect(self, cost_weight: Tensor) -> dict[str, Tensor]:
        """Fills `batch`, and gives the task's tallies."""
        steps, tallies, values = self._steps, [], []
        for t in range(self.config.steps):
            for stored, now in zip(steps.inputs, self._current, strict=True):
                stored[t] = now
            values.append(self._appraise())
            steps.action[t], steps.mean[t], steps.log_probability[t] = self._act()
            self.task.physics.step()
            outcome = self._settle()
            self.task.physics.observe()
            steps.next_frame[t] = self._observe()
            steps.continues[t], self._timed_out[t], self._signals[t] = (
                ~outcome.cut,
                outcome.timed_out,
                outcome.signals,
            )
            tallies.append(torch.stack(list(outcome.tallies.values())))
        self._score(torch.stack([*values, self._appraise()]), cost_weight)
        return dict(zip(outcome.tallies, torch.stack(tallies).sum(0), strict=True))

    def appraise(self) -> Tensor:
        with self._hardware.autocast():
            return self.agent.appraise(self._current)[0]

    def act(self) -> tuple[Tensor, Tensor, Tensor]:
        student = self.agent.student
        with self._hardware.autocast():
            mean = student.decide(self._current.history, self._current.phase).action.float()
        log_std = student.log_std.repeat(4)
        action = mean + log_std.exp() * torch.randn_like(mean)
        unfolded = student.mirror_action.where(self._flipped, action) if student.phase_mirror else action
        self.task.drive(student.filter(unfolded, self.task.history[:, -1, frame.PREVIOUS_TARGET]))
        return action, mean, ppo.log_probability(action, mean, log_std)

    def observe(self) -> Tensor:
        """Moves on to the new observation, and gives its frame as the step before would have seen it."""
        inputs, flipped = self.agent.prepare(self.task.observe())
        newest = inputs.history[:, -frame.FRAME_SIZE :]
        if self.agent.student.phase_mirror:
            newest = self.agent.mirror_frame.where(flipped != self._flipped, newest)
            self._flipped.copy_(flipped)
        for current, new in zip(self._current, inputs, strict=True):
            current.copy_(new)
        return newest

    def _score(self, appraisals: Tensor, cost_weight: Tensor) -> None:
        signals, values, expected_spread = self._signals, appraisals[..., :2], appraisals[:-1, :, 2]
        if not self.agent.method.uses_costs:
            signals[..., 1] = 0
        both = ppo.advantages(signals, values, ~self._steps.continues, self._timed_out, self.config)
        self._steps.returns.copy_(both + values[:-1])
        advantage = ppo.combined_advantage(both, cost_weight)
        self._steps.spread.copy_(ppo.spread(advantage))
        self._steps.advantage.copy_(ppo.standardised(advantage, expected_spread, self.agent.method.levelling))
