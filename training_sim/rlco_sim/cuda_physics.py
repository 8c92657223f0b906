"""The fused back end on CUDA. Its arrays are torch tensors, and a CUDA graph captures its launches like any other."""

from functools import cached_property

import numpy as np
import torch
from numba import cuda

from rlco_sim.kernel.cuda import THREADS_PER_BLOCK, entry
from rlco_sim.kernel.program import Stage
from rlco_sim.physics import Physics

_kernel = cuda.jit(entry, fastmath=True)


class CudaPhysics(Physics):
    """Runs on torch's current device and stream."""

    @cached_property
    def _wrapped(self) -> list:
        cuda.select_device(torch.cuda.current_device())
        return [cuda.as_cuda_array(tensor, sync=False) for tensor in self._arrays]

    def _own(self, array: np.ndarray) -> torch.Tensor:
        return torch.from_numpy(array).cuda()

    def _run(self, stages: Stage) -> None:
        arrays, blocks = self._wrapped, -(-self.table.shape[1] // THREADS_PER_BLOCK)
        stream = cuda.external_stream(torch.cuda.current_stream().cuda_stream)
        _kernel[blocks, THREADS_PER_BLOCK, stream](*arrays, int(stages))
