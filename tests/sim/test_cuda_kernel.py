from types import SimpleNamespace

import numba
import numpy as np
import pytest
from numba import cuda
from numba.extending import intrinsic

from rlco_sim import tiles
from rlco_sim.kernel.cuda import entry
from rlco_sim.kernel.program import definition
from rlco_sim.physics import Physics


def test_the_kernel_compiles_to_ptx_in_float32(monkeypatch):
    card = SimpleNamespace(compute_capability=(9, 0))
    monkeypatch.setattr("numba.cuda.dispatcher.get_current_device", lambda: card)
    matrix, cells = numba.float32[:, ::1], numba.float32[:, :, ::1]
    signature = numba.void(matrix, cells, matrix, matrix, matrix, numba.int64)
    ptx, _ = cuda.compile(
        entry, signature, device=False, abi="numba", fastmath=True, cc=card.compute_capability, output="ptx"
    )
    assert ".entry" in ptx
    assert ptx.count("fma.rn") > 5000
    assert ".f64" not in ptx


def test_the_one_robot_form_that_cuda_uses_agrees_with_the_simd_form(monkeypatch):
    run_robot = intrinsic(definition(width=1))

    @numba.njit
    def one_at_a_time(table, cells, records, points, scan, stages):
        for robot in range(table.shape[1]):
            run_robot(table, cells, records, points, scan, stages, robot)

    def on_stairs():
        rng = np.random.default_rng(0)
        physics = Physics(16, [tiles.stairs_up(0.05, rng)], (8, 8), [(0.5, 0)])
        physics.robots.position_w[:, 0] = rng.uniform(0.5, 0.95, 16)
        physics.robots.target[:] += rng.normal(0, 0.2, (16, 12))
        for _ in range(10):
            physics.step()
        physics.observe()
        return physics

    simd = on_stairs()
    monkeypatch.setattr("rlco_sim.kernel.cpu.run", one_at_a_time)
    scalar = on_stairs()
    assert simd.robots.foot_force.any()
    assert scalar.robots.joint_position == pytest.approx(simd.robots.joint_position, abs=1e-4)
    assert scalar.scan == pytest.approx(simd.scan, abs=1e-4)
