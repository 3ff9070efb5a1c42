"""A judge's failure rate, corrected for its errors. Pure maths.

Intervals come from seeded draws from each share's Jeffreys posterior, so they reflect both the run's
size and the number of labels.
"""

from collections import Counter
from collections.abc import Iterable
from dataclasses import dataclass
from typing import Any, Self

import numpy as np

_DRAWS = 4000
_FEWEST_OWN_LABELS = 20
# Rogan and Gladen's interval is about twice as wide, so it needs four times the labels to be better.
_OTHER_LABELS_WORTH = 0.25


@dataclass(frozen=True)
class Confusion:
    """A positive is a failure: `caught` by the judge, or `missed`."""

    caught: int
    missed: int
    false_alarms: int
    cleared: int

    @classmethod
    def of(cls, pairs: Iterable[tuple[bool, bool]]) -> Self:
        """From pairs of (the person failed it, the judge failed it)."""
        counts = Counter(pairs)
        return cls(counts[True, True], counts[True, False], counts[False, True], counts[False, False])

    @property
    def total(self) -> int:
        return self.caught + self.missed + self.false_alarms + self.cleared


@dataclass(frozen=True)
class Corrected:
    rate: float
    interval: tuple[float, float]
    method: str
    labels: int


def _shares(*counts: tuple[int, int]) -> list[Any]:
    generator = np.random.default_rng(0)
    return [generator.beta(yes + 0.5, no + 0.5, _DRAWS) for yes, no in counts]


def _corrected(rate: float, draws: Any, method: str, labels: Confusion) -> Corrected:
    low, high = np.quantile(draws.clip(0, 1), [0.025, 0.975]).tolist()
    rate = min(max(rate, 0.0), 1.0)
    return Corrected(rate, (min(low, rate), max(high, rate)), method, labels.total)


def beats_chance(labels: Confusion) -> bool:
    """Whether the judge surely fails bad answers more often than good ones."""
    if not (labels.caught and labels.cleared):
        return False
    caught, false_alarms = _shares((labels.caught, labels.missed), (labels.false_alarms, labels.cleared))
    return bool(np.quantile(caught - false_alarms, 0.025) > 0)


def _by_verdict(failed: int, passed: int, own: Confusion) -> Corrected:
    """People's failure rate within each verdict, weighted by that verdict's share of the run."""
    counts = (failed, passed), (own.caught, own.false_alarms), (own.missed, own.cleared)
    share, if_failed, if_passed = (yes / (yes + no) if yes else 0 for yes, no in counts)
    shares, if_faileds, if_passeds = _shares(*counts)
    draws = shares * if_faileds + (1 - shares) * if_passeds
    return _corrected(share * if_failed + (1 - share) * if_passed, draws, "same_run", own)


def _rogan_gladen(failed: int, passed: int, labels: Confusion) -> Corrected:
    """(raw rate - false alarm rate) / (true-positive rate - false alarm rate)."""
    counts = (failed, passed), (labels.caught, labels.missed), (labels.false_alarms, labels.cleared)
    raw, caught, alarms = (yes / (yes + no) for yes, no in counts)
    raws, caughts, alarmses = _shares(*counts)
    draws = (raws - alarmses) / np.maximum(caughts - alarmses, 1e-9)
    return _corrected((raw - alarms) / max(caught - alarms, 1e-9), draws, "rogan_gladen", labels)


def correct(failed: int, passed: int, own: Confusion, every: Confusion) -> Corrected | None:
    """`own` counts the labels on the run's random sample, and `every` all labels of the judge's version."""
    if not failed + passed or not beats_chance(every):
        return None
    both_verdicts = (not failed or own.caught + own.false_alarms) and (not passed or own.missed + own.cleared)
    if both_verdicts and own.total >= max(_FEWEST_OWN_LABELS, every.total * _OTHER_LABELS_WORTH):
        return _by_verdict(failed, passed, own)
    return _rogan_gladen(failed, passed, every)
