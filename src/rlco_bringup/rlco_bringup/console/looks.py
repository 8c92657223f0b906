"""How the robot and the ground are drawn, in the console and in animations. Physics uses none of this."""

from collections.abc import Iterator
from typing import NamedTuple

import numpy as np
from numpy.typing import ArrayLike
from trimesh.creation import icosphere

from rlco_policy import go2
from rlco_sim.ground import Slab

Colour = tuple[int, int, int]
SHELL, DARK, ACCENT = (214, 219, 228), (38, 42, 52), (56, 189, 248)
SKY, FLOOR, OBSTACLE = (22, 27, 38), (40, 48, 66), (72, 90, 126)

_BALL = icosphere(subdivisions=3)
FACES = np.array(_BALL.faces)
"""Every part is a stretched ball, so they all have these faces."""


class Part(NamedTuple):
    vertices: np.ndarray
    colour: Colour


def _rounded_box(centre: ArrayLike, core: ArrayLike, radii: ArrayLike, colour: Colour) -> Part:
    return Part(_BALL.vertices * radii + np.sign(_BALL.vertices.round(6)) * core + centre, colour)


def _limb(top: ArrayLike, top_radii: ArrayLike, bottom: ArrayLike, bottom_radii: ArrayLike, colour: Colour) -> Part:
    upper = _BALL.vertices[:, 2:] > -1e-6
    return Part(np.where(upper, _BALL.vertices * top_radii + top, _BALL.vertices * bottom_radii + bottom), colour)


TRUNK = (
    _rounded_box((0, 0, 0), (0.1, 0.055, 0.02), (0.045, 0.04, 0.038), SHELL),
    _rounded_box((0.005, 0, 0.022), (0.2, 0.025, 0.008), (0.045, 0.035, 0.032), SHELL),
    _rounded_box((0.275, 0, 0.018), (0.025, 0.018, 0.012), (0.035, 0.034, 0.032), SHELL),
    _rounded_box((0.318, 0, 0.016), (0.0, 0.012, 0.01), (0.02, 0.02, 0.02), DARK),
    _rounded_box((0.289, 0, -0.048), (0, 0, 0.008), (0.036, 0.036, 0.038), DARK),
    _rounded_box((0, 0, 0.06), (0.085, 0.018, 0), (0.012, 0.012, 0.005), DARK),
    _rounded_box((0.27, 0, 0.03), (0.02, 0.048, 0), (0.005, 0.005, 0.004), ACCENT),
)


def leg_parts(side: float) -> tuple[tuple[Part, ...], ...]:
    """Hip, thigh and calf, each in its link's frame. `side` is 1 on the left and -1 on the right."""
    knee, foot = go2.LEG_LINKS[0][2].origin, go2.FOOT
    shin = (0.018, 0, -0.13)
    return (
        (_rounded_box((0, 0, 0), (0.025, 0, 0), (0.012, 0.042, 0.042), DARK),),
        (
            _rounded_box((0, -0.015 * side, 0), (0, 0.022, 0), (0.047, 0.012, 0.047), SHELL),
            _rounded_box((0, 0.019 * side, 0), (0, 0, 0), (0.026, 0.004, 0.026), DARK),
            _limb((0, 0, -0.02), (0.036, 0.018, 0.036), knee, (0.02, 0.015, 0.02), SHELL),
        ),
        (
            _limb((0, 0, 0), (0.018, 0.011, 0.018), shin, (0.011, 0.009, 0.011), SHELL),
            _limb(shin, (0.011, 0.009, 0.011), foot.position, (0.011, 0.009, 0.011), DARK),
            _rounded_box(foot.position, (0, 0, 0), foot.radius, DARK),
        ),
    )


def leg_links() -> Iterator[tuple[str, str, go2.Link, tuple[Part, ...]]]:
    """Leg, link name, link and parts, in motor order."""
    for leg, side, links in zip(go2.LEGS, go2.LEG_SIDE, go2.LEG_LINKS, strict=True):
        for name, link, parts in zip(go2.LEG_PARTS, links, leg_parts(side), strict=True):
            yield leg, name, link, parts


def ground_colour(slab: Slab) -> Colour:
    """Lighter with height, so that steps stand out from one another."""
    if slab.height == 0 and not any(slab.slope):
        return FLOOR
    red, green, blue = (round(channel * (1 + 0.5 * min(abs(slab.height), 1))) for channel in OBSTACLE)
    return red, green, blue
