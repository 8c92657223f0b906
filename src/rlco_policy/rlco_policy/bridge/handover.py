"""Taking the robot from its built-in controller, and giving it back.

Each procedure is a generator that yields whenever it must wait, so it reads in order and never blocks the bridge.
"""

import json
from collections.abc import Callable, Generator
from typing import TypeVar

from rlco_policy import unitree_api as api
from rlco_policy.bridge import link, posture
from rlco_policy.bridge.guards import Guards
from rlco_policy.errors import RlcoError

T = TypeVar("T")
Steps = Generator[None, None, T]

_CALL_NAMES = {api.CHECK_MODE: "CheckMode", api.RELEASE_MODE: "ReleaseMode", api.SELECT_MODE: "SelectMode"}


def mode_name_in(data: str) -> str:
    """From the data of a reply to CheckMode."""
    try:
        name = json.loads(data)["name"]
    except (ValueError, KeyError, TypeError):
        name = None
    if not isinstance(name, str):
        raise RlcoError(f"the motion switcher's reply is not JSON with a mode name: {data[:40]!r}")
    return name


class Handover:
    def __init__(self, guards: Guards, send: Callable[[api.Call], None]) -> None:
        self.mode_name = ""
        """Of the controller that we released. Selecting any other can hang the robot."""
        self.activity = ""
        """What is under way, in words; empty if nothing is."""
        self._guards, self._send = guards, send
        self._steps: Steps[None] | None = None
        self._replies: dict[tuple[int, int], api.Reply | None] = {}
        self._heard_stray_reply = False
        self._now = 0.0
        self._last_id = 0

    def begin_taking(self) -> None:
        self._steps, self.activity = self._take(), "taking control"

    def begin_returning(self) -> None:
        self._steps, self.activity = self._give_back(), f"handing control back to {self.mode_name}"

    def cancel(self) -> None:
        self._steps, self.activity = None, ""

    def on_reply(self, reply: api.Reply) -> None:
        if (reply.id, reply.api_id) in self._replies:
            self._replies[reply.id, reply.api_id] = reply
        else:
            self._heard_stray_reply = True

    def step(self, now: float) -> bool:
        """True at the moment that the procedure succeeds. Raises `RlcoError` if it fails."""
        if self._steps is None:
            return False
        self._now = now
        try:
            next(self._steps)
        except StopIteration:
            self.cancel()
            return True
        except RlcoError:
            self.cancel()
            raise
        return False

    def _take(self) -> Steps[None]:
        if name := (yield from self._check()):
            self.mode_name = name
            yield from self._lie_down()
            yield from self._release()
        self.activity = "taking control: listening for rivals"
        yield from self._pause(link.QUIET)
        if not (yield from self._wait(lambda: not self._guards.link.rival(self._now), 1.5)):
            raise RlcoError("the built-in controller is released, but a rival still publishes on /lowcmd; stop it")

    def _give_back(self) -> Steps[None]:
        yield from self._pause(link.QUIET)
        yield from self._call(api.SELECT_MODE, {"name": self.mode_name}, attempts=1, patience=10.0)
        self.mode_name = ""

    def _lie_down(self) -> Steps[None]:
        """Released while upright, the robot would drop. So its legs count here, and not the reply."""
        self.activity = f"taking control: {self.mode_name} is lying the robot down"
        for _ in range(3):
            self._request(api.SPORT, api.STAND_DOWN, {})
            for _ in range(10):
                before = self._guards.state
                yield from self._pause(0.25)
                if posture.is_lying(self._guards.state) and posture.same_pose(before, self._guards.state):
                    return
        raise RlcoError(f"the built-in controller ({self.mode_name}) did not lie the robot down; use the remote")

    def _release(self) -> Steps[None]:
        self.activity = f"taking control: releasing {self.mode_name}"
        for _ in range(3):
            yield from self._call(api.RELEASE_MODE, {}, attempts=3, patience=4.0)
            if not (yield from self._check()):
                return
            yield from self._pause(1.0)
            if not (yield from self._check()):
                return
        raise RlcoError(f"the built-in controller ({self.mode_name}) is still active after release; restart the robot")

    def _check(self) -> Steps[str]:
        """The active controller's name, or an empty string if it is released."""
        return mode_name_in((yield from self._call(api.CHECK_MODE, {}, attempts=3, patience=1.0)))

    def _call(self, api_id: int, parameter: dict[str, str], attempts: int, patience: float) -> Steps[str]:
        """The data of a reply with code 0. Silence and a busy switcher are tried again."""
        call = _CALL_NAMES[api_id]
        self._replies, self._heard_stray_reply = {}, False
        for _ in range(attempts):
            self._replies[self._request(api.SWITCHER, api_id, parameter), api_id] = None
            yield from self._wait(lambda: any(self._replies.values()), patience)
            if reply := next(filter(None, self._replies.values()), None):
                if reply.code == api.OK:
                    return reply.data
                if reply.code != api.BUSY:
                    raise RlcoError(f"the motion switcher failed {call} with code {reply.code}; restart the robot")
                self._replies.clear()
                yield from self._pause(0.5)
        if reply:
            raise RlcoError(f"the motion switcher is busy (code {api.BUSY}); wait and ask again")
        if self._heard_stray_reply:
            raise RlcoError(f"the motion switcher answered {call} with the wrong id; close other clients and ask again")
        raise RlcoError(f"the motion switcher does not answer {call}; run `rlco doctor`")

    def _request(self, service: str, api_id: int, parameter: dict[str, str]) -> int:
        self._last_id = max(self._last_id + 1, int(self._now * 1e9))
        self._send(api.Call(service, self._last_id, api_id, json.dumps(parameter)))
        return self._last_id

    def _wait(self, condition: Callable[[], bool], seconds: float) -> Steps[bool]:
        deadline = self._now + seconds
        while not condition():
            if self._now >= deadline:
                return False
            yield
        return True

    def _pause(self, seconds: float) -> Steps[bool]:
        return self._wait(lambda: False, seconds)
