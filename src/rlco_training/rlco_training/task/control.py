"""From the network's action to a joint target."""

from dataclasses import dataclass
from typing import Annotated

from annotated_types import Gt, Le
from torch import Tensor, nn

from rlco_policy import go2
from rlco_training.bounds import Positive
from rlco_training.task.sampling import constant


@dataclass(frozen=True)
class ControlConfig:
    kp: Annotated[float, Gt(0), Le(100)] = 20.0
    kd: Annotated[float, Gt(0), Le(3)] = 0.35
    action_scale: Positive = 0.35
    """rad per unit of action."""
    action_clip: Positive = 8.0
    action_filter: Annotated[float, Gt(0), Le(1)] = 0.7
    """The new action's share of the target; the rest is the previous target."""


class ActionFilter(nn.Module):
    def __init__(self, config: ControlConfig) -> None:
        super().__init__()
        self.config, self.pose = config, constant(go2.STANDING_POSE)

    def forward(self, action: Tensor, previous_target: Tensor) -> Tensor:
        config = self.config
        wanted = self.pose + config.action_scale * action.clamp(-config.action_clip, config.action_clip)
        return previous_target + config.action_filter * (wanted - previous_target)
