"""Builds an index in short steps, taking over all that the previous one has in common with it."""

from collections.abc import Generator
from dataclasses import dataclass, field
from itertools import accumulate, chain

import numpy as np
from numpy.typing import NDArray
from scipy.sparse import csr_array, vstack

from documents.corpus import CorpusDocument
from documents.texts import load_texts
from pipelines.builtin import bm25
from pipelines.builtin.embedder import Embedder
from pipelines.builtin.index import Index, Words
from pipelines.builtin.rankings import Rows
from pipelines.builtin.splitter import Splitter
from pipelines.builtin.terms import Vocabulary
from pipelines.chunking import Span
from pipelines.searching import Progress, SearchError
from tenants.messages import message

MAX_PASSAGES = 500_000
MAX_CHARACTERS = 500_000_000

_DOCUMENTS_PER_STEP = 250
_PASSAGES_PER_STEP = 5_000


@dataclass(frozen=True)
class Recipe:
    """All that an index depends on, besides the documents."""

    splitter: Splitter
    embedder: Embedder | None
    """None where nothing is searched by meaning."""
    language: str | None
    """None where nothing is searched by words."""

    @property
    def key(self) -> tuple[str | None, ...]:
        return (self.splitter.key, self.embedder.key if self.embedder else None, self.language)


@dataclass
class _Pool:
    """The previous index's passages, followed by the new ones."""

    texts: list[str] = field(default_factory=list)
    rows: dict[str, range] = field(default_factory=dict)
    new_spans: list[Span] = field(default_factory=list)


def build(
    recipe: Recipe, documents: list[CorpusDocument], previous: Index | None
) -> Generator[Progress, None, Index]:
    if previous and not previous.texts:
        previous = None
    pool = _Pool(list(previous.texts), previous.rows_by_text()) if previous else _Pool()
    taken_over = len(pool.texts)
    for _ in _split_new(recipe.splitter, documents, pool):
        yield Progress(0, len(documents))

    ranges = [pool.rows[document.text_hash] for document in documents]
    first_rows = [0, *accumulate(map(len, ranges))]
    _check_size(first_rows[-1], 0)
    order = np.fromiter(chain.from_iterable(ranges), np.intp, first_rows[-1])
    texts = [pool.texts[row] for row in order.tolist()]
    characters = sum(map(len, texts))
    _check_size(len(texts), characters)
    spans = np.array(pool.new_spans, np.int32).reshape(-1, 2)
    if previous:
        spans = np.concatenate([previous.spans, spans])

    vectors = words = None
    if recipe.embedder and texts:
        kept = previous.vectors if previous else None
        vectors = yield from _vectors(recipe.embedder, texts, order, kept)
    if recipe.language and texts:
        almost = Progress(len(texts) - 1 if recipe.embedder else 0, len(texts))
        kept_words = previous.words if previous else None
        vocabulary = kept_words.vocabulary if kept_words else Vocabulary(recipe.language)
        counts = [kept_words.counts] if kept_words else []
        for start in range(taken_over, len(pool.texts), _PASSAGES_PER_STEP):
            counts.append(vocabulary.count(pool.texts[start : start + _PASSAGES_PER_STEP]))
            yield almost
        words = _words(vocabulary, counts, order)
    return Index(documents, first_rows, texts, spans[order], vectors, words, characters)


def _split_new(
    splitter: Splitter, documents: list[CorpusDocument], pool: _Pool
) -> Generator[None, None, None]:
    new = list(dict.fromkeys(each.text_hash for each in documents if each.text_hash not in pool.rows))
    characters = 0
    for start in range(0, len(new), _DOCUMENTS_PER_STEP):
        hashes = new[start : start + _DOCUMENTS_PER_STEP]
        texts = load_texts(hashes)
        spans = yield from splitter.split(texts)
        for key in hashes:
            own = spans.get(key, [])
            pool.rows[key] = range(len(pool.texts), len(pool.texts) + len(own))
            pool.texts += [texts[key][first:stop] for first, stop in own]
            pool.new_spans += own
            characters += sum(stop - first for first, stop in own)
            _check_size(len(pool.new_spans), characters)
        yield


def _vectors(
    embedder: Embedder, texts: list[str], order: Rows, kept: NDArray[np.float32] | None
) -> Generator[Progress, None, NDArray[np.float32] | None]:
    # Clipping fills the new rows with a placeholder, and needs no second copy of the matrix.
    vectors = None if kept is None else kept.take(order, axis=0, mode="clip")
    new_rows = np.flatnonzero(order >= (0 if kept is None else len(kept)))
    done = len(texts) - len(new_rows)
    for positions, embeddings in embedder.in_slices([texts[row] for row in new_rows.tolist()]):
        if vectors is None:
            vectors = np.empty((len(texts), embeddings.vectors.shape[1]), np.float32)
        vectors[new_rows[positions]] = embeddings.vectors
        done += len(positions)
        yield Progress(min(done, len(texts) - 1), len(texts))
    return vectors


def _words(vocabulary: Vocabulary, parts: list[csr_array], order: Rows) -> Words:
    width = len(vocabulary.stems)
    widened = [csr_array((p.data, p.indices, p.indptr), shape=(p.shape[0], width)) for p in parts]
    counts = vstack(widened, format="csr")[order]
    return Words(vocabulary, counts, bm25.weigh(counts))


def _check_size(passages: int, characters: int) -> None:
    if passages > MAX_PASSAGES or characters > MAX_CHARACTERS:
        raise SearchError(
            message(
                "The documents make more than %(passages)s passages or %(millions)s million "
                "characters. Choose longer passages, less overlap or fewer documents.",
                passages=MAX_PASSAGES,
                millions=MAX_CHARACTERS // 1_000_000,
            )
        )
