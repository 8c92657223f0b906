"""Drawing a value for every robot and keeping it for some, which is how the task avoids branches."""

import torch
from torch import Tensor


def uniform(like: Tensor, low: float | Tensor, high: float | Tensor) -> Tensor:
    return low + (high - low) * torch.rand_like(like)


def chance(like: Tensor, share: float | Tensor) -> Tensor:
    return torch.rand_like(like) < share


def replace(target: Tensor, chosen: Tensor, values: Tensor | float) -> None:
    """In place, for the robots where `chosen` [robots] holds."""
    target.copy_(torch.where(chosen.view(-1, *[1] * (target.ndim - 1)), values, target))


def per_robot(count: int, *shape: int) -> Tensor:
    """Zeros [count, *shape] laid out like the simulator's table, with robots adjacent in memory."""
    return torch.nn.Buffer(torch.zeros(*shape, count).movedim(-1, 0), persistent=False)


def constant(values: object) -> Tensor:
    return torch.nn.Buffer(torch.tensor(values, dtype=torch.float32), persistent=False)
