import math

import pytest

from rlco_sim.ground import height_at
from rlco_sim.obstacles import Track


def test_stairs_have_one_riser_for_each_step_and_end_at_the_last():
    track = Track(x=-1).level(2).stairs(0.1, steps=3, tread=0.25)
    ground = track.level(1).slabs
    assert (track.x, track.height) == pytest.approx((1.5, 0.3))
    heights = [height_at(ground, x, 0) for x in (0.99, 1.01, 1.24, 1.26, 1.49, 1.51)]
    assert heights == pytest.approx([0, 0.1, 0.1, 0.2, 0.2, 0.3])


def test_a_slope_joins_the_pieces_on_either_side():
    ground = Track().level(1).ledge(0.5).slope(-30, length=2).level(1).slabs
    drop = math.tan(math.radians(30))
    assert [height_at(ground, x, 0) for x in (1, 2, 3.5)] == pytest.approx([0.5, 0.5 - drop, 0.5 - 2 * drop])
