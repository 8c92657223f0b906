import numpy as np
import pytest
from support.policies import policy_bytes

from rlco_policy import frame, go2
from rlco_policy.policy import Policy
from rlco_sim.closed_loop import ClosedLoop, Flaws, Pilot
from rlco_sim.robot import Robot

STILL = (0.0, 0.0, 0.0)


def echo(columns, history=1, age=0):
    """A policy whose targets are 12 values of one frame."""
    weights = np.zeros((history, frame.FRAME_SIZE, 12))
    weights[history - 1 - age, columns] = np.eye(12)
    return Policy(policy_bytes(history=history, target=np.zeros(12), weights=weights.reshape(-1, 12)), "echo")


def act(pilot, command=STILL):
    return pilot.act(np.zeros(3), np.array([0, 0, -1.0]), command, go2.STANDING_POSE, np.zeros(12))


def torques(policy, flaws, steps):
    loop, log = ClosedLoop(policy, Robot(), flaws), []
    for _ in range(steps):
        loop.step(STILL, lambda: log.append(loop.robot.torque.copy()))
    return np.array(log)


def test_the_first_frame_fills_the_history_and_later_ones_age():
    pilot = Pilot(echo(slice(0, 12), history=3, age=2), Flaws(noise=0), np.random.default_rng(0))
    assert [act(pilot, (vx, 0, 0))[6] for vx in (1, 2, 3, 4, 5)] == [1, 1, 1, 2, 3]


def test_biases_reach_the_policy():
    flaws = Flaws(noise=0, gyro_bias=(0.1, 0.2, 0.3), imu_tilt=(0.0, 0.1), encoder_offset=(0.05,) * 12)
    seen = act(Pilot(echo(slice(0, 12)), flaws, np.random.default_rng(0)))
    expected = [0.1, 0.2, 0.3, np.sin(0.1), 0, -np.cos(0.1), *STILL, *(go2.STANDING_POSE[:3] + 0.05)]
    assert seen == pytest.approx(expected, abs=1e-6)


def test_noise_touches_the_sensors_but_not_the_command():
    pilot = Pilot(echo(slice(0, 12)), Flaws(), np.random.default_rng(0))
    spread = np.ptp([act(pilot) for _ in range(200)], axis=0) / 2
    assert spread == pytest.approx(np.repeat([0.1, 0.02, 0, 0.005], 3), rel=0.05)


@pytest.mark.parametrize("delay_ms", [0, 6, 30])
def test_a_target_reaches_the_motors_after_the_delay(delay_ms):
    policy = Policy(policy_bytes(target=go2.STANDING_POSE + 0.4), "step")
    first_hip = torques(policy, Flaws(delay=delay_ms / 1000), steps=2)[:, 0]
    assert np.argmax(first_hip > 6) == delay_ms // 2


def test_gain_scale_and_encoder_offsets_act_in_the_motors():
    flaws = Flaws(delay=0, gain_scale=1.2, encoder_offset=(0.1,) * 12)
    assert torques(Policy(policy_bytes(), "stand"), flaws, steps=1)[0] == pytest.approx(-1.2 * 30 * 0.1, abs=1e-4)


def test_a_non_finite_target_never_reaches_the_physics_and_a_reset_recovers():
    weights = np.zeros((frame.FRAME_SIZE, 12))
    weights[frame.COMMAND] = 3e38
    loop = ClosedLoop(Policy(policy_bytes(weights=weights), "overflow"), Robot())
    loop.step((2.0, 0, 0))
    assert loop.fallen and loop.robot.data.time == 0
    loop.reset()
    loop.step(STILL)
    assert not loop.fallen
