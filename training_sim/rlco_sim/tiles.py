"""The kinds of training ground. Each builds one square tile with a level start at its centre and a level rim."""

from collections.abc import Callable
from itertools import pairwise, product

import numpy as np

from rlco_sim.ground import FLAT, Ground, Slab

TILE_SIDE = 8.0
START_REACH = 1.1
"""From the centre to the first obstacle."""
_RIM = 3.6
_OUTSIDE = 5.0
_TREADS = (0.25, 0.30, 0.30, 0.35)
_MOST_STEPS = 11
_LANDING = 0.9
_LEDGE_TREAD = 1.2

TileMaker = Callable[[float, np.random.Generator], Ground]
"""From the obstacle's size (metres, or degrees for slopes) and a source of variety."""


def flat(size: float, rng: np.random.Generator) -> Ground:
    return FLAT


def rough(height: float, rng: np.random.Generator) -> Ground:
    """Cobbles of random height, 30 cm square."""
    spans = list(pairwise(np.linspace(-_RIM, _RIM, 25)))
    return [_square(_OUTSIDE, 0.0), *(Slab(x, y, rng.uniform(0, height)) for x, y in product(spans, spans))]


def boxes(height: float, rng: np.random.Generator) -> Ground:
    slabs = [_square(_OUTSIDE, 0.0)]
    while len(slabs) <= 30:
        sides = rng.integers(8, 30, 2) * 0.05
        corner = np.round(rng.uniform(-_RIM, _RIM - sides) / 0.05) * 0.05
        if (corner > START_REACH).any() or (corner + sides < -START_REACH).any():
            (x0, y0), (x1, y1) = corner, corner + sides
            slabs.append(Slab((x0, x1), (y0, y1), height * rng.uniform(0.4, 1)))
    return slabs


def stairs_up(rise: float, rng: np.random.Generator) -> Ground:
    return _steps(rise, _flight(rng))


def stairs_down(drop: float, rng: np.random.Generator) -> Ground:
    return _steps(-drop, _flight(rng))


def short_flights(rise: float, rng: np.random.Generator) -> Ground:
    """Two steps up to each landing."""
    return _steps(rise, np.resize([rng.choice(_TREADS), _LANDING], _MOST_STEPS))


def ledges(rise: float, rng: np.random.Generator) -> Ground:
    return _steps(rise, np.full(_MOST_STEPS, _LEDGE_TREAD))


def slope_up(degrees: float, rng: np.random.Generator) -> Ground:
    """A square bowl."""
    grade = np.tan(np.radians(degrees))
    top, across = grade * (_RIM - START_REACH), (-_RIM, _RIM)
    ahead, behind = (START_REACH, _RIM), (-_RIM, -START_REACH)
    return [
        _square(START_REACH, 0.0),
        Slab(ahead, across, 0.0, (grade, 0.0)),
        Slab(behind, across, top, (-grade, 0.0)),
        Slab(across, ahead, 0.0, (0.0, grade)),
        Slab(across, behind, top, (0.0, -grade)),
        *_ring(_RIM, top),
    ]


def slope_down(degrees: float, rng: np.random.Generator) -> Ground:
    """A ridge along y."""
    grade = np.tan(np.radians(degrees))
    bottom, along = -grade * (_RIM - START_REACH), (-_OUTSIDE, _OUTSIDE)
    return [
        _square(_OUTSIDE, bottom),
        Slab((-START_REACH, START_REACH), along, 0.0),
        Slab((START_REACH, _RIM), along, 0.0, (-grade, 0.0)),
        Slab((-_RIM, -START_REACH), along, bottom, (grade, 0.0)),
    ]


def _flight(rng: np.random.Generator) -> np.ndarray:
    """Treads. One is a landing, if it falls on the tile: the hind feet are apt to catch on a flight's last riser."""
    treads = np.full(_MOST_STEPS, rng.choice(_TREADS))
    treads[rng.integers(1, _MOST_STEPS)] = _LANDING
    return treads


def _steps(rise: float, treads: np.ndarray) -> Ground:
    edges = np.cumsum([START_REACH, *treads])
    edges = edges[edges < _RIM + 0.01]
    if rise < 0:
        return [_square(edge, rise * step) for step, edge in enumerate([*edges, _OUTSIDE])]
    return [_square(_OUTSIDE, 0.0), *(slab for step, edge in enumerate(edges, 1) for slab in _ring(edge, rise * step))]


def _square(reach: float, height: float) -> Slab:
    return Slab((-reach, reach), (-reach, reach), height)


def _ring(inner: float, height: float) -> list[Slab]:
    whole, between, sides = (-_OUTSIDE, _OUTSIDE), (-inner, inner), ((inner, _OUTSIDE), (-_OUTSIDE, -inner))
    return [*(Slab(side, whole, height) for side in sides), *(Slab(between, side, height) for side in sides)]
