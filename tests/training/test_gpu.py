"""The checks that need a GPU: `make gpu-check`."""

import numpy as np
import pytest
import torch

from rlco_sim import tiles
from rlco_sim.physics import Physics
from rlco_training.config import preset
from rlco_training.evaluation.walk_check import walk_check
from rlco_training.run.export import export
from rlco_training.run.log import read_metrics
from rlco_training.run.training import Run, train

pytestmark = pytest.mark.skipif(not torch.cuda.is_available(), reason="needs a CUDA GPU")


def test_the_cuda_kernel_agrees_with_the_cpu():
    from rlco_sim.cuda_physics import CudaPhysics

    rng = np.random.default_rng(0)
    cpu, gpu = (
        kind(100, [tiles.stairs_up(0.1, np.random.default_rng(0))], (8, 8), [(0.5, 0)])
        for kind in (Physics, CudaPhysics)
    )
    cpu.robots.position_w[:, 0] = rng.uniform(0, 0.9, 100)
    cpu.robots.target[:] += rng.normal(0, 0.2, (100, 12))
    gpu.table[:] = torch.tensor(cpu.table)
    for physics in (cpu, gpu):
        for _ in range(10):
            physics.step()
        physics.observe()
    assert gpu.robots.joint_position.cpu().numpy() == pytest.approx(cpu.robots.joint_position, abs=1e-2)
    assert np.median(np.abs(gpu.scan.cpu().numpy() - cpu.scan)) < 1e-4


@pytest.mark.parametrize("precision", ["auto", "float32"])
def test_graphed_training_learns_to_walk_within_8_gb(precision, tmp_path):
    last = train(Run(preset("default").changed({"iterations": 200, "precision": precision}, "test"), tmp_path))
    assert read_metrics(tmp_path)[-1]["tracking"] > 0.6
    assert walk_check(export(last, "policy")).moves
    assert torch.cuda.max_memory_reserved() < 7 * 2**30
