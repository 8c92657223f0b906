"""One robot, from standing, under one setup."""

import math
from collections.abc import Callable, Iterator, Sequence

import numpy as np

from rlco_policy import go2
from rlco_policy.command import MAX_ACCELERATION
from rlco_policy.policy import Policy
from rlco_sim.closed_loop import ClosedLoop
from rlco_sim.ground import FLAT, Ground
from rlco_sim.robot import Robot
from rlco_training.evaluation.conditions import Setup

Twist = Sequence[float]
Driver = Callable[[float, np.ndarray], Twist]
"""The command, given the time and the trunk's rotation matrix."""

_STEERING_GAIN = 1.5
_STANDING_HEIGHT = 0.18
_SOFT_SOLREF, _SOFT_SOLIMP = (0.03, 1.0), (0.3, 0.9, 0.03, 0.5, 2.0)
_TWISTING_AND_ROLLING_FRICTION = (0.02, 0.01)


def steady(command: Twist) -> Driver:
    return lambda time, rotation: command


def on_course(speed: float, heading_deg: float = 0.0) -> Driver:
    """Gathers speed from the start of the trial, and steers to hold a heading as an operator would."""

    def drive(time: float, rotation: np.ndarray) -> Twist:
        off_course = math.atan2(rotation[1, 0], rotation[0, 0]) - math.radians(heading_deg)
        return min(speed, MAX_ACCELERATION * time), 0.0, min(max(-_STEERING_GAIN * off_course, -1.0), 1.0)

    return drive


def _set_contacts(robot: Robot, setup: Setup) -> None:
    """On the ground's geoms, whose higher priority lets them decide each contact alone."""
    model, is_ground = robot.model, robot.model.geom_bodyid == 0
    model.geom_priority[is_ground] = 1
    if setup.soft_ground:
        model.geom_solref[is_ground], model.geom_solimp[is_ground] = _SOFT_SOLREF, _SOFT_SOLIMP
    if setup.gripping_feet:
        model.geom_condim[is_ground], model.geom_friction[is_ground, 1:] = 6, _TWISTING_AND_ROLLING_FRICTION


class Trial:
    def __init__(self, policy: Policy, setup: Setup, ground: Ground = FLAT, heading_deg: float = 0.0) -> None:
        self.robot = robot = Robot(ground, setup.friction, setup.payload_kg, setup.strength)
        _set_contacts(robot, setup)
        self.loop = ClosedLoop(policy, robot, setup.flaws(), setup.seed)
        self.loop.reset(yaw=math.radians(heading_deg))
        self.rng = np.random.default_rng((*setup.seed, 3))

    @property
    def time(self) -> float:
        return self.loop.pilot.time

    @property
    def standing(self) -> bool:
        """Neither tipped over nor lying on its belly."""
        return not self.loop.fallen and self.robot.height > _STANDING_HEIGHT

    def steps(self, seconds: float, driver: Driver, after_physics: Callable[[], None] | None = None) -> Iterator[Twist]:
        """Yields the command after each control step, and ends early once the robot has fallen."""
        for _ in range(round(seconds * go2.CONTROL_RATE_HZ)):
            if self.loop.fallen:
                return
            command = driver(self.time, self.robot.rotation)
            self.loop.step(command, after_physics)
            yield command

    def walk(self, seconds: float, driver: Driver) -> np.ndarray:
        """The mean true (vx, vy, wz); time after a fall counts as zero."""
        total = sum((self.robot.twist for _ in self.steps(seconds, driver)), np.zeros(3))
        return total / (seconds * go2.CONTROL_RATE_HZ)

    def shove(self, speed: float) -> None:
        """A sudden change of velocity, in a random horizontal direction."""
        angle = self.rng.uniform(0, 2 * math.pi)
        self.robot.velocity_w[:2] += speed * math.cos(angle), speed * math.sin(angle)


def held_twist(policy: Policy, setup: Setup, command: Twist, seconds: float = 3.0) -> np.ndarray | None:
    """What the robot makes of a steady command after a second to settle, or None if it goes down."""
    trial = Trial(policy, setup)
    trial.walk(1.0, steady(command))
    twist = trial.walk(seconds, steady(command))
    return twist if trial.standing else None
