"""The one table of Go2 facts, from Unitree's robot description. Models, kernels and guards all read it.

Frames are x forward, y left, z up. Joints are in motor order: FR, FL, RR, RL, each hip, thigh, calf. Leg links are
given for the front left leg; the others are its reflections, so the model is exactly left-right symmetric.
"""

from typing import Literal, NamedTuple

import numpy as np

Vector = tuple[float, float, float]

CONTROL_RATE_HZ = 50
CONTROL_DT = 1 / CONTROL_RATE_HZ
GRAVITY = 9.81

LEGS = ("FR", "FL", "RR", "RL")
LEG_PARTS = ("hip", "thigh", "calf")
JOINT_NAMES = tuple(f"{leg}_{part}_joint" for leg in LEGS for part in LEG_PARTS)
LEG_FORE = (1.0, 1.0, -1.0, -1.0)
LEG_SIDE = (-1.0, 1.0, -1.0, 1.0)

JOINT_LOWER = np.array([-1.0472, -1.5708, -2.7227] * 2 + [-1.0472, -0.5236, -2.7227] * 2)
JOINT_UPPER = np.array([1.0472, 3.4907, -0.83776] * 2 + [1.0472, 4.5379, -0.83776] * 2)
TORQUE_LIMIT = np.tile([23.7, 23.7, 45.43], 4)
SPEED_LIMIT = np.tile([30.1, 30.1, 15.70], 4)
ARMATURE = 0.01
JOINT_DAMPING = 0.1
JOINT_FRICTION = 0.2

STANDING_POSE = np.array([-0.1, 0.8, -1.5, 0.1, 0.8, -1.5, -0.1, 1.0, -1.5, 0.1, 1.0, -1.5])
FOLDED_POSE = np.array([0.0, 1.36, -2.65, 0.0, 1.36, -2.65, -0.2, 1.36, -2.65, 0.2, 1.36, -2.65])
LYING_POSE = np.array([-0.35, 1.36, -2.65, 0.35, 1.36, -2.65, -0.5, 1.36, -2.65, 0.5, 1.36, -2.65])

IMU_POSITION = (-0.02557, 0.0, 0.04232)


class Shape(NamedTuple):
    """A collision primitive. Sizes are half extents (box), radius and half length (cylinder), or radius (sphere)."""

    kind: Literal["box", "cylinder", "sphere"]
    size: tuple[float, ...]
    position: Vector
    roll_pitch: tuple[float, float] = (0.0, 0.0)


class Sphere(NamedTuple):
    radius: float
    position: Vector


class Link(NamedTuple):
    origin: Vector
    """Of its joint, in the parent link."""
    axis: Vector
    mass: float
    centre_of_mass: Vector
    inertia: tuple[float, float, float, float, float, float]
    """xx, yy, zz, xy, xz, yz about the centre of mass."""
    shapes: tuple[Shape, ...]
    """Unitree's collision geometry, without the foot."""
    spheres: tuple[Sphere, ...]
    """The fused simulator's stand-ins for `shapes`."""


FOOT = Sphere(0.022, (-0.002, 0.0, -0.213))
"""In the calf link."""

TRUNK = Link(
    origin=(0.0, 0.0, 0.0),
    axis=(0.0, 0.0, 0.0),
    mass=6.921,
    centre_of_mass=(0.021112, 0.0, -0.005366),
    inertia=(0.02448, 0.098077, 0.107, 0.0, 0.0014849, 0.0),
    shapes=(
        Shape("box", (0.1881, 0.04675, 0.057), (0.0, 0.0, 0.0)),
        Shape("cylinder", (0.05, 0.045), (0.285, 0.0, 0.01)),
        Shape("sphere", (0.047,), (0.293, 0.0, -0.06)),
    ),
    spheres=(
        Sphere(0.05, (0.293, 0.0, -0.06)),
        Sphere(0.055, (0.285, 0.0, 0.01)),
        Sphere(0.06, (0.14, 0.0, 0.0)),
        Sphere(0.06, (0.0, 0.0, 0.0)),
        Sphere(0.06, (-0.14, 0.0, 0.0)),
    ),
)
_HIP = Link(
    origin=(0.1934, 0.0465, 0.0),
    axis=(1.0, 0.0, 0.0),
    mass=0.678,
    centre_of_mass=(-0.0054, 0.00194, -0.000105),
    inertia=(0.00048, 0.000884, 0.000596, -3.01e-6, 1.11e-6, -1.42e-6),
    shapes=(Shape("cylinder", (0.046, 0.02), (0.0, 0.08, 0.0), (np.pi / 2, 0.0)),),
    spheres=(Sphere(0.046, (0.0, 0.08, 0.0)),),
)
_THIGH = Link(
    origin=(0.0, 0.0955, 0.0),
    axis=(0.0, 1.0, 0.0),
    mass=1.152,
    centre_of_mass=(-0.00374, -0.0223, -0.0327),
    inertia=(0.00584, 0.0058, 0.00103, 8.72e-5, -0.000289, 0.000808),
    shapes=(Shape("box", (0.017, 0.01225, 0.1065), (0.0, 0.0, -0.1065)),),
    spheres=(Sphere(0.02, (0.0, 0.0, -0.205)),),
)
_CALF = Link(
    origin=(0.0, 0.0, -0.213),
    axis=(0.0, 1.0, 0.0),
    mass=0.241352,
    centre_of_mass=(0.00629595, -0.000622121, -0.141417),
    inertia=(0.0014635, 0.00149, 5.3269e-5, 2.1754e-7, 5.9668e-6, 1.2248e-5),
    shapes=(
        Shape("cylinder", (0.013, 0.06), (0.01, 0.0, -0.06), (0.0, -0.2)),
        Shape("cylinder", (0.011, 0.0325), (0.02, 0.0, -0.148), (0.0, 0.05)),
    ),
    spheres=(Sphere(0.016, (0.008, 0.0, -0.05)), Sphere(0.016, (0.016, 0.0, -0.1)), Sphere(0.014, (0.018, 0.0, -0.15))),
)


def _reflected(link: Link, fore: float, side: float) -> Link:
    def point(p: Vector) -> Vector:
        return (fore * p[0], side * p[1], p[2])

    xx, yy, zz, xy, xz, yz = link.inertia
    return link._replace(
        origin=point(link.origin),
        centre_of_mass=point(link.centre_of_mass),
        inertia=(xx, yy, zz, fore * side * xy, fore * xz, side * yz),
        shapes=tuple(shape._replace(position=point(shape.position)) for shape in link.shapes),
        spheres=tuple(sphere._replace(position=point(sphere.position)) for sphere in link.spheres),
    )


LEG_LINKS = tuple(
    (_reflected(_HIP, fore, side), _reflected(_THIGH, 1.0, side), _reflected(_CALF, 1.0, side))
    for fore, side in zip(LEG_FORE, LEG_SIDE, strict=True)
)
"""Per leg: hip, thigh, calf."""

MASS = TRUNK.mass + sum(link.mass for leg in LEG_LINKS for link in leg)


def available_torque(torque: np.ndarray, speed: np.ndarray) -> np.ndarray:
    """What the motors deliver of `torque`: all of the limit up to half the top speed, then linearly less."""
    headroom = np.minimum(np.maximum(2 - 2 * speed * np.sign(torque) / SPEED_LIMIT, 0), 1) * TORQUE_LIMIT
    return np.minimum(np.maximum(torque, -headroom), headroom)
