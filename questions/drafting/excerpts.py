"""Choosing the texts that questions are drafted from."""

from dataclasses import dataclass
from math import ceil

from documents.models import Product
from questions.coverage import coverage_of
from questions.models import Drafting

USUAL_DOCUMENTS, MAX_DOCUMENTS = 50, 200
USUAL_PER_DOCUMENT, MAX_PER_DOCUMENT = 3, 10
_LONGEST = 12_000
_SHORTEST = 80
_UNANSWERABLE_EVERY = 5


@dataclass(frozen=True)
class Excerpt:
    """`round` differs after each completed drafting, so rejected drafts do not simply come back."""

    document: str
    text_hash: str
    start: int
    end: int
    answerable: int
    unanswerable: int
    round: int


def choose_excerpts(product: Product, per_document: int, most_documents: int) -> list[Excerpt]:
    """From documents that no question tests and no draft waits for. A long one is sampled evenly."""
    waiting = product.questions.filter(draft=True).values_list("places", flat=True)
    documents = (
        coverage_of(product)
        .untested.exclude(name__in={name for places in waiting for name, _missing in places if name})
        .filter(current__characters__gte=_SHORTEST)
        .order_by("name")
        .values_list("name", "current__text_hash", "current__characters")
    )
    number = product.draftings.filter(status=Drafting.Status.COMPLETED).count() + 1
    excerpts, asked = [], 0
    for name, text_hash, length in documents[:most_documents]:
        parts = min(per_document, ceil(length / _LONGEST))
        for part in range(parts):
            start, end = length * part // parts, length * (part + 1) // parts
            margin = max(0, end - start - _LONGEST) // 2
            wanted = len(range(part, per_document, parts))
            extra = ceil((asked + wanted) / _UNANSWERABLE_EVERY) - ceil(asked / _UNANSWERABLE_EVERY)
            asked += wanted
            excerpts.append(Excerpt(name, text_hash, start + margin, end - margin, wanted, extra, number))
    return excerpts
