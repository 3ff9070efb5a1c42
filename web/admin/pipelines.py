"""A product's pipelines: the list, each one's page, and the form for a built-in one."""

from dataclasses import asdict
from typing import Any

from django import forms
from django.contrib import messages
from django.http import HttpRequest, HttpResponse
from django.shortcuts import get_object_or_404, redirect
from django.urls import path, reverse
from django.utils.translation import gettext
from django.utils.translation import gettext_lazy as _

from accounts.actors import actor_of
from accounts.roles import Role
from pipelines import catalogue, config
from pipelines.config import BuiltinConfig, Chunking
from pipelines.describing import describe, facts
from pipelines.editing import delete_pipeline, free_slug, save_pipeline
from pipelines.kinds import Kind, editor_role
from pipelines.models import Pipeline
from web.admin.pages import errors_on, page, paginate, render_page
from web.admin.scope import current_product, remember_product
from web.menu import MenuItem, Section


class BuiltinForm(forms.Form):
    slug = forms.SlugField(
        label=_("Short name"), max_length=50, help_text=_("Lower-case letters, digits and hyphens.")
    )
    strategy = forms.ChoiceField(
        label=_("How documents are cut into passages"),
        choices=config.STRATEGIES,
        widget=forms.RadioSelect,
        help_text=_("The search returns passages, and the chatbot answers from them."),
    )
    words = forms.IntegerField(
        label=_("Most words in a passage"),
        min_value=1,
        max_value=config.MAX_WORDS,
        help_text=_("Long passages hold the answer more often, but bury it in other text."),
    )
    overlap = forms.IntegerField(
        label=_("Overlapping words"),
        min_value=0,
        help_text=_("Each passage repeats this many words of the one before."),
    )
    retriever = forms.ChoiceField(
        label=_("How passages are searched"),
        choices=config.RETRIEVERS,
        widget=forms.RadioSelect,
        help_text=_("Words find names and numbers. Meaning finds the same thing said differently."),
    )
    fusion = forms.ChoiceField(label=_("Merging of both searches"), choices=config.FUSIONS)
    embedder = forms.ChoiceField(
        label=_("Model for meaning"),
        choices=lambda: model_choices(catalogue.embedders()),
        help_text=_("Unless the documents are English, choose a multilingual one."),
    )
    candidates = forms.IntegerField(
        label=_("Shortlist"),
        min_value=1,
        max_value=config.MAX_CANDIDATES,
        help_text=_("How many passages the search hands on. The best ten of them count."),
    )
    ranker = forms.ChoiceField(
        label=_("Second look"),
        required=False,
        choices=lambda: [*model_choices(catalogue.rankers()), ("", gettext("No second look"))],
        help_text=_("This model reads the shortlist closely and sorts it again. That takes longer."),
    )
    prompt = forms.CharField(
        label=_("Instructions for answering"),
        required=False,
        max_length=config.MAX_PROMPT_CHARACTERS,
        widget=forms.Textarea({"rows": 4}),
        help_text=_("Used when answers are graded. Leave it empty for the standard instructions."),
    )

    @staticmethod
    def initial_from(pipeline: Pipeline) -> dict[str, Any]:
        settings = asdict(BuiltinConfig.from_json(pipeline.config))
        return {"slug": pipeline.slug, **settings.pop("chunking"), **settings}

    def apply_to(self, pipeline: Pipeline) -> Pipeline:
        values = dict(self.cleaned_data)
        pipeline.slug = values.pop("slug")
        chunking = {name: values.pop(name) for name in Chunking.__annotations__}
        pipeline.config = values | {
            "chunking": chunking,
            "ranker": values["ranker"] or None,
            "prompt": values["prompt"].replace("\r\n", "\n"),
        }
        return pipeline


def model_choices(names: list[str]) -> list[tuple[str, str]]:
    return [(name, catalogue.label(name)) for name in names]


@page(Role.VIEWER)
def pipelines(request: HttpRequest) -> HttpResponse:
    product = current_product(request)
    rows = paginate(request, product.pipelines.all())
    return render_page(
        request,
        "pipelines/list.html",
        _("Pipelines"),
        product=product,
        switch=True,
        page=rows,
        rows=[(row, describe(row.kind, row.config)) for row in rows],
    )


@page(Role.VIEWER)
def pipeline(request: HttpRequest, pk: int) -> HttpResponse:
    found = get_object_or_404(Pipeline.objects.select_related("product"), pk=pk)
    return render_page(
        request,
        "pipelines/detail.html",
        gettext("Pipeline “%(pipeline)s”") % {"pipeline": found.slug},
        product=remember_product(request, found.product),
        pipeline=found,
        facts=facts(found.kind, found.config),
        may_change=actor_of(request).may(editor_role(found.kind)),
    )


@page(Role.EDITOR, post=Role.EDITOR)
def add(request: HttpRequest) -> HttpResponse:
    return _edit(request, Pipeline(product=current_product(request)), _("New pipeline"))


@page(Role.EDITOR, post=Role.EDITOR)
def copy(request: HttpRequest, pk: int) -> HttpResponse:
    source = get_object_or_404(Pipeline, pk=pk, kind=Kind.BUILTIN)
    twin = Pipeline(product=source.product, slug=free_slug(source.product, source.slug), config=source.config)
    return _edit(request, twin, gettext("Copy of %(pipeline)s") % {"pipeline": source.slug})


@page(Role.EDITOR, post=Role.EDITOR)
def change(request: HttpRequest, pk: int) -> HttpResponse:
    found = get_object_or_404(Pipeline, pk=pk, kind=Kind.BUILTIN)
    if found.live and request.method != "POST":
        return redirect("pipeline", pk)
    return _edit(request, found, gettext("Change %(pipeline)s") % {"pipeline": found.slug})


@page(post=Role.EDITOR)
def delete(request: HttpRequest, pk: int) -> HttpResponse:
    delete_pipeline(actor_of(request), get_object_or_404(Pipeline, pk=pk))
    messages.success(request, _("The pipeline has been deleted."))
    return redirect("pipelines")


def _edit(request: HttpRequest, pipeline: Pipeline, title: object) -> HttpResponse:
    form = BuiltinForm(request.POST or None, initial=BuiltinForm.initial_from(pipeline))
    if form.is_valid():
        with errors_on(form):
            save_pipeline(actor_of(request), form.apply_to(pipeline))
            messages.success(request, _("The pipeline has been saved."))
            return redirect("pipeline", pipeline.pk)
    return render_page(
        request,
        "pipelines/form.html",
        title,
        product=pipeline.product,
        form=form,
        cancel_url=reverse("pipelines"),
    )


urlpatterns = [
    path("pipelines/", pipelines, name="pipelines"),
    path("pipelines/add/", add, name="pipeline-add"),
    path("pipelines/<int:pk>/", pipeline, name="pipeline"),
    path("pipelines/<int:pk>/copy/", copy, name="pipeline-copy"),
    path("pipelines/<int:pk>/change/", change, name="pipeline-change"),
    path("pipelines/<int:pk>/delete/", delete, name="pipeline-delete"),
]
menu = [MenuItem(Section.IMPROVE, 10, _("Pipelines"), "account_tree", "pipelines")]
