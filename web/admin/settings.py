"""The settings page."""

from typing import Any

from django import forms
from django.contrib import messages
from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect
from django.urls import path
from django.utils.translation import gettext_lazy as _

from accounts.actors import actor_of
from accounts.roles import Role
from evaluation.alerts.settings import change_settings
from settings_app.models import TenantSettings
from web.admin.pages import errors_on, page, render_page
from web.menu import MenuItem, Section

GROUPS = [
    (
        _("Alerts"),
        _("Figures run from 0 to 1. A change applies at once; past runs keep their thresholds."),
        [
            "eval_recall_warning_threshold",
            "eval_recall_critical_threshold",
            "eval_mrr_warning_threshold",
            "eval_mrr_critical_threshold",
            "eval_auto_after_upload",
            "language",
        ],
    ),
    (
        _("Gate"),
        _("The gate decides whether a change may go live."),
        ["eval_gate_ratio", "eval_gate_require_significance"],
    ),
    (
        "Claude",
        _("Claude writes and judges answers. Search quality and the code checks need no key."),
        ["new_key", "remove_key", "eval_monthly_budget", "eval_generator_model", "eval_judge_model"],
    ),
    (
        _("Checking the judges"),
        _("People label a sample of the answers, which shows how far a judge can be trusted."),
        ["eval_review_share", "eval_judge_min_kappa", "eval_judge_min_labels"],
    ),
    (_("Storage"), "", ["retention_days"]),
]


class SettingsForm(forms.ModelForm):
    new_key = forms.CharField(
        label=_("Anthropic API key"),
        required=False,
        widget=forms.PasswordInput(attrs={"autocomplete": "new-password"}),
        validators=TenantSettings._meta.get_field("anthropic_api_key").validators,
    )
    remove_key = forms.BooleanField(label=_("Remove the stored key"), required=False)

    class Meta:
        model = TenantSettings
        fields = [name for group in GROUPS for name in group[2] if not name.endswith("_key")]
        localized_fields = "__all__"

    def __init__(self, *args: Any, **kwargs: Any) -> None:
        super().__init__(*args, **kwargs)
        if self.instance.anthropic_api_key:
            self.fields["new_key"].help_text = _("A key is stored. Leave this empty to keep it.")
        else:
            del self.fields["remove_key"]

    def values(self) -> dict[str, Any]:
        values = dict(self.cleaned_data)
        key, remove = values.pop("new_key"), values.pop("remove_key", False)
        return values | ({"anthropic_api_key": key} if key or remove else {})


@page(Role.ADMIN, post=Role.ADMIN)
def settings(request: HttpRequest) -> HttpResponse:
    form = SettingsForm(request.POST or None, instance=TenantSettings.load())
    if form.is_valid():
        with errors_on(form):
            change_settings(actor_of(request), form.values())
            messages.success(request, _("The settings are saved."))
            return redirect("settings")
    groups = [(title, text, [form[n] for n in names if n in form.fields]) for title, text, names in GROUPS]
    return render_page(request, "settings/form.html", _("Settings"), form=form, groups=groups)


urlpatterns = [path("settings/", settings, name="settings")]
menu = [MenuItem(Section.MANAGE, 40, _("Settings"), "settings", "settings", Role.ADMIN)]
