"""Two runs side by side, and the pinned baseline."""

from typing import Any
from uuid import UUID

from django import forms
from django.contrib import messages
from django.http import Http404, HttpRequest, HttpResponse
from django.shortcuts import get_object_or_404
from django.urls import path
from django.utils.formats import date_format
from django.utils.timezone import localtime
from django.utils.translation import gettext_lazy as _

from accounts.actors import actor_of
from accounts.roles import Role
from documents.models import Product
from evaluation.comparison import sentences
from evaluation.comparison.baselines import baseline_for, pin, pinned_run, unpin
from evaluation.comparison.comparing import Comparison, compare
from evaluation.comparison.reasons import reasons
from evaluation.runs.labels import METRICS
from evaluation.runs.models import Result, Run
from evaluation.runs.state import published
from web.admin.pages import go_back, page, paginate, render_page
from web.admin.scope import current_product, remember_product
from web.menu import MenuItem, Section
from web.templatetags.avs import score

RUNS_OFFERED = 100


class ChoiceOfRuns(forms.Form):
    run = forms.UUIDField(required=False)
    baseline = forms.UUIDField(required=False)


@page(Role.VIEWER)
def comparison(request: HttpRequest) -> HttpResponse:
    choice = ChoiceOfRuns(request.GET)
    if not choice.is_valid():
        raise Http404
    run, baseline = (pk and get_object_or_404(Run, pk=pk) for pk in choice.cleaned_data.values())
    product = remember_product(request, run.product) if run else current_product(request)
    offered = list(
        Run.objects.filter(product=product, scored_count__gt=0).order_by("-created_at")[:RUNS_OFFERED]
    )
    run = run or published().filter(product=product).first() or next(iter(offered), None)
    context: dict[str, Any] = {"product": product, "switch": True}
    if run:
        baseline, pinned = baseline or baseline_for(run), pinned_run(product)
        offered += {each for each in (run, baseline, pinned) if each} - set(offered)
        context |= _details(request, compare(run, baseline))
        context |= {"pinned": pinned, "choices": [(each.pk, _label(each)) for each in offered]}
    return render_page(request, "comparison/compare.html", _("Compare runs"), **context)


def _details(request: HttpRequest, found: Comparison) -> dict[str, Any]:
    improved = request.GET.get("show") == "improved"
    regressions = {each.move.key: each for each in found.regressed}
    moves = paginate(request, found.improved if improved else [each.move for each in found.regressed])
    results = Result.objects.filter(run=found.candidate, key__in=[move.key for move in moves])
    by_key = {row["key"]: row for row in results.values("key", "pk", "version__question")}
    return {
        "comparison": found,
        "run": found.candidate,
        "baseline": found.baseline,
        "reasons": reasons(found),
        "conclusion": sentences.conclusion(found),
        "cause": sentences.cause(found),
        "changes": sentences.changes(found.changed),
        "metrics": [(METRICS[name], difference) for name, difference in found.metrics.items()],
        "improved": improved,
        "page": moves,
        "moves": [(move, by_key[move.key], regressions.get(move.key)) for move in moves],
    }


def _label(run: Run) -> str:
    parts = [
        date_format(localtime(run.created_at), "SHORT_DATETIME_FORMAT"),
        run.pipeline_slug,
        run.commit[:8],
        f"Recall@5 {score(run.metrics.get('recall_at_5'))}",
    ]
    return " · ".join(filter(None, parts))


@page(post=Role.ADMIN)
def pin_baseline(request: HttpRequest, run_id: UUID) -> HttpResponse:
    run = get_object_or_404(Run, pk=run_id)
    pin(actor_of(request), run.product, run)
    messages.success(request, _("The gate now compares every run with this one."))
    return go_back(request)


@page(post=Role.ADMIN)
def unpin_baseline(request: HttpRequest, product: str) -> HttpResponse:
    unpin(actor_of(request), get_object_or_404(Product, slug=product))
    messages.success(request, _("The gate now compares each run with the live run before it."))
    return go_back(request)


urlpatterns = [
    path("compare/", comparison, name="compare"),
    path("compare/pin/<uuid:run_id>/", pin_baseline, name="baseline-pin"),
    path("compare/unpin/<slug:product>/", unpin_baseline, name="baseline-unpin"),
]
menu = [MenuItem(Section.IMPROVE, 30, _("Compare runs"), "compare_arrows", "compare")]
