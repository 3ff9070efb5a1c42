"""Import with its preview, export, and the template."""

from typing import Any
from uuid import UUID

from django import forms
from django.contrib import messages
from django.http import Http404, HttpRequest, HttpResponse
from django.shortcuts import redirect
from django.utils.translation import get_language
from django.utils.translation import gettext_lazy as _

from accounts.actors import actor_of
from accounts.roles import Role
from documents.limits import MEGABYTE
from questions.exporting import CONTENT_TYPES, export, template
from questions.importing import import_questions, keep_for_preview, receive
from questions.limits import MAX_FILE_BYTES, MAX_QUESTIONS, MAX_REPORTED
from questions.listing import exportable
from questions.models import PendingImport
from questions.planning import Plan
from questions.readers.formats import FIELD_LABELS
from tenants.errors import Conflict
from web.admin.pages import errors_on, page, render_page
from web.admin.questions.changes import described, evidence_lines
from web.admin.questions.links import list_url
from web.admin.questions.listing import selection
from web.admin.scope import current_product
from web.question_files import question_file

_PREVIEWED = 100


class UploadForm(forms.Form):
    file = forms.FileField(
        label=_("File with questions"), help_text=_("Excel (XLSX, XLS), ODS, CSV, JSON or JSON Lines.")
    )
    qrels = forms.FileField(
        label=_("Judgments file"), help_text=_("The qrels that belong to BEIR queries."), required=False
    )


@page(Role.EDITOR, post=Role.EDITOR)
def upload(request: HttpRequest) -> HttpResponse:
    product = current_product(request)
    form = UploadForm(request.POST, request.FILES) if request.method == "POST" else UploadForm()
    if form.is_valid():
        with errors_on(form):
            pending = receive(product, form.cleaned_data["file"], form.cleaned_data["qrels"])
            keep_for_preview(pending)
            return redirect("question-preview", pending.pk)
    return render_page(
        request,
        "questions/import.html",
        _("Import questions"),
        product=product,
        switch=True,
        form=form,
        list_url=list_url(product),
        megabytes=MAX_FILE_BYTES // MEGABYTE,
        most_questions=MAX_QUESTIONS,
    )


@page(Role.EDITOR, post=Role.EDITOR)
def preview(request: HttpRequest, pk: UUID) -> HttpResponse:
    pending = PendingImport.objects.select_related("product").filter(pk=pk).first()
    if pending is None:
        messages.warning(request, _("This preview is no longer there. Choose the file again."))
        return redirect("question-import")
    actor, sent = actor_of(request), request.POST
    offered = zip(sent.getlist("header"), sent.getlist("field"), sent.getlist("guess"), strict=False)
    columns = {header: field for header, field, guess in offered if field != guess}
    plan = None
    if "confirm" in sent:
        try:
            plan = import_questions(actor, pending, columns=columns, previewed=sent["confirm"])
        except Conflict as error:
            messages.warning(request, error.detail)
        if plan and not plan.reading.errors:
            pending.delete()
            message = _("Imported. New: %(created)d, changed: %(updated)d, unchanged: %(unchanged)d.")
            messages.success(request, message % plan.counts())
            return redirect(list_url(pending.product))
    plan = plan or import_questions(actor, pending, columns=columns, dry_run=True)
    context = _previewed(plan, columns)
    return render_page(request, "questions/preview.html", _("Check the import"), pending=pending, **context)


@page(Role.VIEWER)
def export_file(request: HttpRequest) -> HttpResponse:
    product, kind = current_product(request), request.GET.get("kind", "xlsx")
    if kind not in CONTENT_TYPES:
        raise Http404
    specs = exportable(selection(product, request.GET)[1])
    return question_file(export(specs, kind, get_language()), f"{product.slug}-questions", kind)


@page(Role.VIEWER)
def template_file(request: HttpRequest) -> HttpResponse:
    kind = "csv" if request.GET.get("kind") == "csv" else "xlsx"
    return question_file(template(kind, get_language()), "questions", kind)


def _previewed(plan: Plan, assigned: dict[str, str]) -> dict[str, Any]:
    reading = plan.reading
    # What would be overwritten matters most, so it comes first.
    steps = sorted((s for s in plan.steps if s.action != "unchanged"), key=lambda s: s.action != "updated")
    columns = [
        # No field is called "?", so an assignment stays one on the next round.
        {"header": header, "example": example, "field": field, "guess": "?" if header in assigned else field}
        for header, column, example in zip(reading.headers, reading.columns, reading.examples, strict=True)
        for field in [column.field if column else ""]
        if header
    ]
    return {
        "reading": reading,
        "counts": plan.counts(),
        "refused": len({problem.row for problem in reading.errors if problem.row}),
        "errors": reading.errors[:MAX_REPORTED],
        "warnings": reading.warnings[:MAX_REPORTED],
        "columns": columns,
        "needs_columns": any(not problem.row for problem in reading.errors)
        or any(problem.column and not problem.row for problem in reading.warnings),
        "fields": FIELD_LABELS,
        "steps": [
            (step, described(step.changes), evidence_lines(step.revision.spec.to_json()["evidence"]))
            for step in steps[:_PREVIEWED]
        ],
        "further_steps": max(0, len(steps) - _PREVIEWED),
        "fingerprint": plan.fingerprint(),
    }
