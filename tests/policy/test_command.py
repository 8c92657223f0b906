import math

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from rlco_policy.command import CommandShaper

LIMITS = np.array([[-0.8, 3.0], [-0.7, 0.7], [-1.2, 1.2]])


def settled(shaper, now=0.0, stopping=False):
    return [list(shaper.step(now, LIMITS, stopping)) for _ in range(150)][-1]


@pytest.mark.parametrize(
    ("asked", "max_speed", "expected"),
    [
        ((0.02, -0.02, 0.05), 1, (0.02, -0.02, 0.05)),
        ((9, 0, -9), 1, (1, 0, -1.2)),
        ((9, 0, 0), 2, (2, 0, 0)),
        ((9, 0, 0), 5, (3, 0, 0)),
        ((-9, 0, 0), 1, (-0.8, 0, 0)),
        ((0.8, 0.6, 0), 0.5, (0.4, 0.3, 0)),
        ((0.5, math.nan, 0), 1, (0, 0, 0)),
        ((math.inf, 0, 0), 1, (0, 0, 0)),
    ],
)
def test_a_command_settles_within_the_policys_limits_and_the_cap(asked, max_speed, expected):
    shaper = CommandShaper(max_speed)
    shaper.ask(asked, 0.0)
    assert settled(shaper) == pytest.approx(expected)


def test_a_command_becomes_exactly_zero_when_stale_or_stopping():
    shaper = CommandShaper()
    shaper.ask((0.7, 0.3, 0.9), 10.0)
    assert settled(shaper, 10.49) == pytest.approx([0.7, 0.3, 0.9])
    assert settled(shaper, 10.49, stopping=True) == [0, 0, 0]
    assert settled(shaper, 10.51) == [0, 0, 0]


def test_a_new_walk_accelerates_from_rest():
    shaper = CommandShaper()
    shaper.ask((1, 0, 0), 0.0)
    settled(shaper)
    shaper.restart()
    assert shaper.step(0.0, LIMITS)[0] == pytest.approx(0.04)


@settings(derandomize=True, max_examples=60, deadline=None)
@given(st.lists(st.tuples(st.floats(), st.floats(), st.floats()), max_size=6))
def test_whatever_is_asked_speed_and_acceleration_stay_bounded(requests):
    shaper, shaped = CommandShaper(), [(0, 0, 0)]
    for request in requests:
        shaper.ask(request, 0.0)
        shaped += [shaper.step(0.0, LIMITS) for _ in range(30)]
    assert np.hypot(*np.transpose(shaped)[:2]).max() <= 1 + 1e-9
    assert np.all(np.abs(np.diff(shaped, axis=0)) <= 0.02 * np.array([2, 2, 4]) + 1e-9)
