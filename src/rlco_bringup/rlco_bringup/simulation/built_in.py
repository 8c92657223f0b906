"""The Go2's own controller and its motion switcher. It streams on /lowcmd, and so fights ours, until it is released."""

import json
from typing import NamedTuple

import numpy as np

from rlco_bringup.simulation.conditions import Conditions
from rlco_policy import go2, wire
from rlco_policy.unitree_api import BUSY, CHECK_MODE, OK, RELEASE_MODE, SELECT_MODE, STAND_DOWN

NOT_IMPLEMENTED, BAD_PARAMETER, BAD_NAME, CHECK_FAILED, SELECT_FAILED = 3203, 7001, 7004, 7006, 7007
STAND_DOWN_TIME = 1.2
_KP, _KD = 70.0, 4.5
_QUIET_BEFORE_SELECT = 0.02


class Answer(NamedTuple):
    code: int = OK
    data: str = ""
    id_error: int = 0
    """Added to the request's id."""


class BuiltInController:
    def __init__(self) -> None:
        self.selected = True
        self._encoder = wire.CommandEncoder()
        self._streaming = True
        self._pose, self._lowering_since = go2.STANDING_POSE, np.inf

    def command(self, pose: np.ndarray, conditions: Conditions, now: float) -> bytes | None:
        """What it sends now. A rival is played by the same controller, holding whatever pose it finds."""
        was_streaming = self._streaming
        self._streaming = self.selected or conditions.rival or conditions.switcher == "still_streaming"
        if not self._streaming:
            return None
        if not was_streaming:
            self._pose, self._lowering_since = pose.copy(), np.inf
        progress = min(max((now - self._lowering_since) / STAND_DOWN_TIME, 0.0), 1.0)
        return self._encoder.encode(self._pose + progress * (go2.FOLDED_POSE - self._pose), _KP, _KD)

    def sport(self, api_id: int, now: float) -> Answer | None:
        """The sport service goes with the controller, so there is no reply once that is released."""
        if not self.selected:
            return None
        if api_id != STAND_DOWN:
            return Answer(NOT_IMPLEMENTED)
        self._lowering_since = min(self._lowering_since, now)
        return Answer()

    def switch(self, api_id: int, parameter: str, conditions: Conditions, lowcmd_quiet_for: float) -> Answer | None:
        match conditions.switcher:
            case "silent":
                return None
            case "busy":
                return Answer(BUSY)
            case "bad_json":
                return Answer(data='{"form":"0","name":')
            case "wrong_id":
                return Answer(data=_mode(""), id_error=1)
            case "failed_check":
                return Answer(CHECK_FAILED, _mode(""))
        if api_id == CHECK_MODE:
            return Answer(data=_mode(conditions.mode_name if self.selected else ""))
        if api_id == RELEASE_MODE:
            self.selected &= conditions.switcher == "stuck"
            return Answer()
        if api_id == SELECT_MODE:
            return Answer(self._select(parameter, conditions.mode_name, lowcmd_quiet_for))
        return Answer(NOT_IMPLEMENTED)

    def _select(self, parameter: str, own_name: str, lowcmd_quiet_for: float) -> int:
        try:
            name = json.loads(parameter)["name"]
        except (ValueError, KeyError, TypeError):
            return BAD_PARAMETER
        if name != own_name:
            return BAD_NAME
        if lowcmd_quiet_for < _QUIET_BEFORE_SELECT:
            return SELECT_FAILED
        self.selected = True
        return OK


def _mode(name: str) -> str:
    return json.dumps({"form": "0", "name": name})
