from types import SimpleNamespace

import numba
import numpy as np
import pytest
from numba import cuda
from numba.extending import intrinsic

from rlco_sim import tiles
from rlco_sim.kernel.cuda import entries
from rlco_sim.kernel.program import Stage, definition
from rlco_sim.physics import Physics


@pytest.mark.parametrize(("stage", "least_products"), [(Stage.ADVANCE, 5000), (Stage.SENSE, 200), (Stage.SCAN, 2)])
def test_the_kernel_compiles_to_ptx_in_float32(stage, least_products, monkeypatch):
    card = SimpleNamespace(compute_capability=(9, 0))
    monkeypatch.setattr("numba.cuda.dispatcher.get_current_device", lambda: card)
    matrix, cells = numba.float32[:, ::1], numba.float32[:, :, ::1]
    signature = numba.void(matrix, cells, matrix, matrix, matrix)
    ptx, _ = cuda.compile(
        entries()[stage], signature, device=False, abi="numba", fastmath=True, cc=card.compute_capability, output="ptx"
    )
    assert ".entry" in ptx
    assert ptx.count("fma.rn") > least_products
    assert ".f64" not in ptx


def test_the_one_robot_form_that_cuda_uses_agrees_with_the_simd_form(monkeypatch):
    advance, sense, scan_part = (intrinsic(definition(1, stage)) for stage in Stage)

    @numba.njit
    def one_at_a_time(table, cells, records, points, scan, stages):
        for robot in range(table.shape[1]):
            if stages & 1:
                advance(table, cells, records, points, scan, robot, 0, 1)
            sense(table, cells, records, points, scan, robot, 0, 1)
            for part in range(2):
                scan_part(table, cells, records, points, scan, robot, part, 2)

    def on_stairs():
        rng = np.random.default_rng(0)
        physics = Physics(16, [tiles.stairs_up(0.05, rng)], (8, 8), [(0.5, 0), (0, 0.3), (0.8, 0.1)])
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
