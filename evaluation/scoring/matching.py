"""Whether a passage matches a piece of evidence."""

from bisect import bisect_right
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from functools import cached_property
from itertools import islice
from typing import Protocol

from documents import quotes
from documents.quotes import SearchableText, Span
from pipelines.passages import Passage
from questions.spec import Evidence

ENOUGH_OVERLAP = 200
# The last few letters of a passage equal the first few of a quote by chance.
_LEAST_OVERLAP = 10
_PROBE_WORDS = 12


@dataclass(frozen=True, slots=True)
class HeldDocument:
    text: SearchableText
    page_starts: tuple[int, ...] = ()

    def pages(self, span: Span) -> range:
        first, last = (bisect_right(self.page_starts, i) for i in (span[0], span[1] - 1))
        return range(first, last + 1)

    def pages_of(self, passage: str) -> set[int]:
        """Another program reads a PDF a little differently, so parts of its passage may have to tell."""
        spans = list(self.text.spans(passage))
        if not spans:
            words = passage.split()
            last = max(0, len(words) - _PROBE_WORDS)
            for start in {0, last // 2, last}:
                copies = list(islice(self.text.spans(" ".join(words[start : start + _PROBE_WORDS])), 2))
                spans += copies if len(copies) == 1 else []
        return {page for span in spans for page in self.pages(span)}


class Corpus(Protocol):
    """The documents that we hold. For an outside system there may be none."""

    @property
    def searched(self) -> bool:
        """Whether the pipeline searches exactly these documents, as a built-in one does."""

    def document(self, name: str) -> HeldDocument | None: ...

    def documents_with(self, quote: str) -> Iterable[str]: ...

    def passages(self, document: str) -> Sequence[Passage]: ...

    def searchable(self, passage: str) -> SearchableText:
        """A passage's text. The same ones come back for many questions, so it is worth keeping."""


class Quote:
    """A quote, prepared for comparison with passages."""

    def __init__(self, text: str) -> None:
        folded = quotes.fold(text)
        self._enough = min(ENOUGH_OVERLAP, (len(folded) + 1) // 2)
        self._whole = quotes.squeeze(folded)
        self._head = max(_LEAST_OVERLAP, len(quotes.squeeze(folded[: self._enough])))
        self._tail = max(_LEAST_OVERLAP, len(quotes.squeeze(folded[-self._enough :])))

    def is_in(self, passage: SearchableText) -> bool:
        return next(quotes.occurrences(self._whole, passage.squeezed), None) is not None

    def overlaps(self, passage: SearchableText) -> bool:
        """Whether the passage begins or ends inside the quote, and holds enough of it.

        A stretch shared in the middle of both is not enough: it would accept a changed price.
        """
        text, quote = passage.squeezed, self._whole
        if len(text) < len(quote) and text in quote:
            return len(text) >= _LEAST_OVERLAP and len(quotes.fold(passage.text)) >= self._enough
        return self._ends_inside(text) or self._begins_inside(text)

    def _ends_inside(self, text: str) -> bool:
        head = self._whole[: self._head]
        start = text.find(head, max(0, len(text) - len(self._whole))) if head else -1
        while start >= 0:
            if self._whole.startswith(text[start:]) and not quotes.splits_number(text, start):
                return True
            start = text.find(head, start + 1)
        return False

    def _begins_inside(self, text: str) -> bool:
        tail = self._whole[-self._tail :]
        start = text.find(tail, 0, len(self._whole)) if tail else -1
        while start >= 0:
            end = start + len(tail)
            if self._whole.endswith(text[:end]) and not quotes.splits_number(text, end):
                return True
            start = text.find(tail, start + 1, len(self._whole))
        return False


def is_usable(evidence: Evidence, *, builtin: bool) -> bool:
    """Grade 0 is not evidence, and a chunk id means nothing to a built-in pipeline."""
    has_field = evidence.quote or evidence.document or (evidence.chunk_id and not builtin)
    return evidence.grade > 0 and bool(has_field)


class Matcher:
    """Compares one piece of evidence with passages."""

    def __init__(self, evidence: Evidence, corpus: Corpus) -> None:
        self.evidence = evidence
        self.corpus = corpus
        # A document's name cannot stand in for a quote or a chunk id: any of its passages would pass.
        finer = {"text": evidence.quote, "chunk_id": evidence.chunk_id and not corpus.searched}
        self._needs = [field for field, wanted in finer.items() if wanted] or ["document"]

    def deciding_field(self, passage: Passage) -> str | None:
        """The evidence's field that decides. None where the passage has nothing to compare."""
        if "text" in self._needs and passage.text:
            return "quote"
        if "chunk_id" in self._needs and passage.chunk_id:
            return "chunk_id"
        if "document" in self._needs and passage.document:
            return "document"
        return None

    def matches(self, passage: Passage) -> bool:
        named = self.evidence.document
        if named and passage.document and named != passage.document:
            return False
        match self.deciding_field(passage):
            case "quote":
                return self._matches_quote(self.corpus.searchable(passage.text or ""), passage.document)
            case "chunk_id":
                return self.evidence.chunk_id == passage.chunk_id
            case "document":
                return bool(self._is_on_page(passage))
        return False

    def first_rank(self, passages: Sequence[Passage]) -> int | None:
        return next((rank for rank, p in enumerate(passages, 1) if self.matches(p)), None)

    def missing_fields(self, passages: Sequence[Passage], rank: int | None) -> list[str]:
        """If the passages leave the true rank open, the fields of which they would need one."""
        if passages and not any(map(self.deciding_field, passages)):
            return self._needs
        for passage in passages[:rank]:
            if passage.document and passage.document == self.evidence.document:
                field = self.deciding_field(passage)
                if field is None:
                    return self._needs
                if field == "document" and self._is_on_page(passage) is None:
                    return ["page"]
        return []

    @cached_property
    def held(self) -> HeldDocument | None:
        """The document that the evidence names, where we hold it."""
        return self.corpus.document(self.evidence.document) if self.evidence.document else None

    @cached_property
    def expected(self) -> list[str]:
        """The texts to look for: the quote, a short one's sentences, or none once it is gone."""
        quote = self.evidence.quote or ""
        if self.held is None:
            return [quote]
        held = self.held
        if not quotes.is_short(quote):
            return [quote] if held.text.contains(quote) else []
        spans = held.text.whole_word_spans(quote)
        spans = [span for span in spans if self.evidence.page in held.pages(span)] or spans
        sentences = (quotes.sentence_around(held.text.text, span) for span in spans)
        return list(dict.fromkeys(held.text.text[start:end] for start, end in sentences))

    @cached_property
    def _quotes(self) -> list[Quote]:
        return [Quote(text) for text in self.expected]

    def _matches_quote(self, text: SearchableText, document: str | None) -> bool:
        if any(quote.is_in(text) for quote in self._quotes):
            return True
        if not any(quote.overlaps(text) for quote in self._quotes):
            return False
        # The passage shows only part of the quote. Its document tells whether the rest is there.
        source = self.corpus.document(document) if document and self.held is None else None
        return source is None or source.text.contains(self.evidence.quote or "")

    def _is_on_page(self, passage: Passage) -> bool | None:
        """None where that cannot be told. All of a document without pages counts."""
        page = self.evidence.page
        if page is None:
            return True
        if passage.pages:
            return page in passage.pages
        if self.corpus.searched or (self.held and not self.held.page_starts):
            return True
        pages = self.held.pages_of(passage.text) if self.held and passage.text else None
        return page in pages if pages else None
