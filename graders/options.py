"""The options of each kind of grader. These forms validate them for the admin and the API alike."""

from typing import Any

from django import forms
from django.core.exceptions import ValidationError
from django.utils.translation import gettext_lazy as _
from django.utils.translation import pgettext_lazy

from graders.checks.patterns import compile_pattern
from graders.checks.schemas import schema_problem
from graders.fields import JsonField, LinesField, TextField

MAX_EXAMPLES = 20
MAX_TOOL_CALLS = 50


class NoOptions(forms.Form):
    pass


class PersonalDataOptions(forms.Form):
    also = forms.MultipleChoiceField(
        label=_("Also look for"),
        choices=[("email", _("Email addresses")), ("phone", _("Phone numbers")), ("iban", _("IBANs"))],
        required=False,
        widget=forms.CheckboxSelectMultiple,
    )
    allowed = LinesField(
        label=_("Allowed"),
        help_text=_("One per line, such as your own IBAN or hotline. @example.com allows a whole domain."),
    )


class JsonSchemaOptions(forms.Form):
    schema = JsonField(dict, label=_("JSON Schema"))

    def clean_schema(self) -> dict[str, Any]:
        schema: dict[str, Any] = self.cleaned_data["schema"]
        if problem := schema_problem(schema):
            raise ValidationError(str(problem))
        return schema


class LengthOptions(forms.Form):
    minimum = forms.IntegerField(label=_("At least"), min_value=0, max_value=10**6, required=False)
    maximum = forms.IntegerField(label=_("At most"), min_value=0, max_value=10**6, required=False)
    unit = forms.ChoiceField(
        label=_("Counted in"),
        choices=[("words", _("Words")), ("characters", _("Characters"))],
        initial="words",
    )

    def clean(self) -> None:
        minimum, maximum = self.cleaned_data.get("minimum"), self.cleaned_data.get("maximum")
        if minimum is None and maximum is None and not self.errors:
            raise ValidationError(_("Enter at least one limit."))
        if maximum is not None and (minimum or 0) > maximum:
            self.add_error("maximum", _("The upper limit cannot be below the lower one."))


class WordsOptions(forms.Form):
    required = LinesField(
        label=_("Required"),
        help_text=_("One word or phrase per line, in any letter case. A * stands for the rest of a word."),
    )
    forbidden = LinesField(label=_("Forbidden"))
    as_patterns = forms.BooleanField(label=_("The lines are regular expressions"), required=False)

    def clean(self) -> None:
        lists = {name: self.cleaned_data.get(name, []) for name in ("required", "forbidden")}
        if not any(lists.values()) and not self.errors:
            raise ValidationError(_("Enter something that is required or forbidden."))
        for name, entries in lists.items() if self.cleaned_data["as_patterns"] else ():
            for entry in entries:
                try:
                    compile_pattern(entry)
                except ValueError:
                    problem = _("%(pattern)s is not a valid pattern, or it repeats too much.")
                    self.add_error(name, problem % {"pattern": entry})


class ToolCallOptions(forms.Form):
    expected = JsonField(
        list,
        label=_("Expected calls"),
        required=False,
        help_text=_(
            'For example [{"name": "find_order", "arguments": {"id": "A17"}}]. '
            "A call may have further arguments."
        ),
    )
    in_order = forms.BooleanField(label=_("In this order"), required=False)
    no_others = forms.BooleanField(label=_("No other calls"), required=False)

    def clean_expected(self) -> list[dict[str, Any]]:
        calls: list[Any] = self.cleaned_data["expected"] or []
        if len(calls) > MAX_TOOL_CALLS:
            raise ValidationError(_("At most %(limit)s are allowed.") % {"limit": MAX_TOOL_CALLS})
        for call in calls:
            named = isinstance(call, dict) and call.get("name") and isinstance(call["name"], str)
            if (
                not named
                or set(call) - {"name", "arguments"}
                or not isinstance(call.get("arguments", {}), dict)
            ):
                raise ValidationError(_('Each call has a "name", and may have an object of "arguments".'))
        return calls

    def clean(self) -> None:
        if not (self.errors or self.cleaned_data["expected"] or self.cleaned_data["no_others"]):
            raise ValidationError(_("Enter the expected calls, or allow no other calls."))


def _share(initial: float) -> forms.FloatField:
    return forms.FloatField(
        label=_("Passes from this score, between 0 and 1"), min_value=0, max_value=1, initial=initial
    )


class SimilarityOptions(forms.Form):
    method = forms.ChoiceField(
        label=_("Compare"),
        choices=[("meaning", _("The meaning")), ("wording", _("The wording"))],
        initial="meaning",
    )
    pass_at = _share(0.8)


class PrecisionOptions(forms.Form):
    pass_at = _share(0.5)


class RecallOptions(forms.Form):
    pass_at = _share(0.8)


class RubricOptions(forms.Form):
    pass_at = forms.IntegerField(
        label=_("Passes from this score, between 1 and 5"), min_value=1, max_value=5, initial=4
    )


class Example(forms.Form):
    question = TextField(label=_("Question"), required=False, rows=1)
    passages = TextField(label=_("Passages"), required=False, max_length=20_000)
    answer = TextField(label=_("Answer"), max_length=20_000)
    verdict = forms.ChoiceField(
        label=_("Verdict"),
        choices=[
            ("", ""),
            ("pass", pgettext_lazy("verdict", "Passed")),
            ("fail", pgettext_lazy("verdict", "Failed")),
        ],
    )
    reason = TextField(label=_("Reason"), rows=1)


class ExampleOptions(forms.Form):
    examples = JsonField(list, required=False, max_length=200_000)

    def clean_examples(self) -> list[dict[str, str]]:
        given = self.cleaned_data["examples"] or []
        if len(given) > MAX_EXAMPLES:
            raise ValidationError(_("At most %(limit)s are allowed.") % {"limit": MAX_EXAMPLES})
        examples = [Example(data if isinstance(data, dict) else {}) for data in given]
        for number, example in enumerate(examples, 1):
            if not example.is_valid():
                problem = _(
                    "Example %(number)s needs an answer, a verdict (pass or fail) and a short reason."
                )
                raise ValidationError(problem % {"number": number})
        return [example.cleaned_data for example in examples]


class ToneOptions(ExampleOptions):
    style = TextField(
        label=_("The tone that you want"),
        required=False,
        help_text=_("Left empty: polite, calm and respectful."),
    )


class JudgeOptions(ExampleOptions):
    criterion = TextField(
        label=_("Criterion"),
        help_text=_("One question about one kind of failure, such as: Does the answer promise a refund?"),
    )
    pass_means = TextField(label=_("An answer passes when"))
    fail_means = TextField(label=_("An answer fails when"))
    output_format = TextField(
        label=_("Output format"),
        required=False,
        help_text=_(
            "The judge gives a reason, then pass or fail. Say here what the reason should look like."
        ),
    )
    needs_passages = forms.BooleanField(
        label=_("Skip answers whose passages came without their text"), required=False
    )
    needs_reference = forms.BooleanField(
        label=_("Show the judge the reference answer, and skip questions without one"), required=False
    )
