"""95% confidence intervals."""

import math
from collections.abc import Sequence
from statistics import NormalDist

Interval = tuple[float, float]

_UPPER_TAIL = 0.975
_Z = NormalDist().inv_cdf(_UPPER_TAIL)


def wilson(hits: int, n: int) -> Interval:
    """Wilson's score interval for a share."""
    if n == 0:
        return 0.0, 1.0
    centre = (hits + _Z**2 / 2) / (n + _Z**2)
    margin = _Z * math.sqrt(hits * (n - hits) / n + _Z**2 / 4) / (n + _Z**2)
    return 0.0 if hits == 0 else centre - margin, 1.0 if hits == n else centre + margin


def mean_interval(values: Sequence[float], low: float = 0.0, high: float = 1.0) -> Interval:
    """A t interval for the mean of values between `low` and `high`.

    One observation is added at each end of the range. Without them, twenty perfect scores would
    give an interval of no width.
    """
    from scipy.special import stdtrit

    padded = [*values, low, high]
    n = len(padded)
    mean = math.fsum(padded) / n
    variance = math.fsum((value - mean) ** 2 for value in padded) / (n - 1)
    margin = float(stdtrit(n - 1, _UPPER_TAIL)) * math.sqrt(variance / n)
    return max(low, mean - margin), min(high, mean + margin)
