"""Drawing a value for every robot and keeping it for some, which is how the task avoids branches."""

import torch
from torch import Tensor


def uniform(like: Tensor, low: float, high: float) -> Tensor:
    return torch.rand_like(like).mul_(high - low).add_(low)


def chance(like: Tensor, share: float | Tensor) -> Tensor:
    return torch.rand_like(like) < share


def replace(target: Tensor, chosen: Tensor, values: Tensor) -> None:
    """In place, for the robots where `chosen` [robots] holds."""
    target.copy_(torch.where(_along_rows(chosen, target), values, target))


def clear(target: Tensor, chosen: Tensor) -> None:
    target.masked_fill_(_along_rows(chosen, target), 0)


def per_robot(count: int, *shape: int) -> Tensor:
    """Zeros [count, *shape] laid out like the simulator's table, with robots adjacent in memory."""
    return torch.nn.Buffer(torch.zeros(*shape, count).movedim(-1, 0), persistent=False)


def constant(values: object) -> Tensor:
    return torch.nn.Buffer(torch.tensor(values, dtype=torch.float32), persistent=False)


def _along_rows(chosen: Tensor, target: Tensor) -> Tensor:
    return chosen if target.ndim == 1 else chosen[:, None]
