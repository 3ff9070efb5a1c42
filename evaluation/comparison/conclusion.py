"""Whether one run is better than another, as one decision. Pure."""

from collections.abc import Mapping, Sequence
from enum import StrEnum

from evaluation.comparison.gate import GATED_METRICS, MIN_SHARED
from evaluation.scoring.paired import Difference, difference

Scores = Mapping[str, float]

# A difference this small, in either metric, is not worth acting on.
NEGLIGIBLE = 0.05


class Conclusion(StrEnum):
    BETTER = "better"
    WORSE = "worse"
    MIXED = "mixed"
    IDENTICAL = "identical"
    EQUIVALENT = "equivalent"
    TOO_FEW = "too_few"


def quality(scores: Scores) -> float:
    """The mean of Recall@5 and MRR. Testing each would give chance two tries."""
    return sum(scores[name] for name in GATED_METRICS) / len(GATED_METRICS)


def overall(pairs: Sequence[tuple[Scores, Scores]]) -> Difference:
    return difference([quality(old) for old, _ in pairs], [quality(new) for _, new in pairs])


def differences(pairs: Sequence[tuple[Scores, Scores]]) -> dict[str, Difference]:
    """One difference for each metric, from (baseline, candidate) scores of each question."""
    return {
        name: difference([old[name] for old, _ in pairs], [new[name] for _, new in pairs])
        for name in (pairs[0][1] if pairs else ())
    }


def conclude(pairs: Sequence[tuple[Scores, Scores]], by_metric: Mapping[str, Difference]) -> Conclusion:
    if len(pairs) < MIN_SHARED:
        return Conclusion.TOO_FEW
    main = [by_metric[name] for name in GATED_METRICS]
    if len({metric.change > 0 for metric in main if metric.significant}) > 1:
        return Conclusion.MIXED
    if (both := overall(pairs)).significant:
        return Conclusion.BETTER if both.change > 0 else Conclusion.WORSE
    if all(quality(old) == quality(new) for old, new in pairs):
        return Conclusion.IDENTICAL
    if all(abs(end) <= NEGLIGIBLE for metric in main for end in metric.interval):
        return Conclusion.EQUIVALENT
    return Conclusion.TOO_FEW
