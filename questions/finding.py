"""Looking documents and quotes up in a product's corpus."""

import re
from collections import defaultdict
from collections.abc import Collection, Iterator
from itertools import islice

from ahocorasick_rs import AhoCorasick

from documents.corpus import CorpusDocument
from documents.models import Document, Product
from documents.quotes import SearchableText, fold, occurrences, squeeze
from documents.texts import load_texts

_TEXTS_AT_ONCE = 100
_PROBE_LENGTH = 48
_SHORTEST_PROBE = 4
_ABSOLUTE = re.compile(r"(?:[a-z]:|\.{1,2}|~)?/")
_EXTENSION = re.compile(r"\.[a-z][a-z0-9]{1,7}$")


def resolve_names(product: Product, typed: Collection[str]) -> dict[str, list[str]]:
    """The documents that each name may mean: "preisliste" fits "2026/Preisliste.pdf"."""
    names = Document.objects.filter(product=product).values_list("name", flat=True)
    found = {name: [name] for name in names.filter(name__in=typed)} if typed else {}
    if len(found) == len(typed):
        return found
    spellings: list[dict[str, list[str]]] = [defaultdict(list) for _ in range(4)]
    for name in names.order_by("name"):
        path = fold(name)
        forms = (path, _last(path), _EXTENSION.sub("", path), _EXTENSION.sub("", _last(path)))
        for index, form in zip(spellings, forms, strict=True):
            index[form].append(name)
    for name in set(typed) - found.keys():
        path = fold(name).replace("\\", "/")
        if _ABSOLUTE.match(path):
            # A place on the author's own computer, of which only the file name can be known here.
            path = _last(path)
        found[name] = next((index[path] for index in spellings if path in index), [])
    return found


def read_documents(
    documents: Collection[CorpusDocument],
) -> Iterator[tuple[CorpusDocument, SearchableText]]:
    """Each document with its text, holding only a few texts at a time."""
    remaining = iter(documents)
    while batch := list(islice(remaining, _TEXTS_AT_ONCE)):
        texts = load_texts(document.text_hash for document in batch)
        for document in batch:
            yield document, SearchableText(texts.get(document.text_hash, ""))


class QuoteFinder:
    """Tells which of many quotes a text holds, in one pass over the text."""

    def __init__(self, quotes: Collection[str]) -> None:
        self._by_probe: dict[str, list[tuple[str, str]]] = defaultdict(list)
        for quote in quotes:
            squeezed = squeeze(quote)
            middle = max(0, (len(squeezed) - _PROBE_LENGTH) // 2)
            self._by_probe[squeezed[middle : middle + _PROBE_LENGTH]].append((quote, squeezed))
        # A probe of a few letters would be reported at every other position.
        self._tiny = [probe for probe in self._by_probe if len(probe) < _SHORTEST_PROBE]
        self._automaton = AhoCorasick(
            [probe for probe in self._by_probe if len(probe) >= _SHORTEST_PROBE],
            store_patterns=True,
        )

    def quotes_in(self, text: SearchableText) -> Iterator[str]:
        probes = set(self._automaton.find_matches_as_strings(text.squeezed, overlapping=True))
        for probe in probes.union(self._tiny):
            for quote, squeezed in self._by_probe[probe]:
                if next(occurrences(squeezed, text.squeezed), None) is not None:
                    yield quote


def _last(path: str) -> str:
    return path.rpartition("/")[2]
