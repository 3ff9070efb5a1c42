"""Having Claude draft questions."""

from typing import Any

from django import forms
from django.http import HttpRequest, HttpResponse
from django.shortcuts import get_object_or_404, redirect
from django.urls import reverse
from django.utils.translation import gettext_lazy as _

from accounts.actors import actor_of
from accounts.roles import Role
from questions.drafting.excerpts import MAX_DOCUMENTS, MAX_PER_DOCUMENT, USUAL_DOCUMENTS, USUAL_PER_DOCUMENT
from questions.drafting.starting import cancel_drafting, estimate_drafting, start_drafting
from questions.models import Drafting
from settings_app.claude.asking import NO_KEY, has_key
from settings_app.claude.ledger import usage_of
from web.admin.pages import errors_on, go_back, page, render_page
from web.admin.questions.links import list_url
from web.admin.scope import current_product


class OrderForm(forms.Form):
    per_document = forms.IntegerField(
        label=_("Questions per document"), min_value=1, max_value=MAX_PER_DOCUMENT
    )
    documents = forms.IntegerField(label=_("Documents, at most"), min_value=1, max_value=MAX_DOCUMENTS)


@page(Role.EDITOR, post=Role.EDITOR)
def drafting(request: HttpRequest) -> HttpResponse:
    product = current_product(request)
    form = OrderForm(request.POST or {"per_document": USUAL_PER_DOCUMENT, "documents": USUAL_DOCUMENTS})
    if "start" in request.POST and form.is_valid():
        with errors_on(form):
            start_drafting(actor_of(request), product, **form.cleaned_data)
            return redirect(reverse("drafting", query={"product": product.slug}))
    latest = product.draftings.first()
    context: dict[str, Any] = {"running": latest and latest.status == Drafting.Status.RUNNING}
    if latest:
        context |= {"latest": latest, "spent": float(usage_of(str(latest)).cost)}
    if not context["running"] and form.is_valid():
        documents, estimate = estimate_drafting(product, **form.cleaned_data)
        context |= {"documents": documents, "cost": max(0.01, float(estimate.cost)), "estimate": estimate}
    return render_page(
        request,
        "questions/drafting.html",
        _("Draft with Claude"),
        product=product,
        switch=True,
        form=form,
        no_key=None if has_key() else NO_KEY,
        list_url=list_url(product),
        **context,
    )


@page(post=Role.EDITOR)
def cancel(request: HttpRequest, pk: int) -> HttpResponse:
    cancel_drafting(actor_of(request), get_object_or_404(Drafting, pk=pk))
    return go_back(request, reverse("drafting"))
