"""The network that walks the robot. The module that trains is the one that is exported."""

import math
from typing import NamedTuple

import numpy as np
import torch
from torch import Tensor, nn

from rlco_policy import frame, go2
from rlco_training import mirror
from rlco_training.learner.layers import mlp
from rlco_training.learner.method import Method
from rlco_training.mirror import Reflection
from rlco_training.task.control import ActionFilter, ControlConfig
from rlco_training.task.observation import ESTIMATED, VELOCITY_SCALE
from rlco_training.task.sampling import constant

_REST_SIGNAL, _REST_SHARPNESS = 4.0, 15.0


class Decision(NamedTuple):
    action: Tensor
    latent: Tensor
    estimates: Tensor
    """Scaled velocity, foot contacts, then the teacher's latents. Empty for variants without privileged learning."""


class Student(nn.Module):
    def __init__(self, method: Method, control: ControlConfig) -> None:
        super().__init__()
        self.method, sizes = method, method.network
        self.history_mirror = mirror.unchanged(method.frames).outer(mirror.FRAME)
        self.phase_mirror = mirror.unchanged(2 if method.symmetry == "phase" else 0)
        self.teacher_mirror = mirror.joined(*[mirror.paired(sizes.teacher_latent)] * 2)
        latent, fused = mirror.paired(sizes.history_encoder[-1]), mirror.paired(sizes.fusion[-1])
        estimates = mirror.joined(ESTIMATED, self.teacher_mirror) if method.uses_privileged else mirror.unchanged(0)

        self.history_encoder = mlp(self.history_mirror, sizes.history_encoder)
        self.estimator = mlp(latent, sizes.estimator, estimates) if method.uses_privileged else None
        self.fusion = mlp(mirror.joined(latent, estimates, mirror.SCALAR), sizes.fusion)
        self.actor = mlp(mirror.joined(mirror.FRAME, self.phase_mirror, fused), sizes.actor, mirror.JOINTS)
        self.log_std = nn.Parameter(torch.full((3,), math.log(sizes.first_std)))
        """Hip, thigh and calf. Legs share it, so exploration is symmetric."""

        self.filter = ActionFilter(control)
        self.mirror_history, self.mirror_action = Reflection(self.history_mirror), Reflection(mirror.JOINTS)
        self.mirror_estimated = Reflection(ESTIMATED)
        rest = np.zeros(frame.FRAME_SIZE)
        rest[frame.GRAVITY] = 0, 0, -1
        rest[frame.JOINT_POSITION] = rest[frame.PREVIOUS_TARGET] = go2.STANDING_POSE
        scale = np.r_[[0.25] * 3, [2.0] * 3, 2.0, 2.0, 1.0, [2.0] * 12, [0.08] * 12, [0.5 / control.action_scale] * 12]
        self.rest, self.scale = constant(rest), constant(scale)

    def normalised(self, frames: Tensor) -> Tensor:
        return (frames - self.rest) * self.scale

    def cycle(self, history: Tensor, clock: Tensor) -> tuple[Tensor, Tensor]:
        """PHASE: whether each robot is in the mirrored half-cycle, and its folded phase. Standing stops the clock."""
        moving = history[:, -1, frame.COMMAND].abs().sum(1, keepdim=True) > 0
        half_cycles = clock * (2 / self.method.gait_period) + 1e-3
        angle = math.pi * (half_cycles - half_cycles.floor())
        return moving & (half_cycles.floor() % 2 > 0.5), torch.cat([angle.sin(), angle.cos()], 1) * moving

    def decide(self, history: Tensor, phase: Tensor) -> Decision:
        """From a normalised, flattened history."""
        latent = self.history_encoder(history)
        estimates = self.estimator(latent) if self.estimator else latent[:, :0]
        newest = history[:, -frame.FRAME_SIZE :]
        # Standing and creeping are different gaits under nearly the same command, so the difference is spelt out.
        at_rest = _REST_SIGNAL * (1 - (_REST_SHARPNESS * newest[:, frame.COMMAND].abs().sum(1, keepdim=True)).tanh())
        fused = self.fusion(torch.cat([latent, *([estimates.detach()] if self.estimator else []), at_rest], 1))
        phases = [phase] if self.phase_mirror else []
        return Decision(self.actor(torch.cat([newest, *phases, fused], 1)), latent, estimates)

    def forward(self, history: Tensor, clock: Tensor | None = None) -> dict[str, Tensor]:
        """The policy file's outputs, from its inputs."""
        seen = self.normalised(history).flatten(1)
        if clock is None:
            action, _, estimates = self.decide(seen, seen[:, :0])
        else:
            flipped, phase = self.cycle(history, clock)
            action, _, estimates = self.decide(self.mirror_history.where(flipped, seen), phase)
            action = self.mirror_action.where(flipped, action)
            if self.estimator:
                estimates = self.mirror_estimated.where(flipped, estimates[:, : len(ESTIMATED)])
        outputs = {"joint_target": self.filter(action, history[:, -1, frame.PREVIOUS_TARGET])}
        if self.estimator:
            outputs["base_velocity"] = estimates[:, :3] / VELOCITY_SCALE
            outputs["foot_contact"] = estimates[:, 3 : len(ESTIMATED)].clamp(0, 1)
        return outputs
