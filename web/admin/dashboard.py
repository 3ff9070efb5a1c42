"""The first page: a product's state, or the steps that lead to its first run."""

from django.http import HttpRequest, HttpResponse
from django.shortcuts import get_object_or_404
from django.urls import path
from django.utils.translation import gettext_lazy as _

from accounts.roles import Role
from documents.corpus import ever_had_documents
from documents.models import Product
from evaluation.runs.state import product_state, product_states
from pipelines.kinds import Kind
from pipelines.models import Pipeline
from questions.sources import has_questions
from web.admin.pages import page, render_page
from web.admin.scope import NoProduct, current_product
from web.menu import MenuItem, Section
from web.overview import overview, stamp


@page(Role.VIEWER)
def dashboard(request: HttpRequest) -> HttpResponse:
    try:
        product = current_product(request)
    except NoProduct:
        return render_page(request, "dashboard/page.html", _("Welcome"), first_steps=True)
    products = list(Product.objects.all())
    states = product_states(products)
    state = states[product.pk]
    context = {"first_steps": not (state.run or state.graded_run), "state": state}
    if context["first_steps"]:
        outside = Pipeline.objects.filter(product=product, live=True).exclude(kind=Kind.BUILTIN).exists()
        context |= {
            "has_source": outside or ever_had_documents(product),
            "has_questions": has_questions(product),
        }
    return render_page(
        request,
        "dashboard/page.html",
        product.name,
        product=product,
        switch=True,
        states=[(each, states[each.pk]) for each in products],
        **context,
    )


@page(Role.VIEWER)
def overview_part(request: HttpRequest, slug: str) -> HttpResponse:
    """What the overview polls. Nothing comes back while nothing has changed."""
    product = get_object_or_404(Product, slug=slug)
    state = product_state(product)
    if stamp(state) == request.GET.get("stamp"):
        return HttpResponse(status=204)
    response = render_page(request, "dashboard/overview.html", "", **overview(product, state))
    if state.run and str(state.run.pk) != request.GET.get("run"):
        response["HX-Trigger-After-Settle"] = "run-published"
    return response


urlpatterns = [
    path("", dashboard, name="dashboard"),
    path("overview/<slug:slug>/", overview_part, name="overview"),
]
menu = [MenuItem(Section.QUALITY, 10, _("Overview"), "monitoring", "dashboard")]
