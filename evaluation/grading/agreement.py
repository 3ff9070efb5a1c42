"""How well two raters agree."""

from collections import Counter
from collections.abc import Callable, Sequence
from operator import ne


def cohen_kappa(
    pairs: Sequence[tuple[int, int]], disagreement: Callable[[int, int], float] = ne
) -> float | None:
    """1 - observed / expected disagreement. None where chance leaves no room to disagree."""
    firsts, seconds = Counter(first for first, _ in pairs), Counter(second for _, second in pairs)
    expected = sum(disagreement(a, b) * m * n for a, m in firsts.items() for b, n in seconds.items())
    observed = sum(disagreement(a, b) for a, b in pairs) * len(pairs)
    return 1 - observed / expected if expected else None
