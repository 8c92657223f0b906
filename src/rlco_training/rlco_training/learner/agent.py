"""Every network of one learner: the student, and the teacher, critics and projector that only training needs."""

from typing import NamedTuple

import torch
from torch import Tensor, nn

from rlco_training import mirror
from rlco_training.learner.layers import mlp
from rlco_training.learner.method import Method
from rlco_training.learner.student import Student
from rlco_training.mirror import Reflection
from rlco_training.task.observation import PRIVILEGED, Observation
from rlco_training.task.walking import TaskConfig


class Inputs(NamedTuple):
    """An observation as the networks take it: normalised, flat, and for PHASE folded into the first half-cycle."""

    history: Tensor
    phase: Tensor
    truth: Tensor
    """Privileged state, scan, and the frame without noise."""


class Agent(nn.Module):
    def __init__(self, method: Method, task: TaskConfig) -> None:
        super().__init__()
        self.method, sizes = method, method.network
        self.student = student = Student(method, task.control)
        scan, latent = task.observation.scan_mirror(), mirror.paired(sizes.teacher_latent)
        truth = mirror.joined(PRIVILEGED, scan, mirror.FRAME)
        self.truth_sizes = [len(PRIVILEGED), len(scan), len(mirror.FRAME)]
        self.mirror_truth, self.mirror_frame = Reflection(truth), Reflection(mirror.FRAME)

        seen = [truth, student.teacher_mirror] if method.uses_privileged else [student.history_mirror]
        critic_inputs = mirror.joined(*seen, student.phase_mirror)
        self.reward_critic = mlp(critic_inputs, sizes.reward_critic, mirror.SCALAR)
        if method.uses_costs:
            self.cost_critic = mlp(critic_inputs, sizes.cost_critic, mirror.SCALAR)
        if method.levelling:
            self.spread_critic = mlp(critic_inputs, sizes.spread_critic, mirror.SCALAR)
        if method.uses_privileged:
            self.privileged_encoder = mlp(PRIVILEGED, sizes.privileged_encoder, latent)
            self.terrain_encoder = mlp(scan, sizes.terrain_encoder, latent)
        if method.uses_contrast:
            *hidden, embedding = sizes.projector
            self.projector = mlp(mirror.paired(sizes.history_encoder[-1]), hidden, mirror.paired(embedding))

    def prepare(self, observation: Observation) -> tuple[Inputs, Tensor]:
        """Also gives [robots, 1]: whether each robot's inputs were mirrored, so that its action must be."""
        student = self.student
        history = student.normalised(observation.history).flatten(1)
        truth = torch.cat(
            [observation.privileged.T, observation.scan.T, student.normalised(observation.true_frame).T]
        ).T
        if self.method.symmetry != "phase":
            return Inputs(history, history[:, :0], truth), torch.zeros_like(observation.clock, dtype=torch.bool)
        flipped, phase = student.cycle(observation.history, observation.clock)
        return Inputs(
            student.mirror_history.where(flipped, history), phase, self.mirror_truth.where(flipped, truth)
        ), flipped

    def mirrored(self, inputs: Inputs) -> Inputs:
        return Inputs(self.student.mirror_history(inputs.history), inputs.phase, self.mirror_truth(inputs.truth))

    def appraise(self, inputs: Inputs) -> tuple[Tensor, Tensor]:
        """[batch, 3] reward value, cost value and `ppo.spread`, and the teacher's latents, taught by the first."""
        if self.method.uses_privileged:
            privileged, scan, _ = inputs.truth.split(self.truth_sizes, 1)
            teacher = torch.cat([self.privileged_encoder(privileged), self.terrain_encoder(scan)], 1).tanh()
            seen = torch.cat([inputs.truth, teacher, inputs.phase], 1)
        else:
            teacher, seen = inputs.history[:, :0], torch.cat([inputs.history, inputs.phase], 1)
        reward = self.reward_critic(seen)
        cost = self.cost_critic(seen.detach()) if self.method.uses_costs else torch.zeros_like(reward)
        spread = self.spread_critic(seen.detach()) if self.method.levelling else torch.zeros_like(reward)
        return torch.cat([reward, cost, spread], 1).float(), teacher
