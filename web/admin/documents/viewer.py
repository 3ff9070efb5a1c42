"""One document: its text with passages and evidence, its versions, and what can be done with it."""

from bisect import bisect_right
from dataclasses import dataclass
from itertools import islice
from typing import Any

from django import forms
from django.contrib import messages
from django.core.paginator import Paginator
from django.http import HttpRequest, HttpResponse
from django.shortcuts import get_object_or_404, redirect
from django.urls import path
from django.utils.translation import gettext as _

from accounts.actors import actor_of
from accounts.roles import Role
from documents.layout import Layout, unwrapped
from documents.models import Document, DocumentVersion
from documents.quotes import SearchableText, Span
from documents.switching import delete_documents, roll_back, set_active
from documents.texts import load_texts
from pipelines.interactive import passage_spans
from questions.coverage import questions_about
from questions.models import Question
from tenants.errors import Refusal
from web.admin.pages import go_back, page, render_page
from web.admin.scope import remember_product

MOST_COPIES = 200
MOST_QUESTIONS = 500
MOST_VERSIONS = 50


class PlaceForm(forms.Form):
    """Where to open the document. A value that makes no sense is ignored."""

    version = forms.IntegerField(required=False, min_value=1, max_value=2**31 - 1)
    part = forms.IntegerField(required=False, min_value=1)
    page = forms.IntegerField(required=False, min_value=1)
    quote = forms.CharField(required=False)
    copy = forms.IntegerField(required=False, min_value=1)


@dataclass(frozen=True)
class Tested:
    question: Question
    quote: str | None
    spans: list[Span]


@page(Role.VIEWER)
def viewer(request: HttpRequest, pk: int) -> HttpResponse:
    document = get_object_or_404(Document.with_deleted.select_related("product", "current"), pk=pk)
    form = PlaceForm(request.GET)
    form.is_valid()
    place, versions = form.cleaned_data, document.versions.order_by("-number")
    number = place.get("version")
    version = get_object_or_404(versions, number=number) if number else document.current or versions.first()
    return render_page(
        request,
        "documents/viewer.html",
        document.name,
        product=remember_product(request, document.product),
        document=document,
        version=version,
        versions=versions[:MOST_VERSIONS],
        place=place,
        **(_text_context(document, version, place) if version else {}),
    )


def _text_context(document: Document, version: DocumentVersion, place: dict[str, Any]) -> dict[str, Any]:
    text = SearchableText(load_texts([version.text_hash]).get(version.text_hash, ""))
    try:
        passages = passage_spans(document.product, text.text)
    except Refusal:
        passages = []  # The text is worth reading while the models are busy.
    shown = unwrapped(text.text) if version.pages else text.text
    layout = Layout(shown, version.page_starts, [start for start, _end in passages])
    tested = _tested(document, text)
    found = _copies(text, place.get("quote"))
    copy = min(place.get("copy") or 1, len(found))

    parts, target = layout.parts(), 0
    if found:
        target = found[copy - 1][0]
    elif place.get("page") and version.pages:
        target = version.page_starts[min(place["page"], version.pages) - 1]
    number = place.get("part") or bisect_right(parts, target, key=lambda part: part[0])
    part = Paginator(parts, 1).get_page(number)
    evidence = [span for each in tested for span in each.spans]
    return {
        "part": part,
        "blocks": layout.blocks(part[0], evidence, found[copy - 1 : copy]),
        "passage_count": len(passages),
        "tested": tested,
        "copy": copy,
        "copies": len(found),
    }


def _tested(document: Document, text: SearchableText) -> list[Tested]:
    rows = [
        Tested(question, piece.quote, _copies(text, piece.quote))
        for question in questions_about(document).order_by("-active", "pk")[:MOST_QUESTIONS]
        for piece, place in question.placed_evidence().items()
        if place.document == document.name and piece.grade
    ]
    return sorted(rows, key=lambda row: row.spans[:1])


def _copies(text: SearchableText, quote: str | None) -> list[Span]:
    return list(islice(text.spans(quote), MOST_COPIES)) if quote else []


@page(post=Role.EDITOR)
def switch(request: HttpRequest, pk: int) -> HttpResponse:
    document = get_object_or_404(Document, pk=pk)
    active = request.POST.get("active", "").lower() in ("1", "true", "on")
    set_active(actor_of(request), document, active)
    text = _("%(name)s is switched on.") if active else _("%(name)s is switched off and no longer searched.")
    messages.success(request, text % {"name": document.name})
    return go_back(request)


@page(post=Role.EDITOR)
def put_back(request: HttpRequest, pk: int, number: int) -> HttpResponse:
    roll_back(actor_of(request), get_object_or_404(Document.with_deleted, pk=pk), number)
    messages.success(request, _("Version %(number)s is in use again.") % {"number": number})
    return redirect("document", pk)


@page(post=Role.EDITOR)
def delete(request: HttpRequest, pk: int) -> HttpResponse:
    document = get_object_or_404(Document, pk=pk)
    delete_documents(actor_of(request), document.product, [pk])
    messages.success(request, _("%(name)s was deleted.") % {"name": document.name})
    return redirect("documents")


urlpatterns = [
    path("documents/<int:pk>/", viewer, name="document"),
    path("documents/<int:pk>/switch/", switch, name="document-switch"),
    path("documents/<int:pk>/versions/<int:number>/use/", put_back, name="document-roll-back"),
    path("documents/<int:pk>/delete/", delete, name="document-delete"),
]
