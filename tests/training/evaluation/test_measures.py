"""Each measure, on motions whose answer is known."""

from dataclasses import replace
from types import SimpleNamespace

import mujoco
import numpy as np
import pytest
from support.policies import policy_bytes

from rlco_policy import go2
from rlco_policy.policy import Policy
from rlco_training.evaluation import strain, strides
from rlco_training.evaluation.conditions import HARSH, Protocol
from rlco_training.evaluation.events import gait, paper
from rlco_training.evaluation.trace import record
from rlco_training.evaluation.trial import Trial, steady

IS_LEFT = np.repeat(go2.LEG_SIDE, 3) > 0
STILL = steady((0.0, 0.0, 0.0))
SETUP = Protocol().setup(0)


def trot(left_gain=1.0, hertz=2.13):
    """Angles and speeds, with the left legs half a stride behind and scaled."""
    phase = 2 * np.pi * hertz * go2.CONTROL_DT * np.arange(300)[:, None] + np.pi * IS_LEFT
    gain = np.where(IS_LEFT, left_gain, 1.0)
    return gain * np.sin(phase), gain * 2 * np.pi * hertz * np.cos(phase)


def test_strides_follow_a_rhythm_that_is_no_whole_number_of_steps():
    assert np.diff(strides.stride_starts(trot()[0])) == pytest.approx(50 / 2.13, rel=0.02)


@pytest.mark.parametrize(("left_gain", "asi", "ppi"), [(1.0, 0, 0), (0.5, 200 * 0.5 / 1.5, 2 * 0.5 * 4 / np.pi)])
def test_the_symmetry_indices_match_values_worked_by_hand(left_gain, asi, ppi):
    angle, speed = trot(left_gain)
    starts = strides.stride_starts(angle)
    assert strides.actuation_symmetry_index(angle, starts) == pytest.approx(asi, abs=0.3)
    assert strides.phase_portrait_index(strides.thigh_portraits(angle, speed, starts)) == pytest.approx(ppi, abs=0.03)


def test_each_limit_counts_the_time_that_any_joint_breaks_it():
    torque, speed, angle = np.zeros((10, 12)), np.zeros((10, 12)), np.tile(go2.STANDING_POSE, (10, 1))
    torque[:4, 0] = [20.1, 20.2, -20.2, 23.7]
    speed[6:9, 2], torque[6:9, 2] = [12.5, 12.6, 0.75 * 15.7], [0, 0, 45.43 / 2]
    angle[:2, 0] = [0.94, -0.95]
    trace = SimpleNamespace(fine_torque=torque, fine_speed=speed, joint_position=angle)
    assert (strain.beyond_torque(trace), strain.beyond_speed(trace), strain.beyond_range(trace)) == (30, 10, 10)
    assert strain.saturated(trace, strength=1.0) == 20


def test_a_velocity_settles_when_its_disturbance_ends_whatever_its_ripple():
    time = go2.CONTROL_DT * np.arange(1000)
    ripple = 0.7 + 0.2 * np.sin(14 * time)
    assert paper.settling_time(ripple) == 0
    assert paper.settling_time(ripple - 0.3 * (time < 5)) == pytest.approx(5, abs=0.3)


def test_a_standing_robots_feet_carry_its_weight_and_its_payload(statue):
    trace = record(Trial(statue, SETUP.but(payload_kg=5.0)), 1.5, STILL)
    assert trace.foot_force[-1].sum() == pytest.approx((go2.MASS + 5) * go2.GRAVITY, rel=0.02)
    assert not trace.trunk_force.any() and not trace.legs_touch.any()


def test_feet_sink_into_soft_ground(statue):
    hard, soft = (record(Trial(statue, SETUP.but(soft_ground=s)), 1.5, STILL).foot_height[-1] for s in (False, True))
    assert hard.mean() > -0.001 and -0.03 < soft.mean() < -0.01


def test_gripping_feet_resist_a_twist_that_point_feet_do_not(statue):
    def most_twisting_torque(gripping):
        trial = Trial(statue, SETUP.but(gripping_feet=gripping))
        trial.walk(0.5, STILL)
        trial.robot.angular_velocity_b[2] = 3.0
        trial.walk(0.04, STILL)
        wrenches = np.zeros((trial.robot.data.ncon, 6))
        for index, wrench in enumerate(wrenches):
            mujoco.mj_contactForce(trial.robot.model, trial.robot.data, index, wrench)
        return np.abs(wrenches[:, 3]).max()

    assert most_twisting_torque(False) == 0 and most_twisting_torque(True) > 0.05


def test_crossed_legs_are_noticed():
    crossing = Policy(policy_bytes(target=go2.STANDING_POSE + 0.9 * (np.eye(12)[0] - np.eye(12)[3])), "crossing")
    trial = Trial(crossing, SETUP)
    trial.robot.position_w[2] = 2.0
    assert record(trial, 0.4, STILL).legs_touch.any()


def test_cost_of_transport_is_absolute_power_over_weight_times_speed(walker):
    trace = gait.steady_walk(walker, SETUP)
    trace = replace(trace, fine_torque=np.tile([2.0, -2.0], (5, 6)), fine_speed=np.full((5, 12), 3.0))
    trace.velocity_b[:, 0] = 0.5
    measures = gait.measure_gait(trace, SETUP.but(payload_kg=20 - go2.MASS))
    assert measures[gait.TRANSPORT_COST] == pytest.approx(72 / (20 * 9.81 * 0.5))
    assert measures[gait.RMS_TORQUE] == 2


def test_setups_repeat_with_their_seed_and_stay_in_range():
    setups = Protocol(HARSH, seed=3).setups(20)
    assert setups == Protocol(HARSH, seed=3).setups(20) != Protocol(HARSH, seed=4).setups(20)
    assert all(2 <= s.payload_kg <= 4 and 12 <= s.delay_ms <= 20 for s in setups)
    assert len({s.friction for s in setups}) == 20
