"""The question form. It only collects text: `questions.parsing` holds the rules."""

import json
from typing import Any

from django import forms
from django.core.exceptions import ValidationError
from django.utils.translation import gettext_lazy as _

from questions.anchoring import Remark
from questions.exporting import tags_cell
from questions.limits import MAX_EVIDENCE
from questions.parsing import PIECE_RULES, parse_piece
from questions.spec import Evidence, QuestionSpec


def _text_area(rows: int) -> forms.Textarea:
    return forms.Textarea({"rows": rows})


class QuestionForm(forms.Form):
    question = forms.CharField(
        label=_("Question"), help_text=_("As a user would ask it."), widget=_text_area(2)
    )
    reference_answer = forms.CharField(
        label=_("Reference answer"),
        help_text=_("Optional. The right answer, which the chatbot's answers are checked against."),
        required=False,
        widget=_text_area(2),
    )
    tags = forms.CharField(
        label=_("Tags"), help_text=_("Optional. Separate several with commas."), required=False
    )
    active = forms.BooleanField(label=_("Active: runs ask this question"), required=False, initial=True)
    unanswerable = forms.BooleanField(
        label=_("The documents do not answer this, and the chatbot should say so"), required=False
    )
    id = forms.CharField(label=_("Id"), help_text=_("Made for you if you leave it empty."), required=False)
    record = forms.CharField(
        label=_("Record"),
        help_text=_(
            "Facts that an answer may use besides the documents, one per line, such as “Amount: 49 EUR”."
        ),
        required=False,
        widget=_text_area(3),
    )
    revision = forms.IntegerField(required=False, widget=forms.HiddenInput)

    @staticmethod
    def initial_for(spec: QuestionSpec) -> dict[str, Any]:
        return spec.to_json() | {
            "tags": tags_cell(spec.tags),
            "unanswerable": not spec.answerable,
            "record": _record_text(spec.record or {}),
        }

    def clean_record(self) -> Any:
        text = self.cleaned_data["record"]
        return text if text.startswith("{") else _record_from_lines(text)

    def fields_to_save(self) -> dict[str, Any]:
        data = dict(self.cleaned_data)
        data["answerable"] = not data.pop("unanswerable")
        del data["revision"]
        return data


class EvidenceForm(forms.Form):
    document = forms.CharField(
        label=_("Document"), required=False, widget=forms.TextInput({"list": "document-names"})
    )
    page = forms.CharField(label=_("Page"), required=False, widget=forms.TextInput({"inputmode": "numeric"}))
    quote = forms.CharField(label=_("Quote"), required=False, widget=_text_area(3))
    chunk_id = forms.CharField(
        label=_("Chunk id"), help_text=_("The passage's id in your own chatbot."), required=False
    )
    grade = forms.CharField(
        label=_("Grade"),
        help_text=_("Normally 1. Higher is more relevant, and 0 is not relevant."),
        required=False,
        widget=forms.TextInput({"inputmode": "numeric"}),
    )
    piece: Evidence | None = None

    def clean(self) -> None:
        given = {name: self.cleaned_data.get(name) for name in PIECE_RULES}
        if any(value for name, value in given.items() if name != "grade"):
            self.piece = parse_piece(given)


class BaseEvidenceFormSet(forms.BaseFormSet):
    def pieces(self) -> list[dict[str, Any]]:
        return [form.piece.to_json() for form in self if form.piece and not form.cleaned_data.get("DELETE")]

    def show(self, remarks: list[tuple[Evidence, Remark]]) -> None:
        for form in self:
            for piece, remark in remarks:
                if form.piece == piece:
                    form.add_error(remark.field, remark.message)


EvidenceFormSet = forms.formset_factory(
    EvidenceForm, BaseEvidenceFormSet, extra=0, can_delete=True, max_num=MAX_EVIDENCE, validate_max=True
)


def _record_text(record: dict[str, Any]) -> str:
    """Lines of "name: value". A record from the API that lines cannot express stays JSON."""
    lines = "\n".join(f"{name}: {value}" for name, value in record.items())
    try:
        if not lines.startswith("{") and _record_from_lines(lines) == record:
            return lines
    except ValidationError:
        pass
    return json.dumps(record, ensure_ascii=False, indent=2)


def _record_from_lines(text: str) -> dict[str, str]:
    record = {}
    for line in filter(str.strip, text.splitlines()):
        name, colon, value = line.partition(":")
        if not colon or name.strip() in record:
            raise ValidationError(_("Begin each line with a name of its own and a colon."))
        record[name.strip()] = value.strip()
    return record
