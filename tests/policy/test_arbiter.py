import math

import pytest

from rlco_policy.arbiter import Arbiter

STILL, SOFTWARE, STICKS = (0, 0, 0), (0.3, 0, 0), (0, 0, 1)


@pytest.fixture
def arbiter():
    """An operator has just overridden software that goes on sending."""
    arbiter = Arbiter()
    arbiter.hear_software(SOFTWARE, 0.0)
    arbiter.hear_operator("remote", STICKS, True, 0.0)
    return arbiter


def chosen(arbiter, now):
    arbiter.hear_software(SOFTWARE, now)
    return arbiter.choose(now)[:2]


def test_cmd_vel_drives_past_an_idle_operator_until_it_is_stale_or_non_finite():
    arbiter = Arbiter()
    assert arbiter.choose(0.0) == ("none", STILL, 0)
    arbiter.hear_software(SOFTWARE, 1.0)
    arbiter.hear_operator("remote", STILL, False, 1.0)
    assert arbiter.choose(1.5) == ("cmd_vel", SOFTWARE, 0.5)
    assert arbiter.choose(1.75) == ("cmd_vel", STILL, 0.75)
    arbiter.hear_software((0.3, 0, math.nan), 2.0)
    assert arbiter.choose(2.0).twist == STILL


def test_the_operator_keeps_the_robot_with_centred_sticks_until_handing_back(arbiter):
    assert chosen(arbiter, 0.1) == ("remote", STICKS)
    arbiter.hear_operator("remote", STILL, False, 60.0)
    assert chosen(arbiter, 60.0) == ("remote", STILL)
    arbiter.hand_back()
    assert chosen(arbiter, 60.0) == ("cmd_vel", SOFTWARE)


def test_a_silent_or_lost_operator_stops_the_robot_and_software_does_not_take_over(arbiter):
    assert chosen(arbiter, 0.6) == ("remote", STILL)
    arbiter.hear_operator("remote", STICKS, True, 1.0)
    arbiter.lose_operator("gamepad")
    assert chosen(arbiter, 1.0) == ("remote", STICKS)
    arbiter.lose_operator("remote")
    assert chosen(arbiter, 1.0) == ("remote", STILL)


def test_a_second_operator_takes_over_only_once_the_first_lets_go(arbiter):
    arbiter.hear_operator("browser", (1, 0, 0), True, 0.1)
    assert chosen(arbiter, 0.1) == ("remote", STICKS)
    arbiter.hear_operator("remote", STILL, False, 0.2)
    arbiter.hear_operator("browser", (1, 0, 0), True, 0.2)
    assert chosen(arbiter, 0.2) == ("browser", (1, 0, 0))
