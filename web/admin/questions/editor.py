"""Adding and changing one question."""

from collections.abc import Callable
from typing import Any

from django.contrib import messages
from django.http import HttpRequest, HttpResponse
from django.shortcuts import get_object_or_404, redirect, render
from django.urls import reverse
from django.utils.translation import gettext as _

from accounts.actors import actor_of
from accounts.roles import Role
from documents.models import Product
from evaluation.runs.question_results import recent_ranks
from questions.duplicates import similar_questions
from questions.editing import (
    EditedMeanwhile,
    EvidenceError,
    Saved,
    change_question,
    create_question,
    delete_question,
)
from questions.inbox import convert
from questions.limits import MAX_QUESTION_LENGTH
from questions.models import Question
from questions.suggesting import bare_chunk_ids
from web.admin.pages import errors_on, go_back, page, render_page
from web.admin.questions.changes import described
from web.admin.questions.forms import EvidenceFormSet, QuestionForm
from web.admin.questions.links import get_question, list_url, report_saved
from web.admin.scope import current_product, remember_product

_OFFERED_NAMES = 1_000
_SHOWN_EDITS = 30


@page(Role.EDITOR, post=Role.EDITOR)
def add(request: HttpRequest) -> HttpResponse:
    """The address may give `question`, `document`, `quote` and `page`, or an entry of the `inbox`."""
    product, actor, given = current_product(request), actor_of(request), request.GET
    entry = given.get("inbox", "")[:18]
    item = get_object_or_404(product.inbox, pk=entry) if entry.isdecimal() else None

    def save(data: dict[str, Any], _revision: int | None) -> Saved:
        return convert(actor, item, data) if item else create_question(actor, product, data)

    initial = {"question": item.question if item else given.get("question")}
    piece = {name: given.get(name) for name in ("document", "quote", "page")}
    return _edit(request, product, None, save, initial, [piece], inbox_item=item)


@page(Role.VIEWER, post=Role.EDITOR)
def change(request: HttpRequest, pk: int) -> HttpResponse:
    question = get_question(pk)
    product = remember_product(request, question.product)

    def save(data: dict[str, Any], revision: int | None) -> Saved:
        return change_question(actor_of(request), question, data, revision)

    initial = QuestionForm.initial_for(question.spec()) | {"revision": question.revision}
    places = question.placed_evidence().values()
    pieces = [piece | {"missing": at.missing} for piece, at in zip(question.evidence, places, strict=True)]
    return _edit(
        request,
        product,
        question,
        save,
        initial,
        pieces or [{}],
        ranks=recent_ranks(product, [question])[question.key],
        edits=[(edit, described(edit.changes)) for edit in question.edits.all()[:_SHOWN_EDITS]],
        has_offers=question.evidence_missing or bare_chunk_ids(question) or not question.evidence,
    )


@page(post=Role.EDITOR)
def delete(request: HttpRequest, pk: int) -> HttpResponse:
    question = get_question(pk)
    delete_question(actor_of(request), question)
    messages.success(request, _("The question was deleted. Past runs keep it."))
    return go_back(request) if request.POST.get("next") else redirect(list_url(question.product))


@page(Role.EDITOR)
def similar(request: HttpRequest) -> HttpResponse:
    """Near-duplicates of what is being typed."""
    text, own = request.GET.get("question", "")[:MAX_QUESTION_LENGTH], request.GET.get("own", "")
    found = similar_questions(current_product(request), text, int(own[:18]) if own.isdecimal() else None)
    return render(request, "questions/similar.html", {"similar": found})


def _edit(
    request: HttpRequest,
    product: Product,
    question: Question | None,
    save: Callable[[dict[str, Any], int | None], Saved],
    initial: dict[str, Any],
    pieces: list[dict[str, Any]],
    **context: Any,
) -> HttpResponse:
    sent = request.POST.copy() if request.method == "POST" else None
    form = QuestionForm(sent, initial=initial)
    evidence: Any = EvidenceFormSet(sent, initial=None if sent else pieces, prefix="evidence")
    if sent and form.is_valid() and evidence.is_valid():
        revision = form.cleaned_data["revision"]
        with errors_on(form):
            try:
                saved = save(form.fields_to_save() | {"evidence": evidence.pieces()}, revision)
            except EvidenceError as error:
                evidence.show(error.remarks)
            except EditedMeanwhile as error:
                # The user now sees what the other one did, so saving again is a decision.
                sent["revision"] = str(error.extra["revision"])
                missed = question.edits.filter(revision__gt=revision) if question else []
                context["missed"] = [(edit, described(edit.changes)) for edit in missed]
                context["conflict"] = True
            else:
                report_saved(request, saved)
                return _onwards(request, product)
    names = product.documents.order_by("name").values_list("name", flat=True)[:_OFFERED_NAMES]
    return render_page(
        request,
        "questions/form.html",
        _("Question") if question else _("New question"),
        product=product,
        question=question,
        form=form,
        evidence=evidence,
        document_names=names,
        list_url=list_url(product),
        next=request.POST.get("next") or request.GET.get("next") or list_url(product),
        **context,
    )


def _onwards(request: HttpRequest, product: Product) -> HttpResponse:
    if "another" in request.POST:
        return redirect(reverse("admin:questions_question_add", query={"product": product.slug}))
    return go_back(request, list_url(product))
