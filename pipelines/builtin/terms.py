"""Turns text into the stems that BM25 counts, in the product's language."""

import re
import unicodedata
from collections.abc import Sequence
from itertools import chain

import numpy as np
import Stemmer
from scipy.sparse import csr_array

_WORD = re.compile(r"\w\w+|\d")
# Capital I is i or ı depending on the keyboard, and people type Turkish without its marks.
_PLAIN_TURKISH = str.maketrans("ışğçöüâîû", "isgcouaiu")
_BYTES_PER_WORD = 200


class Vocabulary(dict[str, int]):
    """Maps each word of the corpus to the number of its stem, stemming it only once."""

    def __init__(self, language: str) -> None:
        super().__init__()
        self.language = language
        self.stems: dict[str, int] = {}
        try:
            self._stemmer = Stemmer.Stemmer(language, 0)
        except KeyError:
            self._stemmer = None  # Snowball does not know every language; words then count whole.

    def __missing__(self, word: str) -> int:
        number = self[word] = self.stems.setdefault(self._stem(word), len(self.stems))
        return number

    def count(self, texts: Sequence[str]) -> csr_array:
        """How often each stem (column) occurs in each text (row). New stems get new columns."""
        rows = [list(map(self.__getitem__, self._words(text))) for text in texts]
        offsets = np.cumsum([0, *map(len, rows)], dtype=np.int32)
        columns = np.fromiter(chain.from_iterable(rows), np.int32, offsets[-1])
        counts = csr_array(
            (np.ones(len(columns), np.float32), columns, offsets),
            shape=(len(rows), len(self.stems)),
        )
        counts.sum_duplicates()
        return counts

    def known(self, question: str) -> list[int]:
        """The numbers of the question's stems. Questions add nothing to the vocabulary."""
        numbers = (self.stems.get(self._stem(word)) for word in self._words(question))
        return [number for number in numbers if number is not None]

    @property
    def nbytes(self) -> int:
        return len(self) * _BYTES_PER_WORD

    def _words(self, text: str) -> list[str]:
        text = unicodedata.normalize("NFKC", text).replace("\N{SOFT HYPHEN}", "").replace("İ", "i")
        if self.language == "tr":
            text = text.replace("I", "ı")
        return _WORD.findall(text.lower())

    def _stem(self, word: str) -> str:
        stem: str = self._stemmer.stemWord(word) if self._stemmer else word
        if self._stemmer and self.language == "tr":
            # One pass takes "faturalar" to "fatura", but "fatura" to "fatur".
            stem = self._stemmer.stemWord(stem).translate(_PLAIN_TURKISH)
        return stem
