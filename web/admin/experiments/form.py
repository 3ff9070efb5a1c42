"""The settings to try, as boxes to tick."""

import re
from typing import Any

from django import forms
from django.utils.translation import gettext
from django.utils.translation import gettext_lazy as _

from documents.corpus import ever_had_documents
from documents.models import Product
from evaluation.experiments.grid import AXES
from evaluation.experiments.starting import base_config
from pipelines import catalogue, config
from pipelines.kinds import Kind
from web.admin.pipelines import model_choices

NO_RANKER = "none"
PROMPT_FIELDS = ("first_prompt", "second_prompt", "third_prompt")


class NumbersField(forms.CharField):
    """Whole numbers, separated by commas, semicolons or spaces."""

    def __init__(self, **options: Any) -> None:
        super().__init__(required=False, max_length=200, **options)

    def clean(self, value: Any) -> list[int]:
        words = re.findall(r"[^\s,;]+", super().clean(value))
        # "1,000" or "1 000" must not become the two sizes 1 and 0.
        if not all(re.fullmatch(r"0|[1-9][0-9]*", word) for word in words):
            raise forms.ValidationError(_("Enter whole numbers, such as 100, 250, 1000."))
        return [int(word) for word in words]


def _boxes(label: Any, choices: Any, **options: Any) -> forms.MultipleChoiceField:
    widget = forms.CheckboxSelectMultiple
    return forms.MultipleChoiceField(label=label, choices=choices, widget=widget, required=False, **options)


def _prompt(label: Any, **options: Any) -> forms.CharField:
    most, widget = config.MAX_PROMPT_CHARACTERS, forms.Textarea({"rows": 3})
    return forms.CharField(label=label, max_length=most, widget=widget, required=False, **options)


class ExperimentForm(forms.Form):
    name = forms.CharField(label=_("Name"), max_length=200, required=False)
    strategy = _boxes(_("How documents are cut into passages"), config.STRATEGIES)
    words = NumbersField(label=_("Most words in a passage"), help_text=_("One or several, such as 100, 250."))
    overlap = NumbersField(label=_("Overlapping words"), help_text=_("Only for a fixed number of words."))
    retriever = _boxes(_("How passages are searched"), config.RETRIEVERS)
    embedder = _boxes(_("Model for meaning"), lambda: model_choices(catalogue.embedders()))
    candidates = NumbersField(label=_("Shortlist"), help_text=_("One or several, such as 10, 20."))
    ranker = _boxes(
        _("Second look"),
        lambda: [*model_choices(catalogue.rankers()), (NO_RANKER, gettext("No second look"))],
    )
    pipelines: Any = forms.ModelMultipleChoiceField(
        None, label=_("Saved pipelines to try too"), required=False, widget=forms.CheckboxSelectMultiple
    )
    include_generation = forms.BooleanField(
        label=_("Write and grade answers too"),
        required=False,
        help_text=_(
            "Claude answers every question for every variant, which counts against the monthly budget."
        ),
    )
    first_prompt = _prompt(_("Other instructions for answering"), help_text=_("Tried beside the live ones."))
    second_prompt = _prompt(_("A second set of instructions"))
    third_prompt = _prompt(_("A third set of instructions"))

    def __init__(self, product: Product, data: Any) -> None:
        self.base = base = base_config(product)
        initial = {
            "strategy": [base.chunking.strategy],
            "words": base.chunking.words,
            "overlap": base.chunking.overlap,
            "retriever": [base.retriever],
            "embedder": [base.embedder],
            "candidates": base.candidates,
            "ranker": [base.ranker or NO_RANKER],
        }
        # Without documents only saved chatbots can be tried, and a filled-in grid would be refused.
        super().__init__(data, initial=initial if ever_had_documents(product) else None)
        saved: Any = self.fields["pipelines"]
        saved.queryset = product.pipelines.filter(live=False).exclude(kind=Kind.SUBMISSION)

    def arguments(self) -> dict[str, Any]:
        """For `start_experiment`."""
        values = self.cleaned_data
        grid = {name: values[name] for name in AXES if name in values}
        grid["ranker"] = [None if name == NO_RANKER else name for name in grid["ranker"]]
        if prompts := [values[name].replace("\r\n", "\n") for name in PROMPT_FIELDS if values[name]]:
            grid["prompt"] = [self.base.prompt, *prompts]
        return {
            "grid": grid,
            "pipelines": list(values["pipelines"]),
            "name": values["name"],
            "include_generation": values["include_generation"],
        }
