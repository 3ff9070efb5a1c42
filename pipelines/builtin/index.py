"""A corpus version, ready to be searched."""

from bisect import bisect_left, bisect_right
from collections.abc import Sequence
from dataclasses import dataclass
from operator import attrgetter
from typing import overload

import numpy as np
from numpy.typing import NDArray
from scipy.sparse import csc_array, csr_array

from documents.corpus import CorpusDocument
from documents.extraction.extracted import PAGE_BREAK
from pipelines.builtin.terms import Vocabulary
from pipelines.passages import Passage

_BYTES_PER_ROW = 400


@dataclass(frozen=True)
class Words:
    vocabulary: Vocabulary
    counts: csr_array
    weights: csc_array


@dataclass(frozen=True)
class Index:
    """A row for each passage, by document name and then position, however it was built."""

    documents: list[CorpusDocument]
    first_rows: list[int]
    """Document n has the rows from `first_rows[n]` up to `first_rows[n + 1]`."""
    texts: list[str]
    spans: NDArray[np.int32]
    vectors: NDArray[np.float32] | None
    words: Words | None
    characters: int

    def passage(self, row: int, score: float | None = None) -> Passage:
        document = self.documents[bisect_right(self.first_rows, row) - 1]
        pages: tuple[int, ...] = ()
        if starts := document.page_starts:
            start, end = self.spans[row].tolist()
            touched = range(bisect_right(starts, start), bisect_left(starts, end) + 1)
            # A page without text holds nothing but the break before the next one.
            pages = tuple(
                n for n in touched if n == len(starts) or starts[n] - starts[n - 1] > len(PAGE_BREAK)
            )
        return Passage(document.name, None, self.texts[row], score, pages)

    def rows_of(self, name: str) -> range:
        place = bisect_left(self.documents, name, key=attrgetter("name"))
        if place == len(self.documents) or self.documents[place].name != name:
            return range(0)
        return range(self.first_rows[place], self.first_rows[place + 1])

    def rows_by_text(self) -> dict[str, range]:
        """Each document text's rows, for the next index to take over."""
        bounds = zip(self.documents, self.first_rows, self.first_rows[1:], strict=False)
        return {each.text_hash: range(first, stop) for each, first, stop in bounds if stop > first}

    @property
    def nbytes(self) -> int:
        """An estimate, on the high side."""
        size = 2 * self.characters + _BYTES_PER_ROW * (len(self.texts) + len(self.documents))
        if self.vectors is not None:
            size += self.vectors.nbytes
        if self.words:
            size += 16 * self.words.counts.nnz + self.words.vocabulary.nbytes
        return size


class Passages(Sequence[Passage]):
    """Rows of an index, made into passages only when they are read."""

    def __init__(self, index: Index, rows: range) -> None:
        self._index = index
        self._rows = rows

    def __len__(self) -> int:
        return len(self._rows)

    @overload
    def __getitem__(self, place: int) -> Passage: ...
    @overload
    def __getitem__(self, place: slice) -> "Passages": ...
    def __getitem__(self, place: int | slice) -> "Passage | Passages":
        if isinstance(place, slice):
            return Passages(self._index, self._rows[place])
        return self._index.passage(self._rows[place])
