"""Stairs, ledges and slopes, laid end to end along +x."""

import math
from dataclasses import dataclass, replace

from rlco_sim.ground import Slab


@dataclass(frozen=True)
class Track:
    """Each method returns a longer track, and `slabs` is its ground. Negative rises and angles go down.

    >>> Track(x=-5).level(6).stairs(rise=0.15, steps=4).level(2).slope(-20, length=1.5).level(5).slabs
    """

    x: float = 0.0
    """Where the track ends, and so where the next piece begins."""
    height: float = 0.0
    """Of the ground at that end."""
    y: tuple[float, float] = (-15.0, 15.0)
    slabs: tuple[Slab, ...] = ()

    def level(self, length: float) -> "Track":
        return self.slope(0.0, length)

    def slope(self, degrees: float, length: float) -> "Track":
        """`length` is horizontal."""
        gradient = math.tan(math.radians(degrees))
        slab = Slab((self.x, self.x + length), self.y, self.height, (gradient, 0.0))
        return replace(self, x=self.x + length, height=self.height + gradient * length, slabs=(*self.slabs, slab))

    def ledge(self, rise: float) -> "Track":
        """One riser, whose top is the next piece."""
        return replace(self, height=self.height + rise)

    def stairs(self, rise: float, steps: int, tread: float = 0.3) -> "Track":
        """Ends at the last riser, whose top is the next piece."""
        track = self.ledge(rise)
        for _ in range(steps - 1):
            track = track.level(tread).ledge(rise)
        return track
