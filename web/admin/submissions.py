"""Submitting a file of results that were computed elsewhere."""

import re
from typing import Any

from django import forms
from django.conf import settings
from django.core.exceptions import ValidationError
from django.core.files.uploadedfile import UploadedFile
from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect
from django.urls import path, reverse
from django.utils.translation import gettext as _
from django.utils.translation import gettext_lazy
from rest_framework.exceptions import ParseError

from accounts.actors import actor_of
from accounts.roles import Role
from documents.decoding import decode
from evaluation.runs.submitting import submit
from pipelines.kinds import Kind
from questions.values import load_json
from web.admin.pages import errors_on, page, render_page
from web.admin.scope import current_product
from web.api.parsers import check_storable

_NEXT_VALUE = re.compile(r"\S")


class SubmissionForm(forms.Form):
    file = forms.FileField(
        label=gettext_lazy("File with results"),
        help_text=gettext_lazy("JSON or JSON Lines, with one result for each active question."),
        widget=forms.FileInput(attrs={"accept": ".json,.jsonl,.ndjson"}),
    )
    pipeline = forms.SlugField(
        label=gettext_lazy("Short name of your system"),
        help_text=gettext_lazy("Use the same name each time."),
        max_length=50,
    )
    commit = forms.CharField(label=gettext_lazy("Version or commit"), max_length=200, required=False)
    include_generation = forms.BooleanField(label=gettext_lazy("Grade the answers too"), required=False)
    live = forms.BooleanField(
        label=gettext_lazy("These results come from the system that is in use"),
        help_text=gettext_lazy("They then set the product's figures and alerts."),
        required=False,
    )


@page(Role.EDITOR, post=Role.EDITOR)
def run_submit(request: HttpRequest) -> HttpResponse:
    product = current_product(request)
    usual = product.pipelines.filter(kind=Kind.SUBMISSION).first()
    initial = {"pipeline": usual.slug if usual else "my-system"}
    form = SubmissionForm(request.POST or None, request.FILES or None, initial=initial)
    if form.is_valid():
        data = form.cleaned_data
        with errors_on(form):
            run = submit(
                actor_of(request),
                product,
                data["pipeline"].lower(),
                _read(data["file"], product.language),
                include_generation=data["include_generation"],
                commit=data["commit"],
                live=data["live"],
            )
            return redirect("run", run.pk)
    return render_page(
        request,
        "runs/submit.html",
        _("Submit results"),
        product=product,
        form=form,
        intro=_("Have results scored that your own system computed for the questions of %(product)s.")
        % {"product": product.name},
        submit=_("Score them"),
        cancel_url=reverse("runs"),
    )


def _read(file: UploadedFile, language: str) -> Any:
    """A list of results, an object that has one under `results`, or one result after another."""
    limit = settings.DATA_UPLOAD_MAX_MEMORY_SIZE
    if (file.size or 0) > limit:
        raise ValidationError(
            {"file": _("The file can have at most %(limit)s MB.") % {"limit": limit // 2**20}}
        )
    text, values, position = decode(file.read(), language), [], 0
    while found := _NEXT_VALUE.search(text, position):
        value, position = load_json(text, found.start())
        values.append(value)
    match values:
        case [list() as results] | [{"results": results}]:
            pass
        case _:
            results = values
    try:
        check_storable(results)
    except ParseError as error:
        raise ValidationError({"file": str(error.detail)}) from None
    return results


urlpatterns = [path("runs/submit/", run_submit, name="run-submit")]
