import pytest
from support.walker import Walker

from rlco_policy.bridge.motors import DAMPING, SINKING


@pytest.mark.parametrize("twist", [(0.5, 0, 0), (1, 0, 0), (0, 0.5, 0), (0.6, 0, 1)])
@pytest.mark.parametrize("steps", [100, 105, 110])
def test_a_robot_that_is_damped_in_mid_stride_sinks_without_rolling_over(twist, steps):
    walker = Walker()
    walker.walk(twist, steps)
    robot = walker.robot
    for _ in range(round(SINKING / robot.model.opt.timestep)):
        robot.step(*DAMPING)
    assert robot.rotation[2, 2] > 0.5 and robot.height < 0.17
