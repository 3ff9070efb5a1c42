"""Starting a run with answers, after its estimate, and reading its grades."""

from uuid import UUID

from django.http import HttpRequest, HttpResponse
from django.shortcuts import get_object_or_404, render
from django.urls import path
from django.utils.translation import gettext as _

from accounts.roles import Role
from documents.texts import load_texts
from evaluation.grading.estimating import estimate_run
from evaluation.grading.reading import answer_cause, failures_first, figures_of, grades_of, overview
from evaluation.runs.models import Run
from graders.editing import graders_of
from pipelines.kinds import Kind
from settings_app.models import TenantSettings
from web.admin.pages import page, paginate, render_page
from web.admin.scope import current_product, remember_product


@page(Role.EDITOR)
def start(request: HttpRequest) -> HttpResponse:
    product, settings = current_product(request), TenantSettings.load()
    pipeline = product.pipelines.get(live=True)
    has_key = bool(settings.anthropic_api_key)
    return render_page(
        request,
        "graders/start.html",
        _("Grade answers"),
        product=product,
        graders=[g for g in graders_of(product) if g.active and (has_key or g.definition.check)],
        estimate=estimate_run(pipeline),
        has_key=has_key,
        generates=pipeline.kind == Kind.BUILTIN,
        submitted=pipeline.kind == Kind.SUBMISSION,
        generator_model=settings.eval_generator_model,
        judge_model=settings.eval_judge_model,
    )


@page(Role.VIEWER)
def answers(request: HttpRequest, run_id: UUID) -> HttpResponse:
    """Failures first. `?grader=` narrows the verdicts to one grader's."""
    run = get_object_or_404(Run, pk=run_id)
    remember_product(request, run.product)
    figures = figures_of(run)
    slug = request.GET["grader"] if request.GET.get("grader") in figures else None
    shown = paginate(request, failures_first(run, slug).prefetch_related("version"), 25)
    by_result = grades_of(list(shown))
    texts = load_texts(result.answer for result in shown)
    rows = [
        {
            "result": result,
            "answer": texts.get(result.answer),
            "cause": answer_cause(result, by_result[result.pk]),
            "grades": [grade for grade in by_result[result.pk] if slug in (None, grade.grader)],
        }
        for result in shown
    ]
    return render_page(
        request,
        "graders/answers.html",
        _("Answers"),
        run=run,
        figures=figures,
        slug=slug,
        page=shown,
        rows=rows,
    )


@page(Role.VIEWER)
def card(request: HttpRequest, run_id: UUID) -> HttpResponse:
    """The run page's card, which refreshes itself while grading goes on."""
    run = get_object_or_404(Run, pk=run_id)
    return render(request, "graders/run.html", {"run": run, "overview": overview(run)})


urlpatterns = [
    path("graders/start/", start, name="run-graded"),
    path("runs/<uuid:run_id>/answers/", answers, name="run-answers"),
    path("runs/<uuid:run_id>/grades/", card, name="run-grades"),
]
