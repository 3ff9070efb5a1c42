"""Type a question, see what the live pipeline returns, and keep the right passage as its evidence."""

from typing import Any

from django import forms
from django.contrib import messages
from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect
from django.urls import path, reverse
from django.utils.translation import gettext_lazy as _

from accounts.actors import actor_of
from accounts.roles import Role
from documents.models import Product
from documents.quotes import fold
from pipelines import interactive
from pipelines.kinds import Kind
from questions.duplicates import similar_questions
from questions.editing import create_question
from questions.limits import MAX_QUESTION_LENGTH, MAX_TEXT_LENGTH
from tenants.errors import Conflict
from web.admin.pages import errors_on, page, render_page
from web.admin.scope import current_product
from web.menu import MenuItem, Section


class SearchForm(forms.Form):
    question = forms.CharField(
        label=_("Ask as a user of the chatbot would"),
        max_length=MAX_QUESTION_LENGTH,
        widget=forms.SearchInput({"autofocus": True, "autocomplete": "off"}),
    )


@page(Role.VIEWER)
def search(request: HttpRequest) -> HttpResponse:
    product = current_product(request)
    form = SearchForm(request.GET if request.GET.get("question") else None)
    found: dict[str, Any] = {}
    if form.is_valid():
        with errors_on(form):
            found = _found(product, form.cleaned_data["question"])
    live = product.pipelines.get(live=True)
    return render_page(
        request,
        "search/search.html",
        _("Search"),
        product=product,
        switch=True,
        form=form,
        pipeline=live,
        stand_in=live.kind == Kind.SUBMISSION,
        **found,
    )


def _found(product: Product, question: str) -> dict[str, Any]:
    passages = interactive.passages_for(product, question)
    held = product.documents.filter(name__in=[each.document for each in passages if each.document])
    document_ids = dict(held.values_list("name", "pk"))
    return {
        "question": question,
        "hits": [(passage, document_ids.get(passage.document or "")) for passage in passages],
        "similar": similar_questions(product, question),
        "longest_quote": MAX_TEXT_LENGTH,
    }


@page(post=Role.EDITOR)
def keep(request: HttpRequest) -> HttpResponse:
    """The evidence is the text that the user marked in the passage, or else the whole passage."""
    product = current_product(request)
    question = request.POST.get("question", "")
    if any(fold(twin.question) == fold(question) for twin in similar_questions(product, question)):
        raise Conflict(_("This is a test question already. Open it to add evidence."))
    evidence = {
        name: request.POST.get(name, "").replace("\r\n", "\n") or None
        for name in ("document", "quote", "chunk_id")
    }
    saved = create_question(actor_of(request), product, {"question": question, "evidence": [evidence]})
    messages.success(
        request, _("“%(question)s” is now a test question.") % {"question": saved.question.question}
    )
    for warning in saved.warnings:
        messages.warning(request, warning)
    return redirect(reverse("search", query={"product": product.slug}))


urlpatterns = [
    path("search/", search, name="search"),
    path("search/keep/", keep, name="search-keep"),
]
menu = [MenuItem(Section.CONTENT, 30, _("Search"), "search", "search")]
