"""The policy node's `Controller` on a MuJoCo Go2, in lockstep and without ROS."""

import json

import onnx

from rlco_bringup.resources import DEFAULT_POLICY
from rlco_policy.command import CommandShaper
from rlco_policy.controller import Controller
from rlco_policy.estimator import proprioception
from rlco_policy.policy import Policy
from rlco_sim.robot import Robot


def retuned(gain_scale):
    """The shipped network with other gains: a second file that walks."""
    model = onnx.load(DEFAULT_POLICY)
    entry = next(entry for entry in model.metadata_props if entry.key == "rlco")
    metadata = json.loads(entry.value)
    entry.value = json.dumps(metadata | {"kp": [gain_scale * gain for gain in metadata["kp"]]})
    return model.SerializeToString()


class Walker:
    def __init__(self, yaw=0.0, path=DEFAULT_POLICY, **robot):
        policy = Policy.load(path)
        self.robot, self.controller, self._shaper = Robot(**robot), Controller(policy), CommandShaper()
        self.swapper = self.controller.swapper
        self.robot.place(policy.default_pose, yaw=yaw)

    def step(self, twist):
        robot = self.robot
        self._shaper.ask(twist, 0.0)
        readings = proprioception(robot.quaternion, robot.angular_velocity_b, robot.joint_position, robot.joint_speed)
        target = self.controller.step(readings, self._shaper.step(0.0, self.swapper.command_limits))
        for _ in range(10):
            robot.step(target["position"], target["kp"], target["kd"])
        assert robot.rotation[2, 2] > 0.5, "the robot fell"
        return target

    def walk(self, twist, steps):
        return [self.step(twist) for _ in range(steps)]
