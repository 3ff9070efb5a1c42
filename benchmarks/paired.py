"""Coverage and false alarms of run comparisons, on simulated systems of known quality.

python -m benchmarks.paired
"""

from collections.abc import Sequence
from itertools import product

import numpy as np

from evaluation.comparison.conclusion import Conclusion, Scores, conclude, differences
from evaluation.scoring.intervals import mean_interval

TRIALS = 4000
COUNTS = (20, 100, 1000)
RECALLS = (0.6, 0.8, 0.95)
# The share of questions on which a system's luck is its own: near twins, and strangers.
REDRAWN = (0.1, 1.0)

# Indexed by outcome: ranks 1 to 10, then no match.
VALUES = {
    "recall_at_5": np.array([1.0] * 5 + [0.0] * 6),
    "mrr": np.array([1 / rank for rank in range(1, 11)] + [0.0]),
}
SCORES = [{name: float(values[n]) for name, values in VALUES.items()} for n in range(11)]
DIFFERENT = (Conclusion.BETTER, Conclusion.WORSE, Conclusion.MIXED)


def chances(recall: float) -> np.ndarray:
    hit, miss = np.array([0.7, 0.15, 0.07, 0.05, 0.03]), np.array([0.06] * 5 + [0.7])
    return np.concatenate([recall * hit, (1 - recall) * miss])


def draw(trials: int, count: int, recalls: Sequence[float], redrawn: float) -> np.ndarray:
    """Outcomes by trial, system and question."""
    rng = np.random.default_rng([count, *(round(100 * share) for share in (*recalls, redrawn))])
    shape = (trials, count)
    common = rng.random(shape)
    lucks = [np.where(rng.random(shape) < redrawn, rng.random(shape), common) for _ in recalls]
    outcomes = [
        np.searchsorted(np.cumsum(chances(recall))[:-1], luck)
        for recall, luck in zip(recalls, lucks, strict=True)
    ]
    return np.stack(outcomes, axis=1)


def pair_up(old: np.ndarray, new: np.ndarray) -> list[tuple[Scores, Scores]]:
    return [(SCORES[a], SCORES[b]) for a, b in zip(old.tolist(), new.tolist(), strict=True)]


def coverage(trials: int, count: int, recalls: Sequence[float], redrawn: float) -> float:
    """How often the interval holds the true difference, for the metric where it does so least."""
    outcomes = draw(trials, count, recalls, redrawn)
    shares = []
    for values in VALUES.values():
        truth = (chances(recalls[1]) - chances(recalls[0])) @ values
        changes = values[outcomes[:, 1]] - values[outcomes[:, 0]]
        intervals = (mean_interval(row.tolist(), low=-1, high=1) for row in changes)
        shares.append(sum(low <= truth <= high for low, high in intervals) / trials)
    return float(min(shares))


def false_alarms(trials: int, count: int, recall: float, redrawn: float) -> np.ndarray:
    """How often equal systems are called different: by the sentence, and by each p-value."""
    calls = []
    for old, new in draw(trials, count, [recall, recall], redrawn):
        pairs = pair_up(old, new)
        by_metric = differences(pairs)
        different = conclude(pairs, by_metric) in DIFFERENT
        calls.append([different, *(metric.significant for metric in by_metric.values())])
    return np.asarray(np.mean(calls, axis=0))


def main() -> None:
    print("| Questions | Lowest coverage | Most false alarms: sentence | Recall@5 | MRR |")
    print("|---|---|---|---|---|")
    for count in COUNTS:
        settings = product(product(RECALLS, repeat=2), REDRAWN)
        covered = min(coverage(TRIALS, count, *setting) for setting in settings)
        alarms = [false_alarms(TRIALS, count, *setting) for setting in product(RECALLS, REDRAWN)]
        shares = " | ".join(f"{share:.1%}" for share in (covered, *np.max(alarms, axis=0)))
        print(f"| {count} | {shares} |", flush=True)


if __name__ == "__main__":
    main()
