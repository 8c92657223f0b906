"""The rasterised tiles against the slabs that they were made from."""

import numpy as np
import pytest

from rlco_sim import tiles
from rlco_sim.grid import rasterise
from rlco_sim.ground import FLAT, Slab, height_at
from rlco_sim.physics import Physics

KINDS = {
    tiles.flat: (0, 0),
    tiles.rough: (0.1, 0.1),
    tiles.boxes: (0.2, 0.2),
    tiles.slope_up: (45, 2.5),
    tiles.slope_down: (45, -2.5),
    tiles.stairs_up: (0.2, 1.8),
    tiles.stairs_down: (0.2, -1.8),
    tiles.short_flights: (0.2, 1.0),
    tiles.ledges: (0.3, 0.9),
}


@pytest.mark.parametrize("make", KINDS, ids=lambda make: make.__name__)
def test_the_kernel_sees_the_ground_that_mujoco_gets(make):
    rng, (size, extreme) = np.random.default_rng(0), KINDS[make]
    ground = make(size, rng)
    points = (rng.integers(-80, 80, (200, 2)) + 0.5) * 0.05
    physics = Physics(1, [FLAT, ground], (8, 8), points)
    physics.robots.tile[:], physics.robots.position_w[:] = 1, 0
    physics.observe()
    heights = -physics.scan[0]
    assert heights == pytest.approx([height_at(ground, *point) for point in points], abs=1e-5)
    assert heights[np.abs(heights).argmax()] == pytest.approx(extreme, rel=0.25)


@pytest.mark.parametrize("make", [tiles.stairs_up, tiles.stairs_down])
def test_stairs_have_equal_risers_and_some_flights_a_landing(make):
    rng, along, landings = np.random.default_rng(0), np.arange(0.025, 4, 0.05), []
    for _ in range(20):
        ground = make(0.15, rng)
        rises = np.abs(np.diff([height_at(ground, x, 0) for x in along]))
        assert set(rises.round(6)) == {0, 0.15}
        treads = np.diff(along[rises.nonzero()]).round(2)
        assert np.count_nonzero(treads == treads[0]) >= len(treads) - 1
        landings.append(treads.max() > 0.8)
    assert 5 < sum(landings) < 18


def test_a_ramp_has_no_edges_and_a_riser_has_one():
    def edges(ground):
        return set(rasterise([ground], (8, 8)).records[:, 3].round(3).tolist()) - {1000}

    assert not edges(tiles.slope_up(40, np.random.default_rng(0)))
    assert edges([*FLAT, Slab((1, 2), (-4, 4), 0.1)]) == {1, 2}


def test_ground_with_a_hole_is_refused():
    with pytest.raises(ValueError, match="cover the whole tile"):
        rasterise([[Slab((-1, 1), (-1, 1), 0)]], (8, 8))
