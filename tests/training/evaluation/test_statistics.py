import math

import numpy as np
import pytest

from rlco_training.evaluation.statistics import Limit, mean_of, percent_of


def search(passes, easiest=0.0, hardest=50.0, trials=48):
    limit = Limit(easiest, hardest)
    for _ in range(trials):
        level = limit.next_level()
        limit.observe(level, passes(level))
    return limit.estimate()


def test_a_mean_has_students_interval_and_skips_what_was_not_measured():
    margin = 4.3027 / math.sqrt(3)
    assert mean_of([9, 10, 11, math.nan]) == pytest.approx((10, 10 - margin, 10 + margin), abs=1e-3)
    assert mean_of([7]) == pytest.approx((7, math.nan, math.nan), nan_ok=True)
    assert math.isnan(mean_of([]).value)
    assert mean_of([1, 9]).low == 0 > mean_of([1, 9], signed=True).low


def test_a_share_has_the_exact_binomial_interval():
    assert percent_of([True] * 8 + [False] * 2) == pytest.approx((80, 44.39, 97.48), abs=0.01)
    assert percent_of([True] * 6) == pytest.approx((100, 100 * 0.025 ** (1 / 6), 100))


def test_a_sharp_limit_is_found_from_either_direction():
    assert search(lambda level: level < 17.3).value == pytest.approx(17.3, abs=0.6)
    value, low, high = search(lambda friction: friction > 0.3, easiest=1.0, hardest=0.0)
    assert low <= value <= high and value == pytest.approx(0.3, abs=0.02)


def test_the_ends_of_the_range_mean_never_and_always():
    assert math.isnan(search(lambda level: False).value)
    assert search(lambda level: True).value > 49


def test_the_interval_covers_a_noisy_limit_about_as_often_as_it_claims():
    rng, covered, widths = np.random.default_rng(0), [], []
    for truth in np.linspace(10, 40, 40):
        # Not the logistic curve that the estimator assumes: 0.8416 deviations leave one in five beyond.
        _, low, high = search(lambda level, truth=truth: level < rng.normal(truth + 0.8416 * 2.5, 2.5))
        covered.append(low <= truth <= high)
        widths.append(high - low)
    assert np.mean(covered) >= 0.85 and np.mean(widths) < 5
