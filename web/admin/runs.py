"""The list of runs, a run's page, and starting and cancelling."""

from typing import Any
from uuid import UUID

from django.contrib import messages
from django.db.models import QuerySet
from django.http import HttpRequest, HttpResponse
from django.shortcuts import get_object_or_404, redirect, render
from django.urls import path
from django.utils.formats import date_format
from django.utils.timezone import localtime
from django.utils.translation import gettext as _
from django.utils.translation import gettext_lazy

from accounts.actors import actor_of
from accounts.roles import Role
from evaluation.runs import labels
from evaluation.runs.cancelling import cancel_run
from evaluation.runs.models import RETRIEVING, WORST_FIRST, Breakdown, Result, Run
from evaluation.runs.question_results import brought_chunk_texts
from evaluation.runs.starting import start_run
from evaluation.scoring.diagnosis import Diagnosis
from evaluation.scoring.levels import digits_to_show, metric_level
from pipelines.describing import facts
from pipelines.kinds import Kind
from pipelines.models import Pipeline
from web.admin.pages import go_back, page, paginate, render_page
from web.admin.scope import current_product, remember_product
from web.menu import MenuItem, Section

GROUPS_SHOWN = 10


@page(Role.VIEWER)
def runs(request: HttpRequest) -> HttpResponse:
    product = current_product(request)
    only_live = "live" in request.GET
    rows = product.runs.filter(live=True) if only_live else product.runs.filter(variant=False)
    listed = paginate(request, rows.order_by("-created_at"))
    return render_page(
        request,
        "runs/list.html",
        _("Runs"),
        product=product,
        switch=True,
        page=listed,
        only_live=only_live,
        busy=any(not each.has_ended for each in listed),
        can_start=not product.pipelines.filter(live=True, kind=Kind.SUBMISSION).exists(),
    )


@page(Role.VIEWER)
def run(request: HttpRequest, run_id: UUID) -> HttpResponse:
    run = get_object_or_404(Run.objects.select_related("product"), pk=run_id)
    remember_product(request, run.product)
    context: dict[str, Any] = {}
    if run.status not in RETRIEVING:
        chosen = {name: request.GET.get(name, "") for name in ("diagnosis", "tag", "document")}
        context = {
            "page": paginate(request, _results(run, **chosen)),
            "filtered": any(chosen.values()),
            "figures": [_figure(run, name) for name in labels.METRICS if name in run.metrics],
            "rough": 0 < run.scored_count < labels.FEW_QUESTIONS,
            "unscored": run.question_count - run.scored_count - run.error_count,
            "has_offers": brought_chunk_texts(run),
            **_misses(run),
        }
    settings = facts(run.kind, run.pipeline_config.get("config", {}))
    return render_page(request, "runs/run.html", run_title(run), run=run, settings=settings, **context)


@page(Role.VIEWER)
def run_progress(request: HttpRequest, run_id: UUID) -> HttpResponse:
    """Polled by the run's page, which reloads once there is more to show than progress."""
    run = get_object_or_404(Run, pk=run_id)
    if run.status not in RETRIEVING and (run.has_ended or run.status != request.GET.get("status")):
        return HttpResponse(headers={"HX-Refresh": "true"})
    return render(request, "runs/progress.html", {"run": run})


@page(post=Role.EDITOR)
def run_start(request: HttpRequest) -> HttpResponse:
    product = current_product(request)
    slug = request.POST.get("pipeline", "").replace("\0", " ")
    run = start_run(
        actor_of(request),
        product,
        pipeline=get_object_or_404(Pipeline, product=product, slug=slug) if slug else None,
        include_generation=request.POST.get("include_generation", "").lower() not in ("", "0", "false"),
    )
    return go_back(request) if request.POST.get("next") else redirect("run", run.pk)


@page(post=Role.EDITOR)
def run_cancel(request: HttpRequest, run_id: UUID) -> HttpResponse:
    run = cancel_run(actor_of(request), get_object_or_404(Run, pk=run_id))
    messages.success(
        request, _("Grading was cancelled.") if run.published_at else _("The run was cancelled.")
    )
    return go_back(request) if request.POST.get("next") else redirect("run", run.pk)


def run_title(run: Run) -> str:
    return _("Run of %(time)s") % {"time": date_format(localtime(run.created_at), "SHORT_DATETIME_FORMAT")}


def _results(run: Run, diagnosis: str, tag: str, document: str) -> QuerySet[Result]:
    results = run.results.all()
    if diagnosis:
        results = results.filter(diagnosis=diagnosis)
    if tag:
        results = results.filter(version__tags__contains=[tag])
    if document:
        results = results.filter(findings__contains=[{"document": document}])
    shown = ("run", "key", "scored", "error", "rank", "diagnosis", "version__question", "version__answerable")
    return results.select_related("version").only(*shown).order_by(*WORST_FIRST)


def _figure(run: Run, name: str) -> dict[str, Any]:
    value, limits = run.metrics[name], run.thresholds.get(name)
    return {
        "label": labels.METRICS[name],
        "value": value,
        "digits": digits_to_show(value, limits) if limits else 2,
        "interval": run.intervals.get(name),
        "limits": limits,
        "level": limits and metric_level(value, limits),
    }


def _misses(run: Run) -> dict[str, Any]:
    stages = [
        {"code": code, "label": label, "count": run.diagnoses[code]}
        for code, label in labels.DIAGNOSES.items()
        if code != Diagnosis.OK and code in run.diagnoses
    ]
    breakdown = (stages and Breakdown.objects.filter(run=run).first()) or Breakdown()

    def worst(rows: list[dict[str, Any]]) -> list[dict[str, Any]]:
        return [row for row in rows if row["missed"]][:GROUPS_SHOWN]

    return {"stages": stages, "by_tag": worst(breakdown.tags), "by_document": worst(breakdown.documents)}


urlpatterns = [
    path("runs/", runs, name="runs"),
    path("runs/start/", run_start, name="run-start"),
    path("runs/<uuid:run_id>/", run, name="run"),
    path("runs/<uuid:run_id>/progress/", run_progress, name="run-progress"),
    path("runs/<uuid:run_id>/cancel/", run_cancel, name="run-cancel"),
]
menu = [MenuItem(Section.QUALITY, 20, gettext_lazy("Runs"), "fact_check", "runs")]
