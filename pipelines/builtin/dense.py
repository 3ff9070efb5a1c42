"""Search by meaning."""

import time

import numpy as np
from haystack import component
from numpy.typing import NDArray

from pipelines.builtin.embedder import Embeddings
from pipelines.builtin.rankings import Rankings, best, cutoff

_SCORES_AT_ONCE = 16_000_000
_ROUNDING_ERROR = 1e-5


@component
class DenseRetriever:
    """Exact cosine search over all passages, as one matrix product per block of questions."""

    def __init__(self, vectors: NDArray[np.float32], top_k: int) -> None:
        self.vectors = vectors
        self.top_k = top_k

    @component.output_types(rankings=Rankings)
    def run(self, embeddings: Embeddings) -> dict[str, Rankings]:
        started = time.thread_time()
        block_size = max(1, _SCORES_AT_ONCE // len(self.vectors))
        found = []
        for start in range(0, len(embeddings.vectors), block_size):
            block = embeddings.vectors[start : start + block_size]
            found += list(map(self._settle, block, block @ self.vectors.T))
        seconds = embeddings.seconds + (time.thread_time() - started) / len(found)
        rows, scores = map(list, zip(*found, strict=True))
        return {"rankings": Rankings(rows, scores, seconds)}

    def _settle(self, question: np.ndarray, rough: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        # How BLAS rounds depends on a row's place in the matrix. Scoring the leaders again in
        # double precision gives equal passages equal scores, in any batch and any corpus.
        rows = np.flatnonzero(rough >= cutoff(rough, self.top_k) - _ROUNDING_ERROR)
        exact = self.vectors[rows].astype(np.float64) @ question.astype(np.float64)
        return best(rows, exact.astype(np.float32), self.top_k)
