"""Estimates with 95 % intervals."""

import math
from typing import NamedTuple

import numpy as np
from numpy.typing import ArrayLike
from scipy.special import betaincinv, expit, logit, stdtrit

_TAIL = 0.025
PASS_RATE = 0.8


class Estimate(NamedTuple):
    """NaN where there was nothing to measure."""

    value: float = math.nan
    low: float = math.nan
    high: float = math.nan


def rms(values: ArrayLike) -> float:
    return float(np.sqrt(np.square(values).mean()))


def mean_of(samples: ArrayLike, signed: bool = False) -> Estimate:
    """With Student's interval, over the samples that are not NaN. Unless `signed`, that of magnitudes stops at zero."""
    values = np.asarray(samples, float)
    values = values[np.isfinite(values)]
    if len(values) < 2:
        return Estimate(*values.tolist())
    mean = float(values.mean())
    margin = float(stdtrit(len(values) - 1, 1 - _TAIL) * values.std(ddof=1)) / math.sqrt(len(values))
    return Estimate(mean, mean - margin if signed or values.min() < 0 else max(mean - margin, 0.0), mean + margin)


def percent_of(outcomes: ArrayLike) -> Estimate:
    """The share that is true, with the Clopper-Pearson interval."""
    passed = np.count_nonzero(outcomes)
    failed = np.size(outcomes) - passed
    low = betaincinv(passed, failed + 1, _TAIL) if passed else 0.0
    high = betaincinv(passed + 1, failed, 1 - _TAIL) if failed else 1.0
    return Estimate(float(100 * passed / (passed + failed)), float(100 * low), float(100 * high))


class Limit:
    """The level at which four trials in five pass, from passes and failures at any levels.

    The chance of passing is taken to be a logistic curve of unknown place and width, and a posterior over both is
    kept on a grid, as in the adaptive methods of psychophysics. Places run from 0 at the easiest level to 1.
    """

    _PLACES = np.linspace(0.0, 1.0, 201)
    _WIDTHS = np.geomspace(0.008, 0.15, 12)
    _CANDIDATES = _PLACES[::2]
    _FLUKE = 0.01

    def __init__(self, easiest: float, hardest: float) -> None:
        self._easiest, self._span = easiest, hardest - easiest
        self._posterior = np.ones((len(self._PLACES), len(self._WIDTHS)))
        self._candidate_chances = np.array([self._chance_of_passing(place) for place in self._CANDIDATES])
        self._ever_passed = False

    def observe(self, level: float, passed: bool) -> None:
        chance = self._chance_of_passing((level - self._easiest) / self._span)
        self._posterior *= chance if passed else 1 - chance
        self._posterior /= self._posterior.sum()
        self._ever_passed |= passed

    def next_level(self) -> float:
        """The level whose outcome is expected to cut the variance most. At first this bisects."""
        if_passed = (self._candidate_chances * self._posterior).sum(axis=2)
        outcomes = np.array([if_passed, self._posterior.sum(axis=1) - if_passed])
        explained = ((outcomes * self._PLACES).sum(axis=2) ** 2 / outcomes.sum(axis=2)).sum(axis=0)
        return float(self._easiest + self._span * self._CANDIDATES[explained.argmax()])

    def estimate(self) -> Estimate:
        if not self._ever_passed:
            return Estimate()
        places = self._PLACES[np.searchsorted(self._posterior.sum(axis=1).cumsum(), (0.5, _TAIL, 1 - _TAIL))]
        median, *ends = (self._easiest + self._span * places).tolist()
        return Estimate(median, *sorted(ends))

    def _chance_of_passing(self, place: float) -> np.ndarray:
        curve = expit((self._PLACES[:, None] - place) / self._WIDTHS + logit(PASS_RATE))
        return self._FLUKE + (1 - 2 * self._FLUKE) * curve
