"""The audit log's page."""

from django import forms
from django.http import HttpRequest, HttpResponse
from django.urls import path
from django.utils.translation import gettext as _
from django.utils.translation import gettext_lazy

from accounts import audit
from accounts.roles import Role
from tenants.context import on_operator_site
from web.admin.identity.audit_words import NOUNS, describe, describe_details
from web.admin.pages import page, paginate, render_page
from web.menu import MenuItem, Section

OPERATOR_NOUNS = {"tenant", "user", "session", "password", "second_factor", "keys"}


def _subjects() -> list[tuple[str, str]]:
    nouns = OPERATOR_NOUNS if on_operator_site() else NOUNS.keys() - {"tenant", "keys"}
    return [
        ("", _("Everything")),
        *sorted(((noun, str(NOUNS[noun])) for noun in nouns), key=lambda pair: pair[1]),
    ]


class FilterForm(forms.Form):
    search = forms.CharField(label=gettext_lazy("Who or what"), required=False, max_length=300)
    action = forms.ChoiceField(label=gettext_lazy("Subject"), required=False, choices=_subjects)
    since = forms.DateField(
        label=gettext_lazy("From"), required=False, widget=forms.DateInput({"type": "date"})
    )
    until = forms.DateField(
        label=gettext_lazy("Until"), required=False, widget=forms.DateInput({"type": "date"})
    )


@page(Role.ADMIN)
def audit_log(request: HttpRequest) -> HttpResponse:
    form = FilterForm(request.GET)
    form.full_clean()
    entries = paginate(request, audit.entries(**form.cleaned_data))
    rows = [(entry, describe(entry.action), describe_details(entry.details)) for entry in entries]
    return render_page(request, "identity/audit_log.html", _("Audit log"), form=form, page=entries, rows=rows)


urlpatterns = [path("audit/", audit_log, name="audit-log")]
menu = [MenuItem(Section.MANAGE, 60, gettext_lazy("Audit log"), "history", "audit-log", Role.ADMIN)]
