"""The list of a product's questions, and actions on many at once."""

from typing import Any

from django import forms
from django.contrib import messages
from django.core.exceptions import ValidationError
from django.db.models import QuerySet
from django.http import HttpRequest, HttpResponse, QueryDict
from django.utils.translation import gettext_lazy as _
from django.utils.translation import ngettext

from accounts.actors import actor_of
from accounts.roles import Role
from documents.models import Product
from evaluation.runs.question_results import recent_ranks
from questions.editing import BULK_ACTIONS, apply_to_all
from questions.listing import tags_of
from questions.models import Question
from web.admin.pages import go_back, page, paginate, render_page
from web.admin.questions.links import list_url
from web.admin.questions.queues import queue_tabs
from web.admin.scope import current_product
from web.question_filters import filtered_questions

_VIEWS = {
    "": (_("All questions"), {}),
    "active": (_("Active"), {"active": True}),
    "inactive": (_("Inactive"), {"active": False}),
    "failing": (_("Failing in the latest run"), {"failing": True}),
    "evidence_missing": (_("Evidence gone from the documents"), {"evidence_missing": True}),
    "without_evidence": (_("Without evidence"), {"without_evidence": True}),
    "draft": (_("Drafts"), {"draft": True}),
}


class FilterForm(forms.Form):
    search = forms.CharField(required=False)
    tag = forms.CharField(required=False)
    show = forms.ChoiceField(required=False, choices=[(name, view[0]) for name, view in _VIEWS.items()])


def selection(product: Product, parameters: QueryDict) -> tuple[dict[str, Any], QuerySet[Question]]:
    """The filters in these parameters, and the questions that they select."""
    form = FilterForm(parameters)
    if not form.is_valid():
        raise ValidationError(_("This filter is not valid."))
    wanted = form.cleaned_data
    return wanted, filtered_questions(product, wanted | _VIEWS[wanted["show"]][1])


@page(Role.VIEWER)
def question_list(request: HttpRequest) -> HttpResponse:
    product = current_product(request)
    wanted, questions = selection(product, request.GET)
    shown = paginate(request, questions.defer("reference_answer", "record", "places"))
    ranks = recent_ranks(product, list(shown))
    return render_page(
        request,
        "questions/list.html",
        _("Questions"),
        product=product,
        switch=True,
        page=shown,
        rows=[(question, ranks[question.key]) for question in shown],
        wanted=wanted,
        filtered=any(wanted.values()),
        views={name: view[0] for name, view in _VIEWS.items()},
        tags=tags_of(product),
        tabs=queue_tabs(product),
    )


@page(post=Role.EDITOR)
def bulk_action(request: HttpRequest) -> HttpResponse:
    product = current_product(request)
    questions = selection(product, request.POST)[1]
    action = request.POST.get("action", "")
    ticked = [pk for pk in request.POST.getlist("selected") if pk.isdecimal() and len(pk) < 19]
    if action not in BULK_ACTIONS or not (ticked or request.POST.get("everything")):
        raise ValidationError(_("Tick at least one question first."))
    if not request.POST.get("everything"):
        questions = product.questions.filter(pk__in=ticked)
    count = apply_to_all(actor_of(request), product, questions, action, request.POST.get("new_tag", ""))
    if action == "delete":
        message = ngettext("%(count)d question deleted.", "%(count)d questions deleted.", count)
    else:
        message = ngettext("%(count)d question changed.", "%(count)d questions changed.", count)
    messages.success(request, message % {"count": count})
    return go_back(request, list_url(product))
