"""The fused back end on CUDA. Its arrays are torch tensors, and a CUDA graph captures its launches like any other."""

from collections.abc import Sequence

import numpy as np
import torch
from numba import cuda

from rlco_sim.ground import Ground
from rlco_sim.kernel.cuda import THREADS_PER_BLOCK, entry
from rlco_sim.kernel.program import Stage
from rlco_sim.physics import Physics

_kernel = cuda.jit(entry, fastmath=True)


class CudaPhysics(Physics):
    """Runs on torch's current device and stream."""

    def __init__(
        self,
        count: int,
        tiles: Sequence[Ground],
        tile_size: tuple[float, float],
        scan_points: Sequence[tuple[float, float]] = (),
    ) -> None:
        cuda.select_device(torch.cuda.current_device())
        super().__init__(count, tiles, tile_size, scan_points)
        self._wrapped = [cuda.as_cuda_array(tensor, sync=False) for tensor in self._arrays]
        self._blocks = -(-count // THREADS_PER_BLOCK)

    def _own(self, array: np.ndarray) -> torch.Tensor:
        return torch.from_numpy(array).cuda()

    def _run(self, stages: Stage) -> None:
        stream = cuda.external_stream(torch.cuda.current_stream().cuda_stream)
        _kernel[self._blocks, THREADS_PER_BLOCK, stream](*self._wrapped, int(stages))
