"""The fused back end on CUDA. Its arrays are torch tensors, and a CUDA graph captures its launches like any other."""

from functools import cached_property

import numpy as np
import torch
from numba import cuda

from rlco_sim.kernel.cuda import THREADS_PER_BLOCK, entries
from rlco_sim.kernel.program import Stage
from rlco_sim.physics import Physics

_KERNELS = {stage: cuda.jit(entry, fastmath=True, cache=True) for stage, entry in entries().items()}
_SCAN_PARTS = 32
# numba warns of a grid under 128 blocks, which the number of robots decides.
cuda.config.CUDA_LOW_OCCUPANCY_WARNINGS = False  # type: ignore[attr-defined]


class CudaPhysics(Physics):
    """Runs on torch's current device and stream."""

    _GROUP = THREADS_PER_BLOCK

    @cached_property
    def _wrapped(self) -> list:
        cuda.select_device(torch.cuda.current_device())
        return [cuda.as_cuda_array(tensor, sync=False) for tensor in self._arrays]

    def _own(self, array: np.ndarray) -> torch.Tensor:
        return torch.from_numpy(array).cuda()

    def _run(self, stages: Stage) -> None:
        arrays, stream = self._wrapped, cuda.external_stream(torch.cuda.current_stream().cuda_stream)
        for stage, kernel in _KERNELS.items():
            if stage in stages:
                blocks = arrays[0].shape[1] // THREADS_PER_BLOCK, _SCAN_PARTS if stage is Stage.SCAN else 1
                kernel[blocks, THREADS_PER_BLOCK, stream](*arrays)
