"""The audit log's page."""

import json
import re
from contextlib import suppress
from datetime import datetime

from django import forms
from django.http import HttpRequest, HttpResponse
from django.urls import path
from django.utils import timezone
from django.utils.formats import date_format
from django.utils.text import Truncator
from django.utils.translation import gettext as _
from django.utils.translation import gettext_lazy

from accounts import audit
from accounts.roles import Role
from tenants.context import on_operator_site
from web.admin.identity.audit_words import NOUNS, describe
from web.admin.pages import page, paginate, render_page
from web.menu import MenuItem, Section

STORED_TIME = re.compile(r"\d{4}-\d\d-\d\dT[\d:.]+(Z|[+-]\d\d:\d\d)")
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
    rows = [(entry, describe(entry.action), _details(entry.details)) for entry in entries]
    return render_page(request, "identity/audit_log.html", _("Audit log"), form=form, page=entries, rows=rows)


def _details(details: dict[str, object]) -> list[tuple[str, str]]:
    return [(name, _shown(value)) for name, value in details.items() if value not in (None, "", [], {})]


def _shown(value: object) -> str:
    text = value if isinstance(value, str) else json.dumps(value, ensure_ascii=False)
    with suppress(ValueError, OverflowError):
        if STORED_TIME.fullmatch(text):
            return date_format(timezone.localtime(datetime.fromisoformat(text)), "SHORT_DATETIME_FORMAT")
    return Truncator(text).chars(300)


urlpatterns = [path("audit/", audit_log, name="audit-log")]
menu = [MenuItem(Section.MANAGE, 60, gettext_lazy("Audit log"), "history", "audit-log", Role.ADMIN)]
