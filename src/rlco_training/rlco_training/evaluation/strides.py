"""Cutting a steady walk into strides, and the two symmetry indices of Abdolhosseini et al. (2019)."""

import numpy as np

from rlco_policy import go2

_THIGH_PAIRS = [
    (go2.JOINT_NAMES.index(f"{end}R_thigh_joint"), go2.JOINT_NAMES.index(f"{end}L_thigh_joint")) for end in "FR"
]
_IS_LEFT = np.repeat(go2.LEG_SIDE, 3) > 0
_STRIDE_HZ = (0.7, 8.0)
_PORTRAIT_POINTS = 100


def stride_starts(joint_position: np.ndarray) -> np.ndarray:
    """The fractional steps at which strides begin, found from the phase of the front right thigh's main rhythm."""
    thigh = joint_position[:, _THIGH_PAIRS[0][0]]
    spectrum, hertz = np.fft.fft(thigh - thigh.mean()), np.fft.fftfreq(len(thigh), go2.CONTROL_DT)
    rhythm = hertz[np.argmax(np.abs(spectrum) * ((hertz > _STRIDE_HZ[0]) & (hertz < _STRIDE_HZ[1])))]
    analytic = np.fft.ifft(spectrum * np.exp(-(((hertz - rhythm) / (0.4 * rhythm)) ** 2)))
    cycles = np.maximum.accumulate(np.unwrap(np.angle(analytic))) / (2 * np.pi)
    # The transform wraps around, which bends the phase within a cycle of each end.
    whole = np.arange(np.ceil(cycles[0]) + 1, np.floor(cycles[-1]))
    return np.interp(whole, cycles, np.arange(len(thigh)))


def mean_stride(signal: np.ndarray, starts: np.ndarray) -> np.ndarray:
    """One signal, resampled over each stride and averaged."""
    times = np.linspace(starts[:-1], starts[1:], _PORTRAIT_POINTS, endpoint=False)
    return np.interp(times, np.arange(len(signal)), signal).mean(axis=1)


def actuation_symmetry_index(torque: np.ndarray, starts: np.ndarray) -> float:
    """ASI = 200 |X_R - X_L| / (X_R + X_L), with X a side's torque norm summed over a stride."""
    left, right = (mean_stride(np.linalg.norm(torque[:, side], axis=1), starts).sum() for side in (_IS_LEFT, ~_IS_LEFT))
    return float(200 * abs(right - left) / (right + left))


def thigh_portraits(joint_position: np.ndarray, joint_speed: np.ndarray, starts: np.ndarray) -> np.ndarray:
    """[front and rear, right and left, angle and speed, points]."""
    signals = joint_position, joint_speed
    return np.array([[[mean_stride(s[:, joint], starts) for s in signals] for joint in pair] for pair in _THIGH_PAIRS])


def phase_portrait_index(portraits: np.ndarray) -> float:
    """PPI: twice the least mean of |dq| + |dq_dot| over all time shifts, averaged over front and rear."""
    scaled = portraits / np.abs(portraits).max(axis=(1, 3), keepdims=True)
    right, left = scaled[:, 0], scaled[:, 1]
    distances = [np.abs(right - np.roll(left, shift, axis=2)).sum(1).mean(1) for shift in range(_PORTRAIT_POINTS)]
    return float(2 * np.min(distances, axis=0).mean())
