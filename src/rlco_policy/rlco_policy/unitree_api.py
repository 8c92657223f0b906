"""The calls of Unitree's request API that move control between the built-in controller and us."""

from typing import NamedTuple

# Each service has a `/request` and a `/response` topic under its name. Ids repeat between services.
SWITCHER = "/api/motion_switcher"
CHECK_MODE = 1001
SELECT_MODE = 1002
RELEASE_MODE = 1003

SPORT = "/api/sport"
STAND_DOWN = 1005

OK = 0
BUSY = 7002


class Call(NamedTuple):
    service: str
    id: int
    api_id: int
    parameter: str


class Reply(NamedTuple):
    id: int
    api_id: int
    code: int
    data: str
