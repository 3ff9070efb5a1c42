"""The forms on a grader's page."""

from dataclasses import dataclass
from typing import Any

from django import forms
from django.http import QueryDict
from django.utils.translation import gettext_lazy as _

from graders.applying import MAX_TRIAL_TEXT
from graders.fields import JsonField, LinesField, TextField
from graders.models import Grader
from graders.options import MAX_EXAMPLES, Example
from graders.samples import Sample

Examples = forms.formset_factory(
    Example, extra=1, max_num=MAX_EXAMPLES, absolute_max=MAX_EXAMPLES, can_delete=True, can_delete_extra=False
)


class UseForm(forms.Form):
    name = forms.CharField(label=_("Name"), max_length=100, required=False)
    active = forms.BooleanField(label=_("Switched on"), required=False)
    tags = LinesField(
        label=_("Only questions with these tags"),
        help_text=_("One per line. With no tags and no ids, every answer is graded."),
    )
    questions = LinesField(label=_("And the questions with these ids"), help_text=_("One per line."))
    threshold = forms.DecimalField(
        label=_("Highest failure rate allowed, in percent"),
        min_value=0,
        max_value=100,
        required=False,
        localize=True,
        help_text=_("Optional. A higher rate raises a warning and stops a change at the gate."),
    )


class TrialForm(forms.Form):
    question = TextField(label=_("Question"), required=False, rows=1)
    passages = TextField(label=_("Passages"), required=False, rows=3, max_length=MAX_TRIAL_TEXT)
    answer = TextField(label=_("Answer"), required=False, rows=3, max_length=MAX_TRIAL_TEXT)
    reference = TextField(label=_("Reference answer"), required=False, rows=1, max_length=MAX_TRIAL_TEXT)
    tool_calls = JsonField(list, label=_("Tool calls"), required=False, widget=forms.Textarea({"rows": 3}))

    def sample(self) -> Sample:
        data = self.cleaned_data
        return Sample(
            data["question"],
            data["answer"],
            (data["passages"],) if data["passages"] else (),
            reference=data["reference"] or None,
            tool_calls=tuple(call for call in data.get("tool_calls") or () if isinstance(call, dict)),
        )


@dataclass
class GraderForms:
    """All that is typed on the page. It is one HTML form, so that trying a grader loses nothing."""

    use: UseForm
    options: forms.Form
    examples: Any
    trial: TrialForm

    @classmethod
    def of(cls, grader: Grader, data: QueryDict | None) -> "GraderForms":
        use = {name: getattr(grader, name) for name in UseForm.base_fields}
        use["threshold"] = None if grader.threshold is None else float(f"{grader.threshold * 100:.10g}")
        options = grader.definition.form(data, initial=grader.options, prefix="options")
        examples = None
        if options.fields.pop("examples", None):
            examples = Examples(data, initial=grader.options.get("examples"), prefix="examples")
        found = cls(UseForm(data, initial=use), options, examples, TrialForm(data, prefix="trial"))
        found.use.fields["name"].required = grader.kind == "judge"
        found.use.fields["name"].widget.attrs["placeholder"] = grader.definition.name
        if grader.kind != "tool-calls":
            del found.trial.fields["tool_calls"]
        return found

    def read_options(self, grader: Grader) -> bool:
        if not all([self.options.is_valid(), self.examples is None or self.examples.is_valid()]):
            return False
        grader.options = dict(self.options.cleaned_data)
        if self.examples is not None:
            kept = [form.cleaned_data for form in self.examples if form not in self.examples.deleted_forms]
            grader.options["examples"] = [
                {name: example[name] for name in Example.base_fields} for example in kept if example
            ]
        return True

    def read_all(self, grader: Grader) -> bool:
        if not all([self.read_options(grader), self.use.is_valid()]):
            return False
        for name, value in self.use.cleaned_data.items():
            setattr(grader, name, value)
        percent = self.use.cleaned_data["threshold"]
        grader.threshold = None if percent is None else float(percent / 100)
        return True
