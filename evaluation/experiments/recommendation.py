"""Which variant to recommend, allowing for how many were tried. Pure."""

from collections.abc import Mapping
from dataclasses import dataclass

from evaluation.comparison.gate import MIN_SHARED
from evaluation.scoring.paired import SIGNIFICANCE, Difference, holm


@dataclass(frozen=True)
class Lead:
    """A variant against the live pipeline, on the questions that both scored."""

    overall: Difference
    compared: int
    characters: float


def corrected_p_values(leads: Mapping[int, Lead], tried: int) -> dict[int, float]:
    """Variants that failed or are still to run count as tried, so stopping early gains nothing."""
    p_values = [lead.overall.p_value for lead in leads.values()]
    return dict(zip(leads, holm(p_values + [1.0] * (tried - len(leads))), strict=False))


def recommend(leads: Mapping[int, Lead], tried: int) -> int | None:
    """The largest lead that survives the correction; of equal ones, that with the least text."""
    corrected = corrected_p_values(leads, tried)
    proven = [
        key
        for key, lead in leads.items()
        if lead.compared >= MIN_SHARED and lead.overall.change > 0 and corrected[key] < SIGNIFICANCE
    ]
    return max(proven, key=lambda key: (leads[key].overall.change, -leads[key].characters), default=None)
