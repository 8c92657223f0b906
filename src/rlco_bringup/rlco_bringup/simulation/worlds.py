"""The courses that the simulated Go2 can be put on. It starts at the origin, facing along x."""

from rlco_policy.errors import RlcoError
from rlco_sim.ground import FLAT, Ground
from rlco_sim.obstacles import Track

_START = Track(x=1.5, y=(-2.0, 2.0))


def staircase(track: Track, rise: float, steps: int, tread: float = 0.3) -> Track:
    return track.stairs(rise, steps, tread).level(1.2).stairs(-rise, steps, tread)


def _hill(track: Track, degrees: float, length: float) -> Track:
    return track.slope(degrees, length).level(1.0).slope(-degrees, length)


def on_the_floor(track: Track) -> Ground:
    # A stretch at floor level would double every contact there.
    return (*FLAT, *(slab for slab in track.slabs if slab.height > 0.001 or any(slab.slope)))


COURSE = _hill(staircase(_START, rise=0.10, steps=4).level(1.2), degrees=12, length=1.5)
WORLDS: dict[str, Ground] = {
    "flat": FLAT,
    "stairs": on_the_floor(staircase(_START, rise=0.10, steps=4)),
    "steep_stairs": on_the_floor(staircase(_START, rise=0.17, steps=6)),
    "slope": on_the_floor(_hill(_START, degrees=22, length=3.0)),
    "course": on_the_floor(COURSE),
}


def ground_of(world: str) -> Ground:
    if world not in WORLDS:
        raise RlcoError(f"there is no world {world!r}; choose from {', '.join(WORLDS)}")
    return WORLDS[world]
