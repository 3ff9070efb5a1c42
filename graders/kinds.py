"""The kinds of grader. Every product has one grader of each built-in kind, under the kind's name."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import TYPE_CHECKING, Any

from django import forms
from django.core.exceptions import NON_FIELD_ERRORS, ValidationError
from django.utils.translation import gettext_lazy as _

from graders import options
from graders.checks.declining import check_declining
from graders.checks.privacy import check_personal_data
from graders.checks.schemas import check_json_schema
from graders.checks.text import check_length, check_similarity, check_words
from graders.checks.tools import check_tool_calls
from graders.checks.values import check_grounded_values, check_reference_values
from graders.judges import itemised, pass_fail, rubrics
from graders.judges.judge import Judge
from graders.samples import Verdict

if TYPE_CHECKING:
    from django_stubs_ext import StrOrPromise


@dataclass(frozen=True)
class Kind:
    """`check` and `judge` take the form's fields as keywords. With both, the check serves without a key."""

    name: "StrOrPromise"
    description: "StrOrPromise"
    form: type[forms.Form] = options.NoOptions
    check: Callable[..., Verdict] | None = None
    judge: Callable[..., Judge] | None = None
    built_in: bool = False
    on_by_default: bool = False
    top_score: int | None = None
    needs_answer: bool = True
    rates_passages: bool = False
    rates_form: bool = False
    """Its failures are never the fault of retrieval."""

    def clean(self, given: dict[str, Any]) -> dict[str, Any]:
        """Valid options, with defaults for those left out. Errors are by option."""
        fields = self.form.base_fields
        if unknown := sorted(set(given) - set(fields)):
            raise ValidationError(_("This grader has no option %(name)s.") % {"name": unknown[0]})
        form = self.form({name: field.initial for name, field in fields.items()} | given)
        if not form.is_valid():
            raise ValidationError(
                [
                    text if name == NON_FIELD_ERRORS else f"{name}: {text}"
                    for name, texts in form.errors.items()
                    for text in texts
                ]
            )
        return form.cleaned_data


KINDS = {
    "personal-data": Kind(
        _("Personal data"),
        _("Fails an answer with a card number, a Turkish identity number or a German tax id."),
        options.PersonalDataOptions,
        check=check_personal_data,
        rates_form=True,
        built_in=True,
        on_by_default=True,
    ),
    "grounded-values": Kind(
        _("Values from the sources"),
        _("Fails an answer with an IBAN, amount, date or measurement that its sources do not hold."),
        check=check_grounded_values,
        built_in=True,
        on_by_default=True,
    ),
    "reference-values": Kind(
        _("Values of the reference answer"),
        _("Fails an answer that gives another IBAN, amount or date than the reference answer or record."),
        check=check_reference_values,
        built_in=True,
        on_by_default=True,
    ),
    "words": Kind(
        _("Required and forbidden words"),
        _("Fails an answer that lacks a required word or pattern, or holds a forbidden one."),
        options.WordsOptions,
        check=check_words,
    ),
    "length": Kind(
        _("Length"),
        _("Fails an answer that is too short or too long."),
        options.LengthOptions,
        check=check_length,
        rates_form=True,
    ),
    "similarity": Kind(
        _("Similarity to the reference answer"),
        _("Fails an answer that is too unlike the reference answer."),
        options.SimilarityOptions,
        check=check_similarity,
        top_score=1,
    ),
    "json-schema": Kind(
        _("JSON Schema"),
        _("Fails an answer that is not JSON of the given shape."),
        options.JsonSchemaOptions,
        check=check_json_schema,
        rates_form=True,
    ),
    "tool-calls": Kind(
        _("Tool calls"),
        _("Fails an answer that was made without the expected tool calls and arguments."),
        options.ToolCallOptions,
        check=check_tool_calls,
        rates_form=True,
        needs_answer=False,
    ),
    "faithfulness": Kind(
        _("Faithfulness"),
        _("Scores from 0 to 5 how far the passages support the answer."),
        options.RubricOptions,
        judge=rubrics.Faithfulness,
        built_in=True,
        on_by_default=True,
        top_score=5,
    ),
    "relevancy": Kind(
        _("Relevancy"),
        _("Scores from 0 to 5 how directly and fully the answer deals with the question."),
        options.RubricOptions,
        judge=rubrics.Relevancy,
        built_in=True,
        on_by_default=True,
        top_score=5,
    ),
    "unsupported-claims": Kind(
        _("Unsupported claims"),
        _("Fails an answer that claims anything which the passages do not support."),
        options.ExampleOptions,
        judge=pass_fail.unsupported_claims,
        built_in=True,
        on_by_default=True,
    ),
    "declining": Kind(
        _("Declining to answer"),
        _("Fails an answer that declines an answerable question, or answers an unanswerable one."),
        check=check_declining,
        judge=pass_fail.Declining,
        built_in=True,
        on_by_default=True,
    ),
    "correctness": Kind(
        _("Correctness"),
        _("Fails an answer that contradicts the reference answer or leaves out its essentials."),
        options.ExampleOptions,
        judge=pass_fail.correctness,
        built_in=True,
    ),
    "tone": Kind(
        _("Tone"),
        _("Fails an answer that is impolite, or not in the tone that you describe."),
        options.ToneOptions,
        judge=pass_fail.tone,
        rates_form=True,
        built_in=True,
    ),
    "claims": Kind(
        _("Claim by claim"),
        _("Checks each claim of the answer, and marks those that the passages do not support."),
        judge=itemised.Claims,
        built_in=True,
        top_score=1,
    ),
    "context-precision": Kind(
        _("Context precision"),
        _("Scores from 0 to 1 whether the useful passages come first."),
        options.PrecisionOptions,
        judge=itemised.ContextPrecision,
        built_in=True,
        top_score=1,
        rates_passages=True,
    ),
    "context-recall": Kind(
        _("Context recall"),
        _("Scores from 0 to 1 how much of the reference answer the passages hold."),
        options.RecallOptions,
        judge=itemised.ContextRecall,
        built_in=True,
        top_score=1,
        rates_passages=True,
    ),
    "judge": Kind(
        _("Your own judge"),
        _("Claude decides pass or fail on one criterion that you describe."),
        options.JudgeOptions,
        judge=pass_fail.PassFail,
    ),
}


def name_of(kind: str, name: str) -> str:
    """A grader without a name of its own goes by its kind's, in the reader's language."""
    return name or str(KINDS[kind].name)
