"""What each of the operator's tasks amounts to on the simulated Go2."""

from rlco_bringup.commission.prompts import Task

CONDITIONS: dict[Task, dict[str, object]] = {
    Task.CLEAR_FLOOR: {},
    Task.HANG: {"hung": True},
    Task.HOLD_STICK: {"radio": "on", "remote_ly": 0.5},
    Task.DROP_RADIO: {"radio": "frozen"},
}
