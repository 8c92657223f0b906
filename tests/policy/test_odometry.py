import mujoco
import numpy as np
import pytest
from support.walker import Walker
from transforms3d.euler import euler2mat, euler2quat

from rlco_policy import go2
from rlco_policy.kinematics import foot_positions
from rlco_policy.odometry import Odometry
from rlco_sim.robot import Robot

NO_ESTIMATE = np.full(3, np.nan)
UPRIGHT = np.array([1, 0, 0, 0], np.float32)


def test_feet_are_where_mujoco_has_them():
    robot = Robot()
    robot.place(np.random.default_rng(0).uniform(go2.JOINT_LOWER, go2.JOINT_UPPER))
    mujoco.mj_kinematics(robot.model, robot.data)
    expected = robot.data.geom_xpos[robot.feet] - robot.position_w
    np.testing.assert_allclose(foot_positions(robot.joint_position), expected, atol=1e-9)


@pytest.mark.parametrize("twist", [(0.5, 0, 0), (1, 0, 0.05)])
def test_with_and_without_the_policys_estimate_it_stays_within_5_percent_over_20_m(twist):
    heading = 2.0
    walker, as_shipped, from_legs = Walker(yaw=heading), Odometry(), Odometry()
    robot = walker.robot
    for _ in range(round(20 / twist[0] / 0.02)):
        estimate = walker.step(twist)["base_velocity"]
        for odometry, velocity in ((as_shipped, estimate), (from_legs, NO_ESTIMATE)):
            odometry.update(0.02, robot.quaternion, robot.joint_position, robot.torque, velocity)
    truth = (robot.position_w @ euler2mat(0, 0, heading))[:2]
    assert np.linalg.norm(truth) > 16
    for odometry in (as_shipped, from_legs):
        assert np.linalg.norm(odometry.position_w[:2] - truth) < 0.05 * np.linalg.norm(truth)


def fly(odometry, yaws, estimate, pose=go2.STANDING_POSE):
    """The legs swing, and bear no weight."""
    for step, yaw in enumerate(yaws):
        odometry.update(0.02, euler2quat(0, 0, yaw), pose + 0.1 * (step % 2), np.zeros(12), estimate)


def test_in_flight_the_policys_estimate_is_turned_by_the_heading_since_the_start():
    odometry = Odometry()
    fly(odometry, [1.0] + [1.0 + np.pi / 2] * 50, np.array([0.5, 0, 0]))
    np.testing.assert_allclose(odometry.position_w, [0, 0.5, 0], atol=1e-9)


@pytest.mark.parametrize("estimate", [NO_ESTIMATE, np.array([0.05, 0, 0])], ids=["no estimate", "a biased one"])
@pytest.mark.parametrize("torque", [0.0, np.nan, np.inf])
def test_a_robot_whose_legs_are_still_does_not_coast_on(torque, estimate):
    odometry = Odometry()
    fly(odometry, [0.0] * 3, np.array([1.0, 0, 0]), go2.LYING_POSE)
    for _ in range(50):
        odometry.update(0.02, UPRIGHT, go2.LYING_POSE, np.full(12, torque), estimate)
    np.testing.assert_allclose(odometry.position_w, [0.04, 0, 0], atol=1e-9)
