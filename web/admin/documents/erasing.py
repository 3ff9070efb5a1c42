"""Erasing a document, after a confirmation."""

from django import forms
from django.contrib import messages
from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect
from django.urls import path, reverse
from django.utils.translation import gettext as _
from django.utils.translation import gettext_lazy

from accounts.actors import actor_of
from accounts.roles import Role
from evaluation.retention.erasing import erase_document
from web.admin.pages import errors_on, page, render_page
from web.admin.scope import current_product


class ErasureForm(forms.Form):
    document = forms.CharField(
        label=gettext_lazy("Document"),
        max_length=1000,
        help_text=gettext_lazy("Its full name. It may be a deleted one, or one of your own system."),
    )
    understood = forms.BooleanField(label=gettext_lazy("I understand that this cannot be undone."))


@page(Role.ADMIN, post=Role.ADMIN)
def erase(request: HttpRequest) -> HttpResponse:
    product = current_product(request)
    form = ErasureForm(request.POST or None, initial={"document": request.GET.get("document")})
    if form.is_valid():
        with errors_on(form):
            name = form.cleaned_data["document"]
            erased = erase_document(actor_of(request), product, name)
            messages.success(request, _("%(name)s was erased.") % {"name": name})
            if erased.copies:
                text = _("The same text is still stored under these names: %(names)s.")
                messages.warning(request, text % {"names": ", ".join(erased.copies[:20])})
            return redirect("documents")
    return render_page(
        request,
        "documents/erase.html",
        _("Erase a document"),
        product=product,
        form=form,
        submit=_("Erase for good"),
        danger=True,
        cancel_url=reverse("documents"),
    )


urlpatterns = [path("documents/erase/", erase, name="document-erase")]
