"""Retrieval metrics: one value per question, then a mean with its interval per run."""

import math
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass

from evaluation.scoring.intervals import Interval, mean_interval, wilson

TOP = 5
"""A question is a hit when its evidence is among this many passages."""


@dataclass(frozen=True, slots=True)
class Credit:
    """A piece of evidence, with the rank (1 to 10) of the first passage that matches it."""

    grade: int
    rank: int | None


def first_rank(evidence: Sequence[Credit]) -> int | None:
    return min((piece.rank for piece in evidence if piece.rank), default=None)


def recall_at_5(evidence: Sequence[Credit]) -> float:
    """1 when any evidence is in the top 5, else 0. trec_eval calls it success_5."""
    return float(any(piece.rank and piece.rank <= TOP for piece in evidence))


def mrr(evidence: Sequence[Credit]) -> float:
    """1 / the rank of the first match."""
    rank = first_rank(evidence)
    return 1 / rank if rank else 0.0


def evidence_recall_at_5(evidence: Sequence[Credit]) -> float:
    """Pieces in the top 5 / all pieces."""
    return sum(1 for piece in evidence if piece.rank and piece.rank <= TOP) / len(evidence)


def precision_at_5(evidence: Sequence[Credit]) -> float:
    """Passages in the top 5 that bring new evidence / 5."""
    return len({piece.rank for piece in evidence if piece.rank and piece.rank <= TOP}) / TOP


def map_at_10(evidence: Sequence[Credit]) -> float:
    """The sum of the precision at each rank that brings new evidence / all merged pieces."""
    gains, ideal = _merge(evidence)
    return sum(found / rank for found, rank in enumerate(sorted(gains), 1)) / len(ideal)


def ndcg_at_10(evidence: Sequence[Credit]) -> float:
    """The sum of grade / log2(rank + 1), divided by that sum for the best possible order."""
    gains, ideal = _merge(evidence)
    return _discounted(gains) / _discounted(dict(enumerate(ideal[:10], 1)))


def _merge(evidence: Sequence[Credit]) -> tuple[dict[int, int], list[int]]:
    """The gain at each rank, and all gains, highest first.

    Pieces that one passage brings count as one, or a single passage could beat the ideal ranking.
    """
    gains: dict[int, int] = {}
    for piece in evidence:
        if piece.rank:
            gains[piece.rank] = max(piece.grade, gains.get(piece.rank, 0))
    missed = [piece.grade for piece in evidence if not piece.rank]
    return gains, sorted([*gains.values(), *missed], reverse=True)


def _discounted(gains: Mapping[int, int]) -> float:
    return math.fsum(gain / math.log2(rank + 1) for rank, gain in gains.items())


METRICS: dict[str, Callable[[Sequence[Credit]], float]] = {
    metric.__name__: metric
    for metric in (recall_at_5, mrr, evidence_recall_at_5, precision_at_5, map_at_10, ndcg_at_10)
}
HIT_RATES = frozenset({"recall_at_5"})
"""The metrics that are 0 or 1 for each question."""


def score(evidence: Sequence[Credit]) -> dict[str, float]:
    """Every metric for one question, which has at least one piece of evidence."""
    return {name: metric(evidence) for name, metric in METRICS.items()}


def summarise(
    scores: Sequence[Mapping[str, float]],
) -> tuple[dict[str, float], dict[str, Interval]]:
    """Means and intervals over the scored questions. With none there are no figures, not zeros."""
    means: dict[str, float] = {}
    intervals: dict[str, Interval] = {}
    for name in METRICS if scores else ():
        values = [question[name] for question in scores]
        total = math.fsum(values)
        means[name] = total / len(values)
        intervals[name] = wilson(round(total), len(values)) if name in HIT_RATES else mean_interval(values)
    return means, intervals
