"""Where and how a learner runs: device, precision, compilation, CUDA graphs, and its peers under torchrun."""

import atexit
import ctypes
import os
import platform
import time
from collections.abc import Callable
from dataclasses import dataclass
from typing import Annotated, Any, Literal, TypeVar

import numba
import torch
from annotated_types import Ge, Le
from torch import Tensor, distributed

from rlco_policy.errors import RlcoError
from rlco_sim.physics import Physics

T = TypeVar("T")
U = TypeVar("U")
_CALLS_BEFORE_CAPTURE = 2
_PARTING_SECONDS = 0.25
_M_TRIM_THRESHOLD, _M_MMAP_THRESHOLD = -1, -3


@dataclass(frozen=True)
class HardwareConfig:
    physics: Literal["fused", "mujoco"] = "fused"
    """MuJoCo is the slow reference, and runs on the CPU."""
    device: Literal["auto", "cpu", "cuda"] = "auto"
    precision: Literal["auto", "float16", "bfloat16", "float32"] = "auto"
    """Of the networks. `auto` takes float16 on a GPU, and bfloat16 on a CPU that has it."""
    compile: Literal["auto", "on", "off"] = "auto"
    """torch.compile. `auto` is on for CUDA."""
    threads: Annotated[int, Ge(0), Le(1024)] = 0
    """CPU threads. Zero leaves torch's choice."""


class Hardware:
    def __init__(self, config: HardwareConfig) -> None:
        self.config = config
        self.on_cuda = uses_cuda(config)
        self.device = (
            torch.device("cuda", int(os.environ.get("LOCAL_RANK", 0))) if self.on_cuda else torch.device("cpu")
        )
        if self.on_cuda:
            torch.cuda.set_device(self.device)
            torch.set_float32_matmul_precision("high")
            self._side_stream = torch.cuda.Stream()
        else:
            _keep_freed_memory()
        if config.threads:
            torch.set_num_threads(config.threads)
        # Read first: numba's pool starts by resetting the thread count that it shares with torch.
        self.threads = min(torch.get_num_threads(), numba.config.NUMBA_NUM_THREADS)  # type: ignore[attr-defined]
        numba.set_num_threads(self.threads)
        torch.set_num_threads(self.threads)
        self.dtype: torch.dtype = getattr(torch, self._precision())
        if distributed.is_torchelastic_launched() and not distributed.is_initialized():
            distributed.init_process_group("nccl" if self.on_cuda else "gloo")
            atexit.register(_leave_ranks)
        self.rank, self.ranks = (
            (distributed.get_rank(), distributed.get_world_size()) if distributed.is_initialized() else (0, 1)
        )

    def back_end(self) -> type[Physics]:
        if self.on_cuda:
            from rlco_sim.cuda_physics import CudaPhysics

            return CudaPhysics
        if self.config.physics == "mujoco":
            from rlco_sim.mujoco_physics import MujocoPhysics

            return MujocoPhysics
        return Physics

    def describe(self) -> str:
        if self.on_cuda:
            return f"{self.ranks} x {torch.cuda.get_device_name(self.device)}"
        name = torch.cpu.get_capabilities().get("cpu_name", platform.machine())
        return f"{self.ranks * self.threads} x CPU thread, {name}"

    def autocast(self) -> torch.autocast:
        low = self.dtype != torch.float32
        return torch.autocast(self.device.type, self.dtype if low else None, low, cache_enabled=False)

    def compiled(self, function: Callable[..., T]) -> Callable[..., T]:
        wanted = self.config.compile == "on" or (self.config.compile == "auto" and self.on_cuda)
        return torch.compile(function, fullgraph=True, dynamic=False) if wanted else function

    def graphed(self, function: Callable[[], T]) -> Callable[[], T]:
        """On CUDA, each call overwrites the tensors that the last one returned."""
        return _Graphed(function) if self.on_cuda else function

    def together(self, first: Callable[[], T], second: Callable[[], U]) -> tuple[T, U]:
        """For independent work. On CUDA the two overlap, as will their backward passes."""
        if not self.on_cuda:
            return first(), second()
        main, side = torch.cuda.current_stream(), self._side_stream
        side.wait_stream(main)
        with torch.cuda.stream(side):
            beside = first()
        result = second()
        main.wait_stream(side)
        return beside, result

    def mean_over_ranks(self, values: Tensor) -> Tensor:
        if self.ranks > 1:
            distributed.all_reduce(values)
            values /= self.ranks
        return values

    def _precision(self) -> str:
        if self.config.precision != "auto":
            return self.config.precision
        if self.on_cuda:  # bfloat16 is no faster, and would round a value by as much as a usual advantage.
            return "float16"
        return "bfloat16" if torch.cpu.get_capabilities().get("avx512_bf16") else "float32"


def is_lead_rank() -> bool:
    """The one that writes files and speaks."""
    return not distributed.is_initialized() or distributed.get_rank() == 0


def uses_cuda(config: HardwareConfig) -> bool:
    if config.device == "auto":
        return config.physics == "fused" and torch.cuda.is_available()
    if config.device == "cuda" and config.physics == "mujoco":
        raise RlcoError("--physics mujoco runs only on the CPU; drop --device cuda")
    if config.device == "cuda" and not torch.cuda.is_available():
        raise RlcoError("--device cuda, but torch sees no GPU; check the driver, and `pip install '.[cuda]'`")
    return config.device == "cuda"


def _keep_freed_memory() -> None:
    """glibc would hand each freed tensor back to the kernel, and fault its pages in again for the next."""
    mallopt = ctypes.CDLL(None).mallopt
    mallopt(_M_MMAP_THRESHOLD, 2**25)  # The most that it takes.
    mallopt(_M_TRIM_THRESHOLD, 2**30)


def _leave_ranks() -> None:
    """A worker thread needs the GIL to free the last shared tensor, and aborts the process if Python is exiting."""
    time.sleep(_PARTING_SECONDS)
    distributed.destroy_process_group()


class _Graphed:
    """Runs plainly while compilers and allocators warm up, then replays one captured CUDA graph."""

    def __init__(self, function: Callable) -> None:
        self._function, self._calls = function, 0
        self._stream, self._graph = torch.cuda.Stream(), torch.cuda.CUDAGraph()

    def __call__(self) -> Any:
        self._calls += 1
        if self._calls <= _CALLS_BEFORE_CAPTURE:
            self._stream.wait_stream(torch.cuda.current_stream())
            with torch.cuda.stream(self._stream):
                result = self._function()
            torch.cuda.synchronize()
            return result
        if self._calls == _CALLS_BEFORE_CAPTURE + 1:
            with torch.cuda.graph(self._graph, stream=self._stream):
                self._result = self._function()
        self._graph.replay()
        return self._result
