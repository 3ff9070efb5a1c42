"""Merges the search by words with the search by meaning."""

import numpy as np
from haystack import component

from pipelines.builtin.rankings import Rankings, Scores, best

DEPTH = 50
"""How many passages each search hands to the joiner, at least."""

_MEANING_SHARE = 0.4
_RANK_OFFSET = 60


@component
class Joiner:
    """Adds up what both searches give a passage.

    `scores`: each list's scores scaled to 0..1, weighted. `ranks`: 1 / (60 + rank).
    """

    def __init__(self, fusion: str, depth: int, top_k: int) -> None:
        self.fusion = fusion
        self.depth = depth
        self.top_k = top_k

    @component.output_types(rankings=Rankings)
    def run(self, by_words: Rankings, by_meaning: Rankings) -> dict[str, Rankings]:
        found = []
        for n, (words, meaning) in enumerate(zip(by_words.scores, by_meaning.scores, strict=True)):
            both = np.concatenate([by_words.rows[n], by_meaning.rows[n]])
            rows, places = np.unique(both, return_inverse=True)
            sums = np.bincount(places, self._shares(words, meaning)).astype(np.float64)
            found.append(best(rows, sums, self.top_k))
        all_rows, scores = map(list, zip(*found, strict=True))
        return {"rankings": Rankings(all_rows, scores, by_words.seconds + by_meaning.seconds)}

    def _shares(self, words: Scores, meaning: Scores) -> Scores:
        if self.fusion == "ranks":
            ranks = np.concatenate([np.arange(len(words)), np.arange(len(meaning))]) + 1
            return 1 / (_RANK_OFFSET + ranks)
        # A short list holds every passage with a word of the question: all others scored 0.
        words_floor = words[-1] if len(words) == self.depth else 0.0
        return np.concatenate(
            [
                (1 - _MEANING_SHARE) * _scaled(words, float(words_floor)),
                _MEANING_SHARE * _scaled(meaning, float(meaning[-1])),
            ]
        )


def _scaled(scores: Scores, floor: float) -> Scores:
    spread = float(scores[0]) - floor if len(scores) else 0.0
    return (scores.astype(np.float64) - floor) / spread if spread else np.ones(len(scores))
