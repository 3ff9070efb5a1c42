"""What the components hand to each other: for each question, rows of the index, best first."""

from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import NDArray

Rows = NDArray[np.intp]
Scores = NDArray[np.floating[Any]]


@dataclass(frozen=True)
class Rankings:
    rows: list[Rows]
    scores: list[Scores]
    seconds: NDArray[np.float64]
    """The processor time that each question has cost so far, stored results included."""

    def __deepcopy__(self, memo: object) -> "Rankings":
        # Haystack copies whatever passes between components, and none of ours changes it.
        return self


def best(rows: Rows, scores: Scores, count: int) -> tuple[Rows, Scores]:
    """The highest scores. Of equal ones the lower row wins: by document name, then position."""
    order = np.lexsort((rows, -scores))[:count]
    return rows[order], scores[order]


def cutoff(scores: Scores, count: int) -> float:
    """The lowest score that is among the `count` highest."""
    place = max(len(scores) - count, 0)
    return float(np.partition(scores, place)[place])
