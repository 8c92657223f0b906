"""A signal of any length, kept as the mean and extremes of a fixed number of time bins."""

from typing import NamedTuple

import numpy as np

_BREAK_S = 0.5


class Curves(NamedTuple):
    """Times [N] and values [channels, N], with NaN where the signal was silent."""

    times: np.ndarray
    mean: np.ndarray
    low: np.ndarray
    high: np.ndarray


class Envelope:
    def __init__(self, span: tuple[float, float], bins: int, channels: int) -> None:
        self._start, self._width = span[0], max(span[1] - span[0], 1e-9) / bins
        self._sum, self._count = np.zeros((bins, channels)), np.zeros((bins, channels))
        self._low, self._high = np.full((bins, channels), np.nan), np.full((bins, channels), np.nan)

    def add(self, times: np.ndarray, values: np.ndarray) -> None:
        """`values` is [times, channels]. Those that are not finite are left out."""
        bins = np.clip((times - self._start) / self._width, 0, len(self._sum) - 1).astype(int)
        firsts = np.flatnonzero(np.diff(bins, prepend=-1))
        finite = np.isfinite(values)
        np.add.at(self._count, bins[firsts], np.add.reduceat(finite, firsts, dtype=float))
        np.add.at(self._sum, bins[firsts], np.add.reduceat(np.where(finite, values, 0), firsts, dtype=float))
        values = np.where(finite, values, np.nan)
        np.fmin.at(self._low, bins[firsts], np.fmin.reduceat(values, firsts))
        np.fmax.at(self._high, bins[firsts], np.fmax.reduceat(values, firsts))

    def curves(self) -> Curves:
        """Empty bins are skipped, since a slow topic leaves many. A real silence breaks the line."""
        filled = np.flatnonzero(self._count.any(1))
        breaks = 1 + np.flatnonzero(np.diff(filled) > max(_BREAK_S / self._width, 1))
        mean = self._sum / np.where(self._count, self._count, np.nan)
        times = np.insert(self._start + (filled + 0.5) * self._width, breaks, np.nan)
        return Curves(times, *(np.insert(v[filled], breaks, np.nan, axis=0).T for v in (mean, self._low, self._high)))
