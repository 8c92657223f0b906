"""Unitree's hand-held remote: the 40 bytes in each LowState, and whether its radio still delivers them."""

import math
import struct
from enum import IntFlag
from typing import NamedTuple

from rlco_policy.wire import REMOTE_TIMEOUT

Key = IntFlag("Key", "R1 L1 START SELECT R2 L2 F1 F2 A B X Y UP RIGHT DOWN LEFT")
DAMP_CHORD = Key.L2 | Key.B
FROZEN_AFTER = 1.0
"""Seconds. A thumb does not hold a stick to the bit for this long. An end stop might: the robot then halts."""

_BYTES = struct.Struct("<2xH3f4xf16x")


class Remote(NamedTuple):
    """Sticks run from -1 to 1; up and right are positive."""

    keys: int = 0
    lx: float = 0.0
    rx: float = 0.0
    ry: float = 0.0
    ly: float = 0.0

    @classmethod
    def decode(cls, data: bytes) -> "Remote":
        return cls(*_BYTES.unpack(data))

    def encode(self) -> bytes:
        return _BYTES.pack(*self)

    def holds(self, chord: int) -> bool:
        return self.keys & int(chord) == chord

    @property
    def velocity(self) -> tuple[float, float, float]:
        """Forward, left and anticlockwise, as fractions of full speed."""
        return self.ly, -self.lx, -self.rx


class Radio:
    """Unitree does not say whether a dropped link clears the bytes, freezes them or raises a flag: any one counts."""

    def __init__(self) -> None:
        self._data = b""
        self._changed_at = -math.inf

    def listen(self, data: bytes, bit_flag: int, now: float) -> Remote | None:
        """The remote, or None while nothing shows that it is there."""
        data = bytes(data)
        if data != self._data:
            # The first bytes that we see may be left over from a link that dropped long ago.
            self._changed_at = now if self._data else -math.inf
            self._data = data
        if bit_flag & REMOTE_TIMEOUT or not any(data) or now - self._changed_at > FROZEN_AFTER:
            return None
        return Remote.decode(data)
