"""Checking the judges: the overview, the blind queue, a version's calibration, and importing labels."""

from typing import Any

from django import forms
from django.contrib import messages
from django.db.models import Count
from django.http import HttpRequest, HttpResponse
from django.shortcuts import get_object_or_404, redirect
from django.urls import path, reverse
from django.utils.formats import date_format
from django.utils.timezone import localtime
from django.utils.translation import gettext, ngettext
from django.utils.translation import gettext_lazy as _

from accounts.actors import actor_of
from accounts.roles import Role
from documents.models import Product
from documents.texts import load_texts
from evaluation.grading.models import Grade
from evaluation.grading.samples import samples_of
from evaluation.review.calibration import calibrate
from evaluation.review.importing import import_labels
from evaluation.review.labelling import (
    MAX_NOTE,
    Opinion,
    RefusedLabels,
    delete_label,
    failure_kinds,
    save_labels,
)
from evaluation.review.models import Label
from evaluation.review.queue import waiting
from evaluation.runs.models import Run
from graders.judges.rubrics import RUBRIC_POINTS
from graders.models import GraderVersion
from settings_app.models import TenantSettings
from web.admin.pages import errors_on, go_back, page, paginate, render_page
from web.admin.scope import current_product, remember_product
from web.menu import MenuItem, Section

SHOWN_KINDS = 30
SHOWN_VERSIONS = 12
OFFERED_RUNS = 30


class LabelForm(forms.Form):
    grade = forms.IntegerField(min_value=0, max_value=2**62)
    choice = forms.ChoiceField(choices=[(value, value) for value in ("pass", "fail", *"012345")])
    note = forms.CharField(max_length=MAX_NOTE, required=False)


class ImportForm(forms.Form):
    run = forms.ChoiceField(label=_("The run whose answers were labelled"))
    file = forms.FileField(
        label=_("File"),
        help_text=_(
            "CSV, XLSX or JSON Lines, with the columns id (of the question), grader (its short name) and "
            "verdict (pass or fail). A rubric takes a score from 0 to 5 instead. A note is optional."
        ),
    )

    def __init__(self, product: Product, *args: Any) -> None:
        super().__init__(*args)
        runs = product.runs.filter(details_trimmed=False).exclude(grader_metrics={}).order_by("-created_at")
        self.fields["run"].choices = [  # type: ignore[attr-defined]
            (
                run.pk,
                f"{date_format(localtime(run.created_at), 'SHORT_DATETIME_FORMAT')}, {run.pipeline_slug}",
            )
            for run in runs[:OFFERED_RUNS]
        ]


@page(Role.VIEWER)
def review(request: HttpRequest) -> HttpResponse:
    product, settings = current_product(request), TenantSettings.load()
    judges = GraderVersion.objects.filter(product=product, slug__in=product.grader_set.values("slug"))
    used = (
        product.runs.exclude(grader_metrics={})
        .order_by("-created_at")
        .values_list("grader_metrics", flat=True)
    )
    current = {each["version"] for each in (used.first() or {}).values()}
    # The version last used, which after an undone edit is not the highest.
    versions = sorted(judges.exclude(model=""), key=lambda each: (each.pk in current, each.number))
    newest = {version.slug: version for version in versions}
    counts = dict(waiting(product).order_by().values_list("grader").annotate(count=Count("pk")))
    return render_page(
        request,
        "review/overview.html",
        gettext("Review"),
        product=product,
        switch=True,
        rows=[(calibrate(newest[slug], settings), counts.get(slug, 0)) for slug in sorted(newest)],
        kinds=failure_kinds(product)[:SHOWN_KINDS],
        limits=settings,
    )


@page(Role.EDITOR, post=Role.EDITOR)
def queue(request: HttpRequest, slug: str) -> HttpResponse:
    """One answer at a time. Nothing on this page comes from the judge's verdict."""
    product = current_product(request)
    skipped = int(request.GET["skip"][:6]) if request.GET.get("skip", "").isdecimal() else 0
    here = f"{request.path}?product={product.slug}&skip={skipped}"
    if (form := LabelForm(request.POST or None)).is_valid():
        choice = form.cleaned_data["choice"]
        result = get_object_or_404(Grade, pk=form.cleaned_data["grade"], run__product=product).result
        failed, score = (None, int(choice)) if choice.isdecimal() else (choice == "fail", None)
        opinion = Opinion(result.key, slug, failed, score, form.cleaned_data["note"])
        save_labels(actor_of(request), result.run, [opinion])
        return redirect(here)
    grades = waiting(product).filter(grader=slug)
    grade = grades.select_related("result__version", "version")[skipped:].first()
    mine = Label.objects.filter(product=product, grader=slug, reviewer=actor_of(request).name)
    return render_page(
        request,
        "review/queue.html",
        grade.version.title if grade else gettext("Review"),
        product=product,
        grade_id=grade and grade.pk,
        version=grade and grade.version,
        sample=grade and samples_of([grade.result])[grade.result_id],
        points=grade and RUBRIC_POINTS.get(grade.version.kind),
        left=max(grades.count() - skipped, 1),
        skipped=skipped,
        here=here,
        last=mine.order_by("-created_at").first(),
        kinds=failure_kinds(product)[:SHOWN_KINDS],
    )


@page(post=Role.EDITOR)
def withdraw(request: HttpRequest, pk: int) -> HttpResponse:
    delete_label(actor_of(request), get_object_or_404(Label, pk=pk))
    messages.success(request, gettext("The label is withdrawn."))
    return go_back(request, reverse("review"))


@page(Role.VIEWER)
def calibration(request: HttpRequest, digest: str) -> HttpResponse:
    version = get_object_or_404(GraderVersion.objects.exclude(model=""), pk=digest)
    settings = TenantSettings.load()
    found = calibrate(version, settings)
    shown = paginate(request, found.disagreements, 25)
    grades = version.grades.filter(result__in=[pair.result_id for pair in shown]).select_related(
        "result__version"
    )
    by_result = {grade.result_id: grade for grade in grades}
    answers = load_texts(grade.result.answer or "" for grade in grades)
    versions = GraderVersion.objects.filter(product=version.product, slug=version.slug).exclude(model="")
    return render_page(
        request,
        "review/calibration.html",
        version.title,
        product=remember_product(request, version.product),
        calibration=found,
        limits=settings,
        versions=versions.order_by("-number")[:SHOWN_VERSIONS],
        page=shown,
        rows=[
            (pair, grade := by_result.get(pair.result_id), grade and answers.get(grade.result.answer or ""))
            for pair in shown
        ],
    )


@page(Role.EDITOR, post=Role.EDITOR)
def import_file(request: HttpRequest) -> HttpResponse:
    product = current_product(request)
    form, errors = ImportForm(product, request.POST or None, request.FILES or None), []
    if form.is_valid():
        with errors_on(form):
            try:
                run = Run.objects.get(pk=form.cleaned_data["run"])
                count = import_labels(actor_of(request), run, form.cleaned_data["file"])
            except RefusedLabels as refusal:
                errors = refusal.errors
            else:
                saved = ngettext("%(count)s label is saved.", "%(count)s labels are saved.", count)
                messages.success(request, saved % {"count": count})
                return redirect("review")
    return render_page(
        request,
        "review/import.html",
        gettext("Import labels"),
        form=form,
        errors_by_row=errors,
        graders=[grader for grader in product.grader_set.filter(active=True) if grader.definition.judge],
        submit=gettext("Import"),
        cancel_url=reverse("review"),
    )


urlpatterns = [
    path("review/", review, name="review"),
    path("review/import/", import_file, name="label-import"),
    path("review/queue/<slug:slug>/", queue, name="review-queue"),
    path("review/labels/<int:pk>/withdraw/", withdraw, name="label-withdraw"),
    path("review/versions/<slug:digest>/", calibration, name="calibration"),
]
menu = [MenuItem(Section.ANSWERS, 20, _("Review"), "rate_review", "review")]
