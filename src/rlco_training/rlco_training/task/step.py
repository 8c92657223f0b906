"""What reward and cost terms may look at."""

from dataclasses import dataclass

from torch import Tensor

from rlco_sim.table import Robots

CONTACT_FORCE = 1.0
"""N."""


@dataclass(frozen=True)
class Step:
    """One control step of every robot, just after the physics. The first axis of each tensor is the robot."""

    robots: Robots[Tensor]
    command: Tensor
    """[3]: vx, vy, wz."""
    steady_error: Tensor
    """[3]: the command less the true vx, vy, wz, smoothed over about a stride."""
    moving: Tensor
    """Whether the command is to move at all."""
    pose_offset: Tensor
    """[12]: joint positions less the standing pose."""
    actions: tuple[Tensor, Tensor, Tensor]
    """[12] each, filtered, newest first."""
    torques: tuple[Tensor, Tensor, Tensor]
    """[12] each, newest first."""
    joint_acceleration: Tensor
    contact: Tensor
    """[4]: whether each foot is on the ground."""
    air_time: Tensor
    """[4]: seconds in the air up to this step, so a foot that has just landed still shows its swing."""
    stance_time: Tensor
    """[4]: seconds on the ground up to this step."""
    unevenness: Tensor
    """0 on level ground, rising to 1 where heights under the robot differ by 12 cm."""
