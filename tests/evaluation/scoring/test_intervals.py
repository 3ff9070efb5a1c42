import subprocess
import sys

import numpy as np
import pytest
from scipy import stats

from evaluation.scoring.intervals import mean_interval, wilson

SIZES = (20, 100, 1000)
TRUE_VALUES = (0.6, 0.7, 0.8, 0.9, 0.95)


@pytest.mark.parametrize(("hits", "n"), [(0, 1), (0, 20), (17, 20), (20, 20), (613, 1000)])
def test_wilson_equals_scipy(hits, n):
    assert wilson(hits, n) == pytest.approx(stats.binomtest(hits, n).proportion_ci(method="wilson"))


def test_wilson_covers_94_percent_on_average():
    def coverage(n, share):
        covering = [k for k in range(n + 1) if wilson(k, n)[0] <= share <= wilson(k, n)[1]]
        return stats.binom.pmf(covering, n, share).sum()

    for n in SIZES:
        assert np.mean([coverage(n, share) for share in TRUE_VALUES]) >= 0.94


@pytest.mark.parametrize("n", SIZES)
@pytest.mark.parametrize("shortfalls", [[0.0], [0, 1 / 2, 1 / 2, 1 / 3, 1 / 5, 1 / 10]])
def test_the_mean_interval_covers_93_percent_in_every_setting(n, shortfalls):
    rng = np.random.default_rng(n)
    trials = 1000
    for true in TRUE_VALUES:
        perfect = (true - np.mean(shortfalls)) / (1 - np.mean(shortfalls))
        samples = np.where(rng.random((trials, n)) < perfect, 1, rng.choice(shortfalls, (trials, n)))
        covered = sum(low <= true <= high for low, high in map(mean_interval, samples.tolist()))
        assert covered / trials >= 0.93, true


@pytest.mark.parametrize("n", [1, 2, 20, 5000])
@pytest.mark.parametrize("value", [-1, 0, 1])
def test_equal_values_still_give_an_interval_with_width_around_them(n, value):
    low, high = mean_interval([value] * n, -1, 1)
    assert -1 <= low <= value <= high <= 1
    assert low < high


def test_scoring_loads_neither_django_nor_scipy():
    check = "import sys, evaluation.scoring.assessment; print({'django', 'scipy'} & set(sys.modules))"
    loaded = subprocess.run([sys.executable, "-c", check], capture_output=True, text=True, check=True)
    assert loaded.stdout.strip() == "set()"
