"""Tests for two systems measured on the same questions."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass
from itertools import accumulate
from statistics import fmean

import numpy as np

from evaluation.scoring.intervals import mean_interval

SIGNIFICANCE = 0.05
RESAMPLES = 20_000
SEED = 0
# Differences that agree to this many decimals are the same difference, apart from float noise.
DECIMALS = 9


@dataclass(frozen=True)
class Difference:
    """Two means over the same questions; the interval is that of candidate minus baseline."""

    baseline: float
    candidate: float
    interval: tuple[float, float]
    p_value: float

    @property
    def change(self) -> float:
        return round(self.candidate - self.baseline, DECIMALS)

    @property
    def significant(self) -> bool:
        return self.p_value < SIGNIFICANCE


def difference(baseline: Sequence[float], candidate: Sequence[float]) -> Difference:
    """Compare values in 0..1, one pair for each of at least one question."""
    changes = [new - old for old, new in zip(baseline, candidate, strict=True)]
    return Difference(
        baseline=fmean(baseline),
        candidate=fmean(candidate),
        interval=mean_interval(changes, low=-1.0, high=1.0),
        p_value=sign_flip_test(changes),
    )


def mcnemar(lost: int, gained: int) -> float:
    """Exact two-sided p: 2 P(X <= min(lost, gained)) for X ~ Binomial(lost + gained, 1/2)."""
    from scipy.special import bdtr

    if lost == gained:
        return 1.0
    return min(1.0, 2 * float(bdtr(min(lost, gained), lost + gained, 0.5)))


def sign_flip_test(changes: Sequence[float]) -> float:
    """Two-sided paired permutation test: how often random signs give so large a sum.

    Where all changes have one size, as with hit rates, this is McNemar's exact test. Otherwise
    signs are drawn for each size at once, so the order of the questions does not matter and the
    cost follows the number of distinct sizes.
    """
    moved = [rounded for change in changes if change and (rounded := round(change, DECIMALS))]
    sizes = Counter(abs(change) for change in moved)
    lost = sum(change < 0 for change in moved)
    # With one sign throughout, only the two extreme draws reach the sum, whatever the sizes.
    if len(sizes) <= 1 or lost in (0, len(moved)):
        return mcnemar(lost, len(moved) - lost)

    generator = np.random.default_rng(SEED)
    sums = np.zeros(RESAMPLES)
    for size, count in sorted(sizes.items()):
        sums += size * (2 * _heads(generator, count) - count)
    noise = len(moved) * 10.0**-DECIMALS
    as_large = np.count_nonzero(np.abs(sums) >= abs(sum(moved)) - noise)
    return (int(as_large) + 1) / (RESAMPLES + 1)


def _heads(generator: np.random.Generator, coins: int) -> np.ndarray:
    """Binomial(coins, 1/2) draws. Counting random bits is ten times faster than `binomial`."""
    heads = np.zeros(RESAMPLES, dtype=np.int64)
    for tossed in range(0, coins, 64):
        bits = generator.bit_generator.random_raw(RESAMPLES)
        heads += np.bitwise_count(bits >> np.uint64(max(0, 64 - (coins - tossed))))
    return heads


def holm(p_values: Sequence[float]) -> list[float]:
    """Holm's correction for the number of tests made, in the order given."""
    order = sorted(range(len(p_values)), key=lambda index: p_values[index])
    scaled = (min(1.0, (len(order) - step) * p_values[index]) for step, index in enumerate(order))
    corrected = dict(zip(order, accumulate(scaled, max), strict=True))
    return [corrected[index] for index in range(len(order))]
