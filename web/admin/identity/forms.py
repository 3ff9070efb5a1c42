"""Fields and forms that several of these pages use."""

from typing import Any

from django import forms
from django.conf import settings
from django.core.exceptions import ValidationError
from django.utils.translation import gettext_lazy as _

from accounts.roles import Role
from tenants.context import on_operator_site


def email_field(**attrs: object) -> forms.EmailField:
    return forms.EmailField(label=_("Email address"), max_length=254, widget=forms.EmailInput(attrs))


def password_field(label: Any, autocomplete: str = "current-password", **options: Any) -> forms.CharField:
    widget = forms.PasswordInput({"autocomplete": autocomplete})
    return forms.CharField(label=label, strip=False, max_length=1000, widget=widget, **options)


def language_field(label: Any) -> forms.ChoiceField:
    choices = [("", _("As set in the browser")), *settings.LANGUAGES]
    return forms.ChoiceField(label=label, choices=choices, required=False)


def role_field() -> forms.TypedChoiceField:
    return forms.TypedChoiceField(
        label=_("Role"), choices=_explained_roles, coerce=Role, widget=forms.RadioSelect
    )


def _explained_roles() -> list[tuple[str, Any]]:
    if on_operator_site():
        labels = [
            _("Viewer: sees the overview"),
            _("Editor: also enters tenants"),
            _("Administrator: also manages tenants and staff"),
        ]
    else:
        labels = [
            _("Viewer: reads results, questions and documents"),
            _("Editor: also maintains them and starts evaluations"),
            _("Administrator: also manages users, tokens and settings"),
        ]
    return list(zip(Role.values, labels, strict=True))


class LinesField(forms.CharField):
    """A list, typed one item per line."""

    def __init__(self, **options: Any) -> None:
        super().__init__(widget=forms.Textarea({"rows": 2}), required=False, max_length=10_000, **options)

    def prepare_value(self, value: Any) -> Any:
        return "\n".join(value) if isinstance(value, list) else value

    def clean(self, value: Any) -> list[str]:
        return [line.strip() for line in super().clean(value).splitlines() if line.strip()]


class NewPasswordForm(forms.Form):
    new_password = password_field(
        _("New password"), "new-password", help_text=_("At least 12 characters. A few words work well.")
    )
    repeated = password_field(_("New password again"), "new-password")

    def clean_repeated(self) -> str:
        if self.cleaned_data["repeated"] != self.data.get("new_password"):
            raise ValidationError(_("The two passwords differ."))
        return self.cleaned_data["repeated"]


class CodeForm(forms.Form):
    code = forms.CharField(
        label=_("Code"),
        max_length=100,
        widget=forms.TextInput({"autocomplete": "one-time-code", "autocapitalize": "none"}),
    )
