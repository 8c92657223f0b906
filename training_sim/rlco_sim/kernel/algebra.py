"""Rotations, spatial vectors and small factorisations, over lanes. A spatial vector is (angular, linear)."""

import numpy as np

from rlco_sim.kernel.lanes import Lane, Real, sin_cos, sqrt


def vector(*parts: Real) -> np.ndarray:
    return np.array(parts, dtype=object)


def skew(v: np.ndarray) -> np.ndarray:
    return np.array([[0.0, -v[2], v[1]], [v[2], 0.0, -v[0]], [-v[1], v[0], 0.0]], dtype=object)


def cross(a: np.ndarray, b: np.ndarray) -> np.ndarray:
    return skew(a) @ b


def norm(v: np.ndarray) -> Lane:
    return sqrt(v @ v + 1e-18)


def normalised(v: np.ndarray) -> np.ndarray:
    return v * (1 / norm(v))


def symmetric(matrix: np.ndarray) -> np.ndarray:
    """The lower triangle, reflected, which lets the compiler drop the work behind the upper one."""
    return np.where(np.tri(len(matrix), dtype=bool), matrix, matrix.T)


def axis_rotation(axis: np.ndarray, angle: Lane) -> np.ndarray:
    sin, cos = sin_cos(angle)
    along = np.outer(axis, axis)
    return along + (np.eye(3) - along) * cos + skew(axis) * sin


def quaternion_rotation(quaternion: np.ndarray) -> np.ndarray:
    turn = skew(quaternion[1:])
    return np.eye(3) + 2 * (turn * quaternion[0] + turn @ turn)


def turned(quaternion: np.ndarray, rotation_vector: np.ndarray) -> np.ndarray:
    """After a small rotation in the body frame. The series is tan(angle / 2) / angle."""
    step = rotation_vector * (0.5 + rotation_vector @ rotation_vector / 24)
    w, v = quaternion[0], quaternion[1:]
    return normalised(vector(w - v @ step, *(v + step * w + cross(v, step))))


def motion_cross(velocity: np.ndarray, motion: np.ndarray) -> np.ndarray:
    spin, slide = velocity[:3], velocity[3:]
    return np.concatenate([cross(spin, motion[:3]), cross(spin, motion[3:]) + cross(slide, motion[:3])])


def force_cross(velocity: np.ndarray, force: np.ndarray) -> np.ndarray:
    spin, slide = velocity[:3], velocity[3:]
    return np.concatenate([cross(spin, force[:3]) + cross(slide, force[3:]), cross(spin, force[3:])])


def force_at(point: np.ndarray, force: np.ndarray) -> np.ndarray:
    return np.concatenate([cross(point, force), force])


def spatial_inertia(mass: Real, centre: np.ndarray, about_centre: np.ndarray) -> np.ndarray:
    moment = skew(centre * mass)
    return np.block([[symmetric(about_centre - moment @ skew(centre)), moment], [moment.T, np.eye(3) * mass]])


def inverse_cholesky(matrix: np.ndarray) -> np.ndarray:
    """The lower triangular T for which T `matrix` T' is the identity."""
    rows = np.zeros(matrix.shape, dtype=object)
    for i, unit in enumerate(np.eye(len(matrix))):
        overlap = rows @ matrix[i]
        rows[i] = (unit - overlap @ rows) * (1 / sqrt(matrix[i, i] - overlap @ overlap))
    return rows
