"""The filters of the question list, which the admin and the API share."""

from collections.abc import Mapping
from typing import Any

from django.db.models import Q, QuerySet

from documents.models import Product
from evaluation.runs.question_results import failing
from questions.listing import WITHOUT_EVIDENCE, matching
from questions.models import Question

_STATES = {
    "active": Q(active=True),
    "draft": Q(draft=True),
    "answerable": Q(answerable=True),
    "evidence_missing": Q(evidence_missing=True),
    "without_evidence": WITHOUT_EVIDENCE,
}


def filtered_questions(product: Product, wanted: Mapping[str, Any]) -> QuerySet[Question]:
    """`search` and `tag` are text. `failing` and the states are true, false or absent."""
    questions = product.questions.order_by("pk")
    if wanted.get("search"):
        questions = matching(questions, wanted["search"])
    if wanted.get("tag"):
        questions = questions.filter(tags__contains=[wanted["tag"]])
    states = _STATES if wanted.get("failing") is None else {**_STATES, "failing": failing(product)}
    for name, condition in states.items():
        if wanted.get(name) is not None:
            questions = questions.filter(condition if wanted[name] else ~condition)
    return questions
