"""Connecting the customer's own chatbot."""

import json
from typing import Any

from django import forms
from django.contrib import messages
from django.core.exceptions import ValidationError
from django.http import HttpRequest, HttpResponse
from django.shortcuts import get_object_or_404, redirect
from django.urls import path
from django.utils.translation import gettext_lazy as _

from accounts.actors import actor_of
from accounts.roles import Role
from evaluation.runs.chatbots import connect_chatbot, try_chatbot
from pipelines.editing import free_slug
from pipelines.kinds import Kind
from pipelines.models import Pipeline
from pipelines.outside.config import EXPRESSIONS, PRESETS, HttpConfig
from pipelines.outside.headers import replace_headers, stored_headers
from tenants.context import current_tenant
from web.admin.pages import errors_on, page, render_page
from web.admin.scope import current_product

PRESET_NAMES = {"plain": _("Any JSON API"), "hayhooks": "Hayhooks"}
GROUPS = [
    (_("Request"), ["request", "top_k", "answer_url", "answer_request"]),
    (_("Where things are in the reply"), list(EXPRESSIONS)),
    (_("Document names"), ["strip_folders", "document_names"]),
    (_("Limits"), ["concurrency", "timeout", "retries"]),
]


class PairsField(forms.CharField):
    """One pair on each line. Left empty it is None, and a lone hyphen is no pairs."""

    def __init__(self, separator: str, **options: Any) -> None:
        widget = forms.Textarea({"rows": 2, "autocomplete": "off", "spellcheck": "false"})
        super().__init__(required=False, widget=widget, **options)
        self.separator = separator

    def prepare_value(self, value: Any) -> Any:
        if isinstance(value, dict):
            return "\n".join(f"{left} {self.separator} {right}" for left, right in value.items())
        return value

    def clean(self, value: Any) -> dict[str, str] | None:
        text = super().clean(value)
        if text in ("", "-"):
            return {} if text else None
        lines = [line.partition(self.separator) for line in text.splitlines() if line.strip()]
        if not all(left.strip() and right.strip() for left, _separator, right in lines):
            raise ValidationError(
                _("Each line needs two parts, with “%(sign)s” between.") % {"sign": self.separator}
            )
        return {left.strip(): right.strip() for left, _separator, right in lines}


class TemplateField(forms.JSONField):
    widget = forms.Textarea({"rows": 4, "spellcheck": "false"})

    def prepare_value(self, value: Any) -> Any:
        if isinstance(value, dict):
            return json.dumps(value, indent=2, ensure_ascii=False)
        return "" if value is None else super().prepare_value(value)


class HeadersForm(forms.Form):
    headers = PairsField(
        ":",
        label=_("Secret headers"),
        help_text=_("One on each line, such as “Authorization: Bearer …”. They are never shown again."),
    )

    def __init__(self, data: Any, pipeline: Pipeline) -> None:
        super().__init__(data, initial={"slug": pipeline.slug, **pipeline.config})
        if names := ", ".join(stored_headers(pipeline)):
            text = _("Stored: %(names)s. Leave this empty to keep them, or enter a hyphen to remove them.")
            self.fields["headers"].help_text = text % {"names": names}


class ChatbotForm(HeadersForm):
    slug = forms.SlugField(label=_("Short name"), max_length=50)
    url = forms.CharField(
        label=_("Address"),
        help_text=_(
            "Each question is posted here as JSON. All users can see it, so put keys in the headers."
        ),
    )
    request = TemplateField(
        label=_("Request for passages"),
        help_text=_('{{question}} becomes the question, and "{{top_k}}" the number of passages.'),
    )
    top_k = forms.IntegerField(label=_("Passages to ask for"), help_text=_("The first ten count."))
    answer_url = forms.CharField(
        label=_("Address for answers"), required=False, help_text=_("Only if it differs.")
    )
    answer_request = TemplateField(
        label=_("Request for answers"), required=False, help_text=_("Only if it differs.")
    )
    passages = forms.CharField(label=_("List of passages"), help_text=_("These are JMESPath expressions."))
    text = forms.CharField(label=_("Text, within a passage"), required=False)
    document = forms.CharField(label=_("Document, within a passage"), required=False)
    chunk_id = forms.CharField(label=_("Id, within a passage"), required=False)
    score = forms.CharField(label=_("Score, within a passage"), required=False)
    page = forms.CharField(label=_("Page, within a passage"), required=False)
    answer = forms.CharField(label=_("Answer"), required=False)
    tool_calls = forms.CharField(label=_("Tool calls"), required=False)
    strip_folders = forms.BooleanField(label=_("Ignore the folders in document names"), required=False)
    document_names = PairsField(
        "->",
        label=_("Other names"),
        help_text=_("One on each line: the chatbot's name -> the name in your questions."),
    )
    concurrency = forms.IntegerField(label=_("Questions at a time"))
    timeout = forms.IntegerField(label=_("Seconds to wait for a reply"))
    retries = forms.IntegerField(label=_("Further attempts"))

    def apply_to(self, pipeline: Pipeline) -> Pipeline:
        values = dict(self.cleaned_data)
        pipeline.slug = values.pop("slug")
        pipeline.config = values | {"document_names": values["document_names"] or {}}
        return pipeline


@page(Role.ADMIN, post=Role.ADMIN)
def add(request: HttpRequest) -> HttpResponse:
    """A new connection, from a preset or as a copy of another. Secrets are not copied."""
    product, preset = current_product(request), request.GET.get("preset", "plain")
    config = HttpConfig(**PRESETS.get(preset, {})).as_json()
    if slug := request.GET.get("copy"):
        config, preset = get_object_or_404(product.pipelines, slug=slug, kind=Kind.HTTP).config, ""
    pipeline = Pipeline(product=product, kind=Kind.HTTP, slug=free_slug(product, "chatbot"), config=config)
    return _edit(request, pipeline, _("Connect a chatbot"), preset=preset, presets=PRESET_NAMES)


@page(Role.ADMIN, post=Role.ADMIN)
def change(request: HttpRequest, pk: int) -> HttpResponse:
    pipeline = get_object_or_404(Pipeline, pk=pk, kind=Kind.HTTP)
    return _edit(request, pipeline, pipeline.slug)


def _edit(request: HttpRequest, pipeline: Pipeline, title: object, **context: Any) -> HttpResponse:
    actor, trials = actor_of(request), None
    form = (HeadersForm if pipeline.live else ChatbotForm)(request.POST or None, pipeline)
    if form.is_valid():
        headers = form.cleaned_data["headers"]
        with errors_on(form):
            if isinstance(form, ChatbotForm):
                form.apply_to(pipeline)
            if "test" in request.POST:
                pipeline.config["headers"] = headers
                trials = try_chatbot(actor, pipeline, answers=request.POST["test"] == "answers")
            else:
                if not pipeline.live:
                    connect_chatbot(actor, pipeline)
                elif headers is not None:
                    replace_headers(actor, pipeline, headers)
                messages.success(request, _("The connection is saved."))
                return redirect("pipeline", pipeline.pk)
    groups = [(name, [form[field] for field in fields]) for name, fields in GROUPS if not pipeline.live]
    return render_page(
        request,
        "chatbots/form.html",
        title,
        product=pipeline.product,
        pipeline=pipeline,
        form=form,
        groups=[(name, fields, any(field.errors for field in fields)) for name, fields in groups],
        trials=trials,
        changes_url=current_tenant().url(f"/api/v1/products/{pipeline.product.slug}/changes"),
        **context,
    )


urlpatterns = [
    path("pipelines/chatbots/add/", add, name="chatbot-add"),
    path("pipelines/chatbots/<int:pk>/", change, name="chatbot"),
]
