"""Experiments: the list, the form, the standings and the answers side by side."""

from django.contrib import messages
from django.http import HttpRequest, HttpResponse
from django.shortcuts import get_object_or_404, redirect
from django.urls import path, reverse
from django.utils.translation import gettext_lazy as _

from accounts.actors import actor_of
from accounts.roles import Role
from documents.models import Product
from evaluation.experiments.answers import questions_of, side_by_side
from evaluation.experiments.grid import MAX_VARIANTS
from evaluation.experiments.models import Experiment
from evaluation.experiments.standings import standings
from evaluation.experiments.starting import (
    base_config,
    cancel_experiment,
    delete_experiment,
    start_experiment,
)
from evaluation.grading.estimating import estimate_run
from pipelines.models import Pipeline
from web.admin.experiments.form import ExperimentForm
from web.admin.pages import errors_on, page, paginate, render_page
from web.admin.scope import current_product, remember_product
from web.menu import MenuItem, Section

ANSWER_COLUMNS = 3
QUESTIONS_PER_PAGE = 20


@page(Role.VIEWER)
def experiments(request: HttpRequest) -> HttpResponse:
    product = current_product(request)
    rows = paginate(request, Experiment.with_progress().filter(product=product))
    return render_page(
        request, "experiments/list.html", _("Experiments"), product=product, switch=True, page=rows
    )


@page(Role.EDITOR, post=Role.EDITOR)
def add(request: HttpRequest) -> HttpResponse:
    product = current_product(request)
    form = ExperimentForm(product, request.POST or None)
    if form.is_valid():
        with errors_on(form):
            return redirect("experiment", start_experiment(actor_of(request), product, **form.arguments()).pk)
    return render_page(
        request,
        "experiments/form.html",
        _("New experiment"),
        product=product,
        form=form,
        most=MAX_VARIANTS,
        estimate=estimate_run(_like_a_variant(product)),
        submit=_("Start the experiment"),
        cancel_url=reverse("experiments"),
    )


def _like_a_variant(product: Product) -> Pipeline:
    """The live pipeline, whose last run tells how long the passages are, as if it wrote the answers."""
    live = product.pipelines.get(live=True)
    return Pipeline(pk=live.pk, product=product, config=base_config(product).as_json())


@page(Role.VIEWER)
def experiment(request: HttpRequest, pk: int) -> HttpResponse:
    found = get_object_or_404(Experiment.with_progress(), pk=pk)
    return render_page(
        request,
        "experiments/detail.html",
        str(found),
        product=remember_product(request, found.product),
        experiment=found,
        standings=standings(found),
    )


@page(Role.VIEWER)
def answers(request: HttpRequest, pk: int) -> HttpResponse:
    found = get_object_or_404(Experiment, pk=pk)
    rows = sorted(standings(found).rows, key=lambda row: row.variant.number)
    ticked = [row for row in rows if str(row.variant.number) in request.GET.getlist("variant")]
    variants = [row.variant for row in ticked or rows[:ANSWER_COLUMNS]]
    versions = paginate(request, questions_of(variants), QUESTIONS_PER_PAGE)
    return render_page(
        request,
        "experiments/answers.html",
        _("Answers side by side"),
        product=remember_product(request, found.product),
        experiment=found,
        rows=rows,
        variants=variants,
        page=versions,
        questions=side_by_side(list(versions), variants),
    )


@page(post=Role.EDITOR)
def cancel(request: HttpRequest, pk: int) -> HttpResponse:
    cancel_experiment(actor_of(request), get_object_or_404(Experiment, pk=pk))
    return redirect("experiment", pk)


@page(post=Role.EDITOR)
def delete(request: HttpRequest, pk: int) -> HttpResponse:
    delete_experiment(actor_of(request), get_object_or_404(Experiment, pk=pk))
    messages.success(request, _("The experiment has been deleted."))
    return redirect("experiments")


urlpatterns = [
    path("experiments/", experiments, name="experiments"),
    path("experiments/add/", add, name="experiment-add"),
    path("experiments/<int:pk>/", experiment, name="experiment"),
    path("experiments/<int:pk>/answers/", answers, name="experiment-answers"),
    path("experiments/<int:pk>/cancel/", cancel, name="experiment-cancel"),
    path("experiments/<int:pk>/delete/", delete, name="experiment-delete"),
]
menu = [MenuItem(Section.IMPROVE, 20, _("Experiments"), "science", "experiments")]
