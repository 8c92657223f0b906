"""Where the feet are, from the joint angles."""

import numpy as np

from rlco_policy import go2

_HIPS = np.array([hip.origin for hip, _, _ in go2.LEG_LINKS])
_THIGH_OFFSETS = np.array([thigh.origin[1] for _, thigh, _ in go2.LEG_LINKS])
_KNEE_Z = go2.LEG_LINKS[0][2].origin[2]
_FOOT_X, _, _FOOT_Z = go2.FOOT.position


def foot_positions(joint_position: np.ndarray) -> np.ndarray:
    """[4, 3]: the centres of the feet in the body frame."""
    hip, thigh, calf = np.reshape(joint_position, (4, 3)).T
    angles = np.array([hip, thigh, thigh + calf])
    (sin_hip, sin_thigh, sin_calf), (cos_hip, cos_thigh, cos_calf) = np.sin(angles), np.cos(angles)
    ahead = _KNEE_Z * sin_thigh + _FOOT_Z * sin_calf + _FOOT_X * cos_calf
    up = _KNEE_Z * cos_thigh + _FOOT_Z * cos_calf - _FOOT_X * sin_calf
    return _HIPS + np.array([ahead, _THIGH_OFFSETS * cos_hip - up * sin_hip, _THIGH_OFFSETS * sin_hip + up * cos_hip]).T
