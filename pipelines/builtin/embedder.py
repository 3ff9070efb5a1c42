"""Turns texts into vectors, computing only those that the tenant has not stored."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass

import numpy as np
from haystack import component
from numpy.typing import NDArray

from documents.texts import text_hash
from pipelines import stores
from pipelines.builtin import inference, loading
from pipelines.catalogue import ModelRef

_LOOKUP_SIZE = 4096
_SLICE_CHARACTERS = 60_000
"""What one thread embeds in about two seconds."""


@dataclass(frozen=True)
class Embeddings:
    vectors: NDArray[np.float32]
    seconds: NDArray[np.float64]


@component
class Embedder:
    def __init__(self, model: ModelRef, prefix: str) -> None:
        self.model = model
        self.prefix = prefix
        self.key = model.key(prefix)

    @component.output_types(embeddings=Embeddings)
    def run(self, texts: list[str]) -> dict[str, Embeddings]:
        places, parts = zip(*self.in_slices(texts), strict=True)
        restore = np.argsort(np.concatenate(places))
        vectors = np.concatenate([part.vectors for part in parts])
        seconds = np.concatenate([part.seconds for part in parts])
        return {"embeddings": Embeddings(vectors[restore], seconds[restore])}

    def in_slices(self, texts: Sequence[str]) -> Iterator[tuple[list[int], Embeddings]]:
        """The positions of some of the texts with their vectors, a short piece of work at a time."""
        for start in range(0, len(texts), _LOOKUP_SIZE):
            positions = range(start, min(start + _LOOKUP_SIZE, len(texts)))
            hashes = {position: text_hash(texts[position]) for position in positions}
            stored = stores.load_embeddings(self.key, hashes.values())
            if found := [position for position in positions if hashes[position] in stored]:
                yield found, _gather([stored[hashes[position]] for position in found])
            missing = [position for position in positions if hashes[position] not in stored]
            for part in _slices(missing, texts):
                vectors = self._compute({hashes[position]: texts[position] for position in part})
                yield part, _gather([vectors[hashes[position]] for position in part])

    def _compute(self, texts: dict[str, str]) -> dict[str, stores.Vector]:
        # Another worker may have done these while this one was between two slices.
        stored = stores.load_embeddings(self.key, texts)
        if missing := [key for key in texts if key not in stored]:
            vectors, seconds = inference.embed(
                loading.embedder(self.model), [self.prefix + texts[key] for key in missing]
            )
            computed = {
                key: stores.Vector(vector.astype("<f4").tobytes(), cost)
                for key, vector, cost in zip(missing, vectors, seconds.tolist(), strict=True)
            }
            stores.save_embeddings(self.key, computed)
            stored.update(computed)
        return stored


def _slices(positions: list[int], texts: Sequence[str]) -> Iterator[list[int]]:
    budget = _SLICE_CHARACTERS * inference.thread_count()
    part: list[int] = []
    size = 0
    for position in sorted(positions, key=lambda position: len(texts[position])):
        part.append(position)
        size += inference.work(texts[position])
        if size >= budget:
            yield part
            part, size = [], 0
    if part:
        yield part


def _gather(stored: list[stores.Vector]) -> Embeddings:
    vectors = np.frombuffer(b"".join(each.data for each in stored), "<f4")
    return Embeddings(vectors.reshape(len(stored), -1), np.array([each.seconds for each in stored]))
