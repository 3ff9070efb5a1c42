"""The filters of the question list, which the admin and the API share."""

from collections.abc import Mapping
from typing import Any

from django.db.models import Q, QuerySet

from documents.models import Product
from evaluation.runs.question_results import failing, with_chunk_texts
from questions.listing import WITHOUT_EVIDENCE, matching
from questions.models import Question

_STORED = {
    "active": Q(active=True),
    "draft": Q(draft=True),
    "answerable": Q(answerable=True),
    "evidence_missing": Q(evidence_missing=True),
    "without_evidence": WITHOUT_EVIDENCE,
}
_FROM_RUNS = {"failing": failing, "chunk_text": with_chunk_texts}
STATES = (*_STORED, *_FROM_RUNS)


def filtered_questions(product: Product, wanted: Mapping[str, Any]) -> QuerySet[Question]:
    """`search` and `tag` are text. Each of `STATES` is true, false or absent."""
    questions = product.questions.order_by("pk")
    if wanted.get("search"):
        questions = matching(questions, wanted["search"])
    if wanted.get("tag"):
        questions = questions.filter(tags__contains=[wanted["tag"]])
    for name in STATES:
        if wanted.get(name) is not None:
            selected = state(product, name)
            questions = questions.filter(selected if wanted[name] else ~selected)
    return questions


def state(product: Product, name: str) -> Q:
    return _FROM_RUNS[name](product) if name in _FROM_RUNS else _STORED[name]
