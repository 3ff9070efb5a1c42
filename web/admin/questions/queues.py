"""Questions that need a decision, one after the other, by keyboard."""

from typing import Any

from django import forms
from django.core.exceptions import ValidationError
from django.db.models import Count
from django.http import Http404, HttpRequest, HttpResponse
from django.shortcuts import render
from django.urls import reverse
from django.utils.translation import gettext_lazy as _

from accounts.actors import actor_of
from accounts.roles import Role
from documents.models import Product
from evaluation.runs.question_results import suggest
from questions.editing import change_question
from questions.parsing import PIECE_RULES
from questions.suggesting import accept
from tenants.errors import Refusal
from web.admin.pages import go_back, page, render_page
from web.admin.questions.links import get_question, list_url, report_saved
from web.admin.scope import current_product
from web.question_filters import state

_QUEUES = {
    "without_evidence": (
        _("Without evidence"),
        _("These questions stay out of the scores until you say where their answer stands."),
    ),
    "evidence_missing": (
        _("Evidence gone"),
        _("This evidence is not in the documents, and counts as a miss. Check the reference answer too."),
    ),
    "chunk_text": (
        _("Quotes on offer"),
        _("Your chatbot returned the text behind these ids. As a quote it stays valid when the ids change."),
    ),
    "draft": (_("Drafts"), _("Claude wrote these questions. No run asks one until you approve it.")),
}
_DECISIONS = {"approve": {"active": True}, "unanswerable": {"answerable": False}}


class DecisionForm(forms.Form):
    revision = forms.IntegerField()
    replaces = forms.IntegerField(required=False, min_value=0)
    decision = forms.ChoiceField(required=False, choices=[(name, name) for name in _DECISIONS])


def queue_tabs(product: Product, current: str = "") -> list[dict[str, Any]]:
    """The queues that have work in them."""
    counts = product.questions.aggregate(
        **{f"in_{kind}": Count("pk", filter=state(product, kind)) for kind in _QUEUES}
    )
    return [
        {"title": title, "count": count, "url": _queue_url(product, kind), "current": kind == current}
        for kind, (title, _intro) in _QUEUES.items()
        if (count := counts[f"in_{kind}"]) or kind == current
    ]


@page(Role.EDITOR)
def queue(request: HttpRequest, kind: str) -> HttpResponse:
    """`start` is the question to go on from. One that still needs work after a decision comes again."""
    if kind not in _QUEUES:
        raise Http404
    product, start = current_product(request), request.GET.get("start", "")[:18]
    waiting = product.questions.filter(state(product, kind)).order_by("pk")
    question = waiting.filter(pk__gte=int(start) if start.isdecimal() else 0).first()
    return render_page(
        request,
        "questions/queue.html",
        _("Questions"),
        product=product,
        switch=True,
        kind=kind,
        intro=_QUEUES[kind][1],
        question=question,
        skipped=0 if question else waiting.count(),
        tabs=queue_tabs(product, kind),
        list_url=list_url(product),
        first_url=_queue_url(product, kind),
        next=question and _queue_url(product, kind, start=question.pk),
        skip_url=question and _queue_url(product, kind, start=question.pk + 1),
    )


@page(Role.EDITOR)
def suggestions(request: HttpRequest, pk: int) -> HttpResponse:
    """A part of a page, fetched apart because the search may take a moment."""
    question = get_question(pk)
    context = {"question": question, "next": request.GET.get("next", ""), "keys": "keys" in request.GET}
    try:
        found = suggest(question)
    except Refusal as error:
        context["trouble"] = error.detail
    else:
        context["suggestions"] = found
        missing = (piece for piece, place in question.placed_evidence().items() if place.missing)
        context["lost"] = next(missing, None)
    return render(request, "questions/suggestions.html", context)


@page(post=Role.EDITOR)
def decide(request: HttpRequest, pk: int) -> HttpResponse:
    question, actor, form = get_question(pk), actor_of(request), DecisionForm(request.POST)
    if not form.is_valid():
        raise ValidationError(_("The form was incomplete. Load the page again."))
    sent = form.cleaned_data
    if sent["decision"]:
        saved = change_question(actor, question, _DECISIONS[sent["decision"]], sent["revision"])
    else:
        piece = {name: request.POST.get(name) for name in PIECE_RULES}
        saved = accept(actor, question, piece, sent["replaces"], sent["revision"])
    report_saved(request, saved)
    return go_back(request, list_url(question.product))


def _queue_url(product: Product, kind: str, **query: int) -> str:
    return reverse("question-queue", args=[kind], query={"product": product.slug, **query})
