"""The policy node without ROS: readings and a command in, a joint target out."""

from collections.abc import Sequence

import numpy as np

from rlco_policy import frame, go2, messages
from rlco_policy.policy import Policy
from rlco_policy.swapper import Swapper


class Controller:
    def __init__(self, policy: Policy) -> None:
        self.swapper = Swapper(policy)
        self.start()

    def start(self, walk_id: int = 0) -> None:
        """Walking begins: the next frame fills the history, and the clock restarts."""
        self.swapper.settle()
        self.walk_id, self._step = walk_id, 0
        self._history: frame.History | None = None
        self._previous_target = self.swapper.policy.default_pose

    def step(self, state: np.void, command: Sequence[float] | np.ndarray) -> np.void:
        """The `messages.JOINT_TARGET` that answers a `messages.PROPRIOCEPTION`. `command` is already shaped."""
        target = messages.blank(messages.JOINT_TARGET)
        newest = target["frame"]
        newest[frame.ANGULAR_VELOCITY] = state["angular_velocity"]
        newest[frame.GRAVITY] = state["gravity"]
        newest[frame.COMMAND] = command
        newest[frame.JOINT_POSITION] = state["joint_position"]
        newest[frame.JOINT_SPEED] = state["joint_speed"]
        newest[frame.PREVIOUS_TARGET] = self._previous_target
        if self._history is None:
            self._history = frame.History(newest)
        self._history.push(newest)

        action = self.swapper.act(self._history, self._step * go2.CONTROL_DT)
        target["tick"], target["walk_id"], target["step"] = state["tick"], self.walk_id, self._step
        target["position"], target["blend"] = action.position, action.blend
        target["kp"], target["kd"] = action.gains
        target["base_velocity"] = action.outputs.get("base_velocity", np.nan)
        target["foot_contact"] = action.outputs.get("foot_contact", np.nan)
        target["policy_id"] = action.policy.id
        if action.outgoing:
            target["outgoing_id"] = action.outgoing.id
        self._previous_target, self._step = action.position, self._step + 1
        return target
