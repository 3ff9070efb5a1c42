"""Promoting a pipeline or an experiment's variant, and rolling back."""

from collections.abc import Callable
from functools import partial

from django.contrib import messages
from django.http import HttpRequest, HttpResponse
from django.shortcuts import get_object_or_404, redirect
from django.urls import path
from django.utils.translation import gettext as _

from accounts.actors import actor_of
from accounts.roles import Role
from evaluation.comparison.models import Promotion
from evaluation.comparison.promotion import check, promote, roll_back
from evaluation.experiments.models import Variant
from evaluation.experiments.promoting import pipeline_to_promote, promote_variant
from evaluation.experiments.starting import start_experiment
from pipelines.kinds import Kind
from pipelines.models import Pipeline
from tenants.errors import Conflict
from web.admin.pages import page, render_page


@page(Role.ADMIN, post=Role.ADMIN)
def promote_pipeline(request: HttpRequest, pk: int) -> HttpResponse:
    pipeline = get_object_or_404(Pipeline, pk=pk)
    return _promotion(request, pipeline, partial(promote, actor_of(request), pipeline))


@page(Role.ADMIN, post=Role.ADMIN)
def promote_tried(request: HttpRequest, pk: int, number: int) -> HttpResponse:
    variant = get_object_or_404(Variant, experiment=pk, number=number)
    return _promotion(
        request, pipeline_to_promote(variant), partial(promote_variant, actor_of(request), variant)
    )


def _promotion(request: HttpRequest, pipeline: Pipeline, make_live: Callable[..., object]) -> HttpResponse:
    """A click promotes. Where the gate refuses, this page says why and offers the ways on."""
    product = pipeline.product
    if pipeline.live:
        return redirect("pipeline", pipeline.pk)
    if request.method != "POST":
        kinds = {pipeline.kind, product.pipelines.get(live=True).kind}
        return render_page(
            request,
            "comparison/promote.html",
            _("Make %(pipeline)s live") % {"pipeline": pipeline.slug},
            product=product,
            check=check(pipeline),
            can_evaluate=Kind.SUBMISSION not in kinds,
        )
    if "evaluate" in request.POST:
        experiment = start_experiment(actor_of(request), product, grid={}, pipelines=[pipeline])
        return redirect("experiment", experiment.pk)
    try:
        make_live(force="force" in request.POST)
    except Conflict:
        messages.error(request, _("The pipeline was not promoted."))
        return redirect(request.path)
    return _now_live(request, product.pipelines.get(live=True))


@page(post=Role.ADMIN)
def undo(request: HttpRequest, pk: int) -> HttpResponse:
    promotion = get_object_or_404(Promotion, pk=pk)
    return _now_live(request, roll_back(actor_of(request), promotion.product, promotion=pk))


def _now_live(request: HttpRequest, pipeline: Pipeline) -> HttpResponse:
    messages.success(request, _("%(pipeline)s is now the live pipeline.") % {"pipeline": pipeline.slug})
    return redirect("pipeline", pipeline.pk)


urlpatterns = [
    path("pipelines/<int:pk>/promote/", promote_pipeline, name="pipeline-promote"),
    path("pipelines/promotions/<int:pk>/undo/", undo, name="pipeline-rollback"),
    path("experiments/<int:pk>/variants/<int:number>/promote/", promote_tried, name="variant-promote"),
]
