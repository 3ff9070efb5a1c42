"""The documents page, its actions on several documents, and coverage."""

from django import forms
from django.contrib import messages
from django.http import HttpRequest, HttpResponse
from django.urls import path
from django.utils.translation import gettext as _
from django.utils.translation import gettext_lazy, ngettext

from accounts.actors import actor_of
from accounts.roles import Role
from documents.listing import Shown, find_documents
from documents.switching import delete_documents, switch_documents
from evaluation.demo import HARMFUL_FILE, offers_harmful_upload
from questions.coverage import coverage_of, question_counts
from web.admin.documents.uploading import upload_context
from web.admin.pages import go_back, page, paginate, render_page
from web.admin.scope import current_product
from web.menu import MenuItem, Section


class FilterForm(forms.Form):
    search = forms.CharField(required=False, max_length=200)
    status = forms.ChoiceField(
        required=False,
        choices=[("", gettext_lazy("All")), *(each for each in Shown.choices if each[0] != Shown.READY)],
    )


@page(Role.VIEWER)
def documents(request: HttpRequest) -> HttpResponse:
    product, form = current_product(request), FilterForm(request.GET)
    form.is_valid()
    listed, counts = paginate(request, find_documents(product, **form.cleaned_data)), question_counts(product)
    return render_page(
        request,
        "documents/list.html",
        _("Documents"),
        product=product,
        switch=True,
        form=form,
        filtered=any(form.cleaned_data.values()),
        page=listed,
        rows=[(document, counts.get(document.name, 0)) for document in listed],
        demo_file=offers_harmful_upload(product) and HARMFUL_FILE.name,
        **upload_context(request, product),
    )


@page(post=Role.EDITOR)
def change_documents(request: HttpRequest) -> HttpResponse:
    actor, product, action = actor_of(request), current_product(request), request.POST.get("action")
    ids = [int(each) for each in request.POST.getlist("document") if each.isdecimal() and len(each) < 19]
    if not ids or action not in ("on", "off", "delete"):
        messages.warning(request, _("Select at least one document first."))
        return go_back(request)
    if action == "delete":
        count = delete_documents(actor, product, ids)
        text = ngettext("%(count)s document was deleted.", "%(count)s documents were deleted.", count)
    elif action == "on":
        count = switch_documents(actor, product, ids, True)
        text = ngettext("%(count)s document was switched on.", "%(count)s documents were switched on.", count)
    else:
        count = switch_documents(actor, product, ids, False)
        text = ngettext(
            "%(count)s document was switched off.", "%(count)s documents were switched off.", count
        )
    messages.success(request, text % {"count": count})
    return go_back(request)


@page(Role.VIEWER)
def coverage(request: HttpRequest) -> HttpResponse:
    product = current_product(request)
    found = coverage_of(product)
    return render_page(
        request,
        "documents/coverage.html",
        _("Coverage"),
        product=product,
        switch=True,
        coverage=found,
        page=paginate(request, found.untested),
    )


urlpatterns = [
    path("documents/", documents, name="documents"),
    path("documents/change/", change_documents, name="documents-change"),
    path("documents/coverage/", coverage, name="coverage"),
]
menu = [MenuItem(Section.CONTENT, 10, gettext_lazy("Documents"), "description", "documents")]
