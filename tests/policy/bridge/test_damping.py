import numpy as np
import pytest
from support.walker import Walker

from rlco_policy.bridge.motors import DAMPING, SINKING
from rlco_sim.robot import Robot


def sink(robot):
    for _ in range(round(SINKING / robot.model.opt.timestep)):
        robot.step(*DAMPING)


@pytest.mark.parametrize("twist", [(0.5, 0, 0), (1, 0, 0), (0, 0.5, 0), (0.6, 0, 1)])
@pytest.mark.parametrize("steps", [100, 105, 110])
def test_a_robot_that_is_damped_in_mid_stride_sinks_without_rolling_over(twist, steps):
    walker = Walker()
    walker.walk(twist, steps)
    robot = walker.robot
    sink(robot)
    assert robot.rotation[2, 2] > 0.5 and robot.height < 0.17


def test_a_tall_narrow_robot_that_is_damped_in_a_side_step_does_not_vault_over_its_legs():
    """With kd 3 on every joint, this moment of a trained gait ends on its back."""
    robot = Robot()
    robot.place(np.array([0.2, 0.58, -1.18, -0.25, 0.57, -1.17, 0.1, 0.5, -0.99, -0.02, 0.3, -1.01]), height=0.4)
    robot.velocity_w[1] = 0.6
    robot.joint_speed[:] = 2.0, 0.1, 0.2, -1.6, 0.2, 0.2, -1.6, 0.3, 0.0, 1.8, 0.1, 0.4
    sink(robot)
    assert robot.rotation[2, 2] > 0.5 and robot.height < 0.17


def test_a_robot_that_stands_on_nearly_straight_legs_has_sunk_in_time():
    robot = Robot()
    robot.place(np.array([0.08, 0.42, -1.04, -0.07, 0.55, -1.05, 0.2, 0.5, -0.99, -0.2, 0.29, -0.96]), height=0.403)
    sink(robot)
    assert robot.height < 0.14
