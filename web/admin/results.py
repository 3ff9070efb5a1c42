"""One question's result: the expected text beside what came back."""

from typing import Any
from uuid import UUID

from django.http import HttpRequest, HttpResponse
from django.shortcuts import get_object_or_404
from django.urls import path
from django.utils.translation import gettext as _

from accounts.roles import Role
from documents.models import Document
from documents.quotes import SearchableText
from evaluation.runs import labels
from evaluation.runs.describing import describe_results
from evaluation.runs.models import Result
from evaluation.scoring.metrics import TOP
from questions.models import Question
from web.admin.pages import page, render_page
from web.admin.runs import run_title
from web.admin.scope import remember_product

# A pipeline that does not split returns whole documents.
LONGEST_SHOWN = 2500
LEAD_IN = 500


@page(Role.VIEWER)
def result(request: HttpRequest, run_id: UUID, pk: int) -> HttpResponse:
    result = get_object_or_404(Result.objects.select_related("run__product", "version"), run=run_id, pk=pk)
    run = result.run
    remember_product(request, run.product)
    (described,) = describe_results([result])
    pieces, passages = described["evidence"], described["retrieved"]
    names = {each["document"] for each in (*pieces, *passages)} - {None}
    documents = dict(Document.objects.filter(product=run.product, name__in=names).values_list("name", "pk"))
    for each in (*pieces, *passages):
        each["document_pk"] = documents.get(each["document"])
    for rank, passage in enumerate(passages, 1):
        matched = [piece for piece in pieces if piece["rank"] == rank]
        passage.update(rank=rank, matches=bool(matched), parts=_marked(passage["text"] or "", matched))
    question = Question.objects.filter(product=run.product, key=result.key).first()
    return render_page(
        request,
        "runs/result.html",
        _("Result for question %(id)s") % {"id": result.key},
        run=run,
        run_title=run_title(run),
        result=result,
        answer=described["answer"],
        pieces=pieces,
        top=passages[:TOP],
        rest=passages[TOP:],
        has_ranker=bool(run.pipeline_config.get("config", {}).get("ranker") and result.candidates),
        diagnosis=labels.DIAGNOSES.get(result.diagnosis),
        scores=[
            (labels.METRICS[name], result.scores[name]) for name in labels.METRICS if name in result.scores
        ],
        question=question,
        edited=question is not None and _measured(question) != _measured(result.version),
    )


def _measured(question: Any) -> tuple[object, ...]:
    return question.question, question.evidence, question.answerable


def _marked(text: str, pieces: list[dict[str, Any]]) -> list[tuple[str, bool]]:
    """The text in parts, each with whether it is a quote. A long one is cut to the part that matters."""
    searchable = SearchableText(text)
    spans = sorted(filter(None, (next(searchable.spans(piece["quote"] or ""), None) for piece in pieces)))
    position = max(0, spans[0][0] - LEAD_IN) if spans and len(text) > LONGEST_SHOWN else 0
    limit = max(position + LONGEST_SHOWN, spans[0][1] if spans else 0)
    parts = [("… ", False)] if position else []
    for start, end in spans:
        if position < end <= limit:
            parts += [(text[position:start], False), (text[max(position, start) : end], True)]
            position = end
    return [*parts, (text[position:limit] + (" …" if limit < len(text) else ""), False)]


urlpatterns = [
    path("runs/<uuid:run_id>/results/<int:pk>/", result, name="result"),
]
