"""A product's graders: the list, adding one, and each one's form with its trial and history."""

from django.contrib import messages
from django.http import Http404, HttpRequest, HttpResponse
from django.shortcuts import get_object_or_404, redirect
from django.urls import path, reverse
from django.utils.translation import gettext as _
from django.utils.translation import gettext_lazy

from accounts.actors import actor_of
from accounts.roles import Role
from evaluation.runs.state import graded
from graders.applying import try_grader
from graders.editing import delete_grader, graders_of, save_grader
from graders.kinds import KINDS
from graders.models import Grader
from settings_app.claude.ledger import spent_this_month
from settings_app.models import TenantSettings
from web.admin.graders.forms import GraderForms
from web.admin.pages import errors_on, page, render_page
from web.admin.scope import current_product, remember_product
from web.menu import MenuItem, Section

HISTORY = 20


@page(Role.VIEWER)
def graders(request: HttpRequest) -> HttpResponse:
    product, settings = current_product(request), TenantSettings.load()
    run = graded().filter(product=product).first()
    rows = [
        (grader, run.grader_metrics.get(grader.slug) if run else None)
        for grader in sorted(graders_of(product), key=lambda grader: not grader.active)
    ]
    return render_page(
        request,
        "graders/list.html",
        _("Graders"),
        product=product,
        switch=True,
        run=run,
        checks=[row for row in rows if not row[0].definition.judge],
        judges=[row for row in rows if row[0].definition.judge],
        has_key=bool(settings.anthropic_api_key),
        judge_model=settings.eval_judge_model,
        budget=settings.eval_monthly_budget,
        spent=spent_this_month(),
    )


@page(Role.EDITOR)
def choose(request: HttpRequest) -> HttpResponse:
    kinds = sorted(KINDS.items(), key=lambda item: item[1].judge is None)
    return render_page(
        request,
        "graders/choose.html",
        _("Add a grader"),
        product=current_product(request),
        kinds=[item for item in kinds if not item[1].built_in],
        built_in=[item for item in kinds if item[1].built_in],
    )


@page(Role.EDITOR, post=Role.EDITOR)
def add(request: HttpRequest, kind: str) -> HttpResponse:
    """`?name=` and options such as `?criterion=` fill in the form."""
    if kind not in KINDS:
        raise Http404
    given = {name: request.GET[name] for name in KINDS[kind].form.base_fields if name in request.GET}
    given.pop("examples", None)
    new = Grader(product=current_product(request), kind=kind, name=request.GET.get("name", ""), options=given)
    return _edit(request, new)


@page(Role.VIEWER, post=Role.EDITOR)
def grader(request: HttpRequest, pk: int) -> HttpResponse:
    found = get_object_or_404(Grader, pk=pk)
    remember_product(request, found.product)
    return _edit(request, found)


def _edit(request: HttpRequest, grader: Grader) -> HttpResponse:
    forms, title = GraderForms.of(grader, request.POST or None), grader.title
    verdict = sample = None
    if "try" in request.POST:
        forms.use.fields["name"].required = False
        if forms.read_options(grader) and forms.trial.is_valid():
            with errors_on(forms.trial):
                sample = forms.trial.sample()
                verdict = try_grader(actor_of(request), grader, sample)
    elif request.method == "POST" and forms.read_all(grader):
        with errors_on(forms.use):
            save_grader(actor_of(request), grader)
            messages.success(request, _("“%(name)s” is saved.") % {"name": grader.title})
            return redirect("graders")
    runs = graded().filter(product=grader.product, grader_metrics__has_key=grader.slug)
    return render_page(
        request,
        "graders/form.html",
        title,
        product=grader.product,
        grader=grader,
        forms=forms,
        verdict=verdict,
        sample=sample,
        history=[(run, run.grader_metrics[grader.slug]) for run in runs[:HISTORY]],
    )


@page(Role.EDITOR, post=Role.EDITOR)
def delete(request: HttpRequest, pk: int) -> HttpResponse:
    found = get_object_or_404(Grader, pk=pk)
    if request.method == "POST":
        delete_grader(actor_of(request), found)
        messages.success(request, _("“%(name)s” is deleted.") % {"name": found.title})
        return redirect("graders")
    return render_page(
        request,
        "parts/form_page.html",
        _("Delete “%(name)s”?") % {"name": found.title},
        intro=_("Its verdicts in past runs stay."),
        submit=_("Delete"),
        danger=True,
        cancel_url=reverse("grader", args=[pk]),
    )


urlpatterns = [
    path("graders/", graders, name="graders"),
    path("graders/add/", choose, name="grader-choose"),
    path("graders/add/<slug:kind>/", add, name="grader-add"),
    path("graders/<int:pk>/", grader, name="grader"),
    path("graders/<int:pk>/delete/", delete, name="grader-delete"),
]
menu = [MenuItem(Section.ANSWERS, 10, gettext_lazy("Graders"), "fact_check", "graders")]
