"""The courses that the simulated Go2 can be put on. It starts at the origin, facing along x."""

from rlco_policy.errors import RlcoError
from rlco_sim.ground import FLAT, Ground, Slab

_WIDTH = (-2.0, 2.0)
START_X = 1.5
"""Where the first obstacle begins."""


def _stairs(x: float, rise: float, steps: int, tread: float = 0.3, landing: float = 1.2) -> Ground:
    """Up, across a landing, and down again."""
    end = x + 2 * (steps - 1) * tread + landing
    return [Slab((x + step * tread, end - step * tread), _WIDTH, (step + 1) * rise) for step in range(steps)]


def _ramp(x: float, grade: float, run: float, landing: float = 1.0) -> Ground:
    top, crest, brink = grade * run, x + run, x + run + landing
    return [
        Slab((x, crest), _WIDTH, 0.0, (grade, 0.0)),
        Slab((crest, brink), _WIDTH, top),
        Slab((brink, brink + run), _WIDTH, top, (-grade, 0.0)),
    ]


WORLDS: dict[str, Ground] = {
    "flat": FLAT,
    "stairs": (*FLAT, *_stairs(START_X, rise=0.10, steps=4)),
    "steep_stairs": (*FLAT, *_stairs(START_X, rise=0.17, steps=6)),
    "slope": (*FLAT, *_ramp(START_X, grade=0.4, run=3.0)),
    "course": (*FLAT, *_stairs(START_X, rise=0.10, steps=4), *_ramp(5.5, grade=0.2, run=1.5)),
}


def ground_of(world: str) -> Ground:
    if world not in WORLDS:
        raise RlcoError(f"there is no world {world!r}; choose from {', '.join(WORLDS)}")
    return WORLDS[world]
