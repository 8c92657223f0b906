"""All of an agent's parameters as one vector, so that mirroring, averaging, clipping and Adam are one call each."""

import torch
from torch import Tensor, nn

from rlco_training import mirror
from rlco_training.learner.agent import Agent
from rlco_training.learner.layers import MirroredLinear


class Weights:
    """With NET, the vector and its gradient are kept equal to their mirror images, which makes every layer equivariant.

    The optimiser treats mirrored entries alike, so symmetry then costs nothing in the forward pass or on the robot.
    """

    def __init__(self, agent: Agent) -> None:
        self._parameters = list(agent.parameters())
        self.vector = nn.utils.parameters_to_vector(self._parameters).detach()
        nn.utils.vector_to_parameters(self.vector, self._parameters)
        student = set(agent.student.parameters())
        self.of_student = torch.cat(
            [torch.full_like(p, p in student, dtype=torch.bool).flatten() for p in self._parameters]
        )
        self._reflection = _reflection(agent).to(self.vector.device) if agent.method.symmetry == "net" else None
        self.tie()

    def tie(self) -> None:
        self.vector.copy_(self.symmetric(self.vector))

    def gradient(self, loss: Tensor, retain_graph: bool = False) -> Tensor:
        parts = torch.autograd.grad(loss, self._parameters, retain_graph=retain_graph, materialize_grads=True)
        return torch.cat([part.flatten() for part in parts])

    def matrices(self, values: Tensor) -> list[Tensor]:
        """Views of the layers' weight matrices in any vector that is laid out as the parameters are."""
        parts = values.split([parameter.numel() for parameter in self._parameters])
        return [part.view_as(like) for part, like in zip(parts, self._parameters, strict=True) if like.ndim == 2]

    def symmetric(self, values: Tensor) -> Tensor:
        return (values + self._reflection(values)) / 2 if self._reflection is not None else values


def clipped(gradient: Tensor, limit: float) -> Tensor:
    """A non-finite gradient becomes zero."""
    norm = gradient.norm()
    return torch.where(norm.isfinite(), gradient * (limit / (norm + 1e-6)).clamp(max=1), 0)


def _reflection(agent: Agent) -> mirror.Reflection:
    known: dict[Tensor, mirror.Mirror] = {agent.student.log_std: mirror.unchanged(3)}
    for layer in agent.modules():
        if isinstance(layer, MirroredLinear):
            known |= {layer.weight: layer.outputs.outer(layer.inputs), layer.bias: layer.outputs}
    return mirror.Reflection(mirror.joined(*(known[parameter] for parameter in agent.parameters())))
