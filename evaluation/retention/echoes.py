"""Recognising a document's words in texts that do not say where they come from."""

import re
from collections.abc import Iterable, Sequence

from documents.models import Document, Product, Text
from documents.quotes import SearchableText, is_short
from questions.finding import QuoteFinder

# A line's end is within a sentence in a PDF, and ends one in a list or a table, so both cuts are made.
_CUTS = (re.compile(r"[.!?]\s|\n\s*\n"), re.compile(r"[.!?]\s|\n"))
_TEXTS_AT_ONCE = 100


def echoing(product: Product, sources: Sequence[SearchableText], candidates: Iterable[str]) -> set[str]:
    """The candidates that repeat a sentence of the sources which none of the product's documents has."""
    pieces = {piece for source in sources for cut in _CUTS for piece in cut.split(source.text)}
    sentences = (piece.strip(" \t\n.!?#*->|") for piece in pieces)
    finder = QuoteFinder({sentence for sentence in sentences if not is_short(sentence)})
    found = {text: held for text in candidates if (held := set(finder.quotes_in(SearchableText(text))))}
    common = _in_documents(product, set().union(*found.values())) if found else set()
    return {text for text, held in found.items() if held - common}


def contents(hashes: Iterable[str | None]) -> Iterable[str]:
    """Stored texts, holding only a few at a time."""
    return Text.objects.filter(hash__in=hashes).values_list("content", flat=True).iterator(_TEXTS_AT_ONCE)


def _in_documents(product: Product, sentences: set[str]) -> set[str]:
    finder = QuoteFinder(sentences)
    hashes = Document.objects.filter(product=product).values_list("current__text_hash", flat=True)
    return {sentence for text in contents(hashes) for sentence in finder.quotes_in(SearchableText(text))}
