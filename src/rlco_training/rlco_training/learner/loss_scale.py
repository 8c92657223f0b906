"""Keeps float16 gradients in range: one sample's from rounding to zero, and a minibatch's from overflowing."""

import torch
from torch import Tensor

_LARGEST = 1024.0
_GROWTH = 2 ** (1 / 200)


class LossScale:
    """torch's GradScaler works only through its own optimisers."""

    def __init__(self, dtype: torch.dtype, device: torch.device) -> None:
        self._largest = _LARGEST if dtype == torch.float16 else 1.0
        self.factor = torch.tensor(self._largest, device=device)

    def unscaled(self, gradients: list[Tensor]) -> list[Tensor]:
        """Then adapts the factor: an overflow halves it, and it creeps back."""
        results = [gradient / self.factor for gradient in gradients]
        finite = torch.stack([result.norm() for result in results]).isfinite().all()
        self.factor.mul_(torch.where(finite, _GROWTH, 0.5)).clamp_(1 / self._largest, self._largest)
        return results
