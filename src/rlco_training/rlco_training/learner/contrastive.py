"""The losses of Table 3."""

from typing import NamedTuple

import torch
from torch import Tensor


class Contrast(NamedTuple):
    diagonal: Tensor
    off_diagonal: Tensor
    temporal: Tensor


def contrast(earlier: Tensor, later: Tensor, paired: Tensor) -> Contrast:
    """Embeddings [batch, n] of the windows that end at t and t + 1. Rows not `paired` span a reset and are left out."""
    weight = (paired / paired.sum().clamp(min=1))[:, None]
    earlier, later = _standardised(earlier, weight), _standardised(later, weight)
    correlation = (earlier * weight.sqrt()).T @ (later * weight.sqrt())
    diagonal = (earlier * weight * later).sum(0)
    distance = ((earlier - later).square().sum(1, keepdim=True) + 1e-8).sqrt()
    off_diagonal = correlation.float() * (1 - torch.eye(len(diagonal), device=diagonal.device))
    return Contrast((diagonal - 1).square().sum(), off_diagonal.square().sum(), (distance * weight).sum())


def privileged_loss(student: Tensor, teacher: Tensor) -> Tensor:
    return (student.float() - teacher.detach().float()).square().sum(1).mean()


def _standardised(values: Tensor, weight: Tensor) -> Tensor:
    centred = values.float() - (values * weight).sum(0)
    return centred * ((centred.square() * weight).sum(0) + 1e-6).rsqrt()
