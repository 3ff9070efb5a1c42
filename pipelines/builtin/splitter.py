"""Cuts documents into passages, once for each text and setting."""

from collections.abc import Generator, Mapping

from documents.texts import text_hash
from pipelines import chunking, stores
from pipelines.builtin.embedder import Embedder
from pipelines.chunking import Span
from pipelines.config import Chunking


class Splitter:
    def __init__(self, settings: Chunking, embedder: Embedder | None) -> None:
        self.settings = settings
        self.embedder = embedder if settings.strategy == "semantic" else None
        self.key = settings.key(embedder.key if embedder else "")

    def split(self, texts: Mapping[str, str]) -> Generator[None, None, dict[str, list[Span]]]:
        """Return the spans of each text, by its hash. Yields after each short piece of work."""
        # An erased text is empty, and must leave nothing under its hash.
        texts = {key: text for key, text in texts.items() if text}
        spans = stores.load_splits(self.key, texts)
        missing = {key: text for key, text in texts.items() if key not in spans}
        units = {key: chunking.cut_by_rule(text, self.settings) for key, text in missing.items()}
        pieces = {key: _cut(missing[key], own) for key, own in units.items()}
        if self.embedder:
            # Short documents share batches here; each then finds its vectors stored.
            for _ in self.embedder.in_slices([piece for own in pieces.values() for piece in own]):
                yield
        new = {}
        for key, text in missing.items():
            spans[key], derived = units[key], pieces[key]
            if self.embedder and len(derived) > 1:
                vectors = self.embedder.run(texts=derived)["embeddings"].vectors
                spans[key] = chunking.semantic(text, units[key], vectors, self.settings.words)
                derived = derived + _cut(text, spans[key])
            new[key] = stores.Cuts(spans[key], set(map(text_hash, derived)))
        stores.save_splits(self.key, new)
        return spans


def _cut(text: str, spans: list[Span]) -> list[str]:
    return [text[start:end] for start, end in spans]
