"""Driving from a terminal, which reports presses and repeats but no releases: a key counts as held while it repeats."""

from rlco_policy.command import DEFAULT_MAX_SPEED, STILL, Twist
from rlco_policy.pads import FULL_TURN_RATE

HELP = """\
Hold to drive      q  w  e     w s   forward, back (or the arrows)
                   a  s  d     a d   turn;  q e  forward and turn
                   z     c     z c   sideways

space  stop        1  stand       n  next policy     h    hand back to /cmd_vel
+ -    speed       2  walk        b  roll back       Esc  quit
0      DAMP        3  lie down    m  marker"""

_DIRECTIONS = {
    "w": (1, 0, 0),
    "s": (-1, 0, 0),
    "a": (0, 0, 1),
    "d": (0, 0, -1),
    "q": (1, 0, 1),
    "e": (1, 0, -1),
    "z": (0, 1, 0),
    "c": (0, -1, 0),
}
_ALIASES = {"key_up": "w", "key_down": "s", "key_left": "a", "key_right": "d", "=": "+"}
ACTIONS = {
    " ": "stop",
    "0": "damp",
    "1": "stand",
    "2": "walk",
    "3": "lie_down",
    "n": "next_policy",
    "b": "rollback",
    "m": "marker",
    "h": "hand_back",
}
FIRST_REPEAT, NEXT_REPEAT = 0.7, 0.25
"""Seconds to wait for a held key to repeat. X11 takes 0.66 s over the first."""
_SPEED_STEP, _TOP_SPEED = 0.1, 5.0


class Keyboard:
    def __init__(self) -> None:
        self.speed = DEFAULT_MAX_SPEED / 2
        self._key: str | None = None
        self._held_until = 0.0

    def press(self, key: str, now: float) -> str:
        """Takes a key as curses names it, and returns its `OperatorInput.action`. Any other key ends a drive."""
        key = _ALIASES.get(key.lower(), key.lower())
        repeated = key == self._key and now < self._held_until
        self._key, self._held_until = key, now + (NEXT_REPEAT if repeated else FIRST_REPEAT)
        if key in ("+", "-"):
            self.speed = min(max(self.speed + (_SPEED_STEP if key == "+" else -_SPEED_STEP), _SPEED_STEP), _TOP_SPEED)
        return "" if repeated and key not in " 0" else ACTIONS.get(key, "")

    def twist(self, now: float) -> Twist:
        if self._key not in _DIRECTIONS or now >= self._held_until:
            return STILL
        forward, left, turn = _DIRECTIONS[self._key]
        return forward * self.speed, left * self.speed / 2, turn * min(1.5 * self.speed, FULL_TURN_RATE)
