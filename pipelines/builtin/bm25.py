"""Search by words."""

import time

import numpy as np
from haystack import component
from scipy.sparse import csc_array, csr_array

from pipelines.builtin.rankings import Rankings, best, cutoff
from pipelines.builtin.terms import Vocabulary

K1 = 1.2
B = 0.75


def weigh(counts: csr_array) -> csc_array:
    """Lucene's BM25 for each passage (row) and stem (column).

    ln(1 + (N - df + 0.5) / (df + 0.5)) * tf / (tf + K1 * (1 - B + B * length / mean length))
    """
    weights = counts.tocsc()
    if weights.nnz:
        lengths = counts.sum(axis=1, dtype=np.float64)
        damping = (K1 * (1 - B + B * lengths / lengths.mean())).astype(np.float32)
        frequencies = np.diff(weights.indptr)
        rarity = np.log1p((len(lengths) - frequencies + 0.5) / (frequencies + 0.5))
        weights.data /= weights.data + damping[weights.indices]
        weights.data *= np.repeat(rarity.astype(np.float32), frequencies)
    return weights


@component
class BM25Retriever:
    """Finds the passages that share a stem with the question, and no others."""

    def __init__(self, vocabulary: Vocabulary, weights: csc_array, top_k: int) -> None:
        self.vocabulary = vocabulary
        self.weights = weights
        self.top_k = top_k

    @component.output_types(rankings=Rankings)
    def run(self, questions: list[str]) -> dict[str, Rankings]:
        started = time.thread_time()
        found = [self._search(question) for question in questions]
        seconds = np.full(len(found), (time.thread_time() - started) / len(found))
        rows, scores = map(list, zip(*found, strict=True))
        return {"rankings": Rankings(rows, scores, seconds)}

    def _search(self, question: str) -> tuple[np.ndarray, np.ndarray]:
        weights = self.weights
        passages, stems = weights.shape
        scores = np.zeros(passages, np.float32)
        for stem in self.vocabulary.known(question):
            if stem < stems:  # A newer index may have added to the shared vocabulary.
                column = slice(weights.indptr[stem], weights.indptr[stem + 1])
                np.add.at(scores, weights.indices[column], weights.data[column])
        lowest = cutoff(scores, self.top_k)
        rows = np.flatnonzero(scores >= lowest if lowest > 0 else scores > 0)
        return best(rows, scores[rows], self.top_k)
