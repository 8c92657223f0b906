"""Collecting one iteration's experience. Every tensor is made once and overwritten, as a CUDA graph requires."""

from collections.abc import Sequence
from functools import partial
from typing import NamedTuple

import torch
from torch import Tensor

from rlco_policy import frame
from rlco_training.hardware import Hardware
from rlco_training.learner import ppo
from rlco_training.learner.agent import Agent, Inputs
from rlco_training.learner.mentors import Mentor, advice
from rlco_training.task.observation import VELOCITY_SCALE
from rlco_training.task.walking import Outcome, WalkingTask

_STEPS_PER_DRAW = 24
"""Half a second, in which a robot seldom ends two episodes."""


class Batch(NamedTuple):
    history: Tensor
    phase: Tensor
    truth: Tensor
    teacher: Tensor
    """The teacher's latents, which the student learns to estimate."""
    action: Tensor
    log_probability: Tensor
    next_frame: Tensor
    continues: Tensor
    """Whether the return runs on into `next_frame`."""
    advantage: Tensor
    returns: Tensor
    spread: Tensor
    advice: Tensor
    """A mentor's action, on the rows that are `advised`. It has no columns in a run without mentors."""
    advised: Tensor

    @property
    def inputs(self) -> Inputs:
        return Inputs(self.history, self.phase, self.truth)

    def rows(self, chosen: Tensor) -> "Batch":
        return Batch(*(values.index_select(0, chosen) for values in self))


class Rollout:
    def __init__(
        self, task: WalkingTask, agent: Agent, config: ppo.PpoConfig, hardware: Hardware, mentors: Sequence[Mentor]
    ) -> None:
        self.task, self.agent, self.config, self._hardware = task, agent, config, hardware
        self._mentors = [mentor._replace(student=mentor.student.to(hardware.device)) for mentor in mentors]
        self._on_flat = slice(int(task.terrain.on_flat.sum()))  # The flat columns come first.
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
            teacher=storage(len(self.agent.student.teacher_mirror) * self.agent.method.uses_privileged, dtype=low),
            action=storage(12),
            log_probability=storage(),
            next_frame=storage(frame.FRAME_SIZE, dtype=low),
            continues=storage(dtype=torch.bool),
            advantage=storage(),
            returns=storage(2),
            spread=storage(),
            advice=storage(12 if self._mentors else 0),
            advised=storage(dtype=torch.bool),
        )
        self._speed_errors = storage(2)[:, self._on_flat]
        self.batch = Batch(*(values.flatten(0, 1) for values in self._steps))

    @torch.no_grad()
    def collect(self, cost_weight: Tensor) -> dict[str, Tensor]:
        """Fills `batch`, and gives the task's tallies."""
        steps, results = self._steps, []
        for t in range(self.config.steps):
            if t % _STEPS_PER_DRAW == 0:
                self.task.draw_ahead()
            if self._mentors:
                self._speed_errors[t] = self.task.steady_error[self._on_flat, :2]
            appraisal, advanced = self._hardware.together(partial(self._record, t), self._advance)
            decided, outcome = advanced
            results.append((appraisal, *decided, self._observe(), *outcome))
        appraisals, action, log_probability, next_frame, signals, cut, timed_out, tallies = map(
            torch.stack, zip(*results, strict=True)
        )
        steps.action[:], steps.log_probability[:] = action, log_probability
        steps.next_frame[:], steps.continues[:] = next_frame, ~cut
        self._score(signals, torch.cat([appraisals, self._appraise()[0][None]]), timed_out, cost_weight)
        if self._mentors:
            self._consult_mentors()
        return dict(zip(self.task.tally_names, tallies.sum(0), strict=True))

    def appraise(self) -> tuple[Tensor, Tensor]:
        with self._hardware.autocast():
            return self.agent.appraise(self._current)

    def act(self) -> tuple[Tensor, Tensor]:
        student = self.agent.student
        with self._hardware.autocast():
            mean = student.decide(self._current.history, self._current.phase).action.float()
        log_std = student.log_std.repeat(4)
        action = mean + log_std.exp() * torch.randn_like(mean)
        unfolded = student.mirror_action.where(self._flipped, action) if student.phase_mirror else action
        self.task.drive(student.filter(unfolded, self.task.history[:, -1, frame.PREVIOUS_TARGET]))
        return action, ppo.log_probability(action, mean, log_std)

    def observe(self) -> Tensor:
        """Moves on to the new observation, and gives its frame as the step before would have seen it."""
        inputs, flipped = self.agent.prepare(self.task.observe())
        newest = inputs.history[:, -frame.FRAME_SIZE :]
        if self.agent.student.phase_mirror:
            newest = self.agent.mirror_frame.where(flipped != self._flipped, newest)
            self._flipped.copy_(flipped)
        for current, new in zip(self._current, inputs, strict=True):
            current.copy_(new)
        return newest.to(self._hardware.dtype, copy=True)

    def _record(self, t: int) -> Tensor:
        for stored, now in zip(self._steps.inputs, self._current, strict=True):
            stored[t] = now
        appraisal, self._steps.teacher[t] = self._appraise()
        return appraisal

    def _advance(self) -> tuple[tuple[Tensor, Tensor], Outcome]:
        decided = self._act()
        self.task.physics.step()
        outcome = self._settle()
        self.task.physics.observe()
        return decided, outcome

    def _consult_mentors(self) -> None:
        steps, histories = self._steps, self._steps.history[:, self._on_flat]
        seen = histories, steps.truth[:, self._on_flat, :3] / VELOCITY_SCALE, self._speed_errors
        with self._hardware.autocast():
            action, advised = advice(self._mentors, *(rows.flatten(0, 1) for rows in seen))
        steps.advice[:, self._on_flat] = action.unflatten(0, histories.shape[:2])
        steps.advised[:, self._on_flat] = advised.view(histories.shape[:2])

    def _score(self, signals: Tensor, appraisals: Tensor, timed_out: Tensor, cost_weight: Tensor) -> None:
        values, expected_spread = appraisals[..., :2], appraisals[:-1, :, 2]
        if not self.agent.method.uses_costs:
            signals[..., 1] = 0
        both = ppo.advantages(signals, values, ~self._steps.continues, timed_out, self.config)
        self._steps.returns.copy_(both + values[:-1])
        advantage = ppo.combined_advantage(both, cost_weight)
        self._steps.spread.copy_(ppo.spread(advantage))
        self._steps.advantage.copy_(ppo.standardised(advantage, expected_spread, self.agent.method.levelling))
