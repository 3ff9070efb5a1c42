"""Which variant to recommend, allowing for how many were tried. Pure."""

from collections.abc import Mapping
from dataclasses import dataclass

from evaluation.comparison.gate import MIN_SHARED
from evaluation.scoring.paired import SIGNIFICANCE, Difference, holm


@dataclass(frozen=True)
class Lead:
    """A variant against the reference in one respect: its search, or its answers."""

    difference: Difference
    corrected_p_value: float

    @property
    def significant(self) -> bool:
        return self.corrected_p_value < SIGNIFICANCE


@dataclass(frozen=True)
class Entry:
    """A variant's differences from the reference, by respect, on `compared` questions."""

    differences: Mapping[str, Difference]
    compared: int
    characters: float


def leads(entries: Mapping[int, Entry], tried: int) -> dict[int, dict[str, Lead]]:
    """Variants that failed or never ran count as tried, so stopping early gains nothing."""
    tests = [(key, *item) for key, entry in entries.items() for item in entry.differences.items()]
    untested = tried * len({respect for _, respect, _ in tests}) - len(tests)
    corrected = holm([difference.p_value for _, _, difference in tests] + [1.0] * untested)
    found: dict[int, dict[str, Lead]] = {key: {} for key in entries}
    for (key, respect, difference), p_value in zip(tests, corrected, strict=False):
        found[key][respect] = Lead(difference, p_value)
    return found


def recommend(entries: Mapping[int, Entry], tried: int) -> int | None:
    """The largest lead that survives the correction; of equal ones, that with the least text.

    A variant that is significantly behind in the other respect, even uncorrected, is passed over.
    """

    def merit(key: int) -> tuple[float, float]:
        return sum(each.change for each in entries[key].differences.values()), -entries[key].characters

    proven = [
        key
        for key, own in leads(entries, tried).items()
        if entries[key].compared >= MIN_SHARED
        and any(lead.significant and lead.difference.change > 0 for lead in own.values())
        and not any(lead.difference.significant and lead.difference.change < 0 for lead in own.values())
    ]
    return max(proven, key=merit, default=None)
