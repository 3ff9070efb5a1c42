"""The rules for a question's fields. The admin, the API and the import all come through here."""

import hashlib
import json
import math
import re
import unicodedata
from collections.abc import Callable, Mapping
from functools import partial
from typing import Any

from django.core.exceptions import ValidationError
from django.utils.translation import gettext as _

from documents.limits import MAX_NAME_LENGTH
from documents.quotes import fold
from questions import limits
from questions.spec import Evidence, QuestionSpec
from questions.values import (
    as_flag,
    as_list,
    as_number,
    as_object,
    as_text,
    check_storable,
)
from tenants.storable import storable

TAG_SEPARATOR = re.compile(r"[,;|\n]")
# An id is the end of its question's address, so it must not look like another address.
_RESERVED_KEY = re.compile(r"^(import|bulk|similar)$|/(history|suggestions)$|(^|/)\.\.?(/|$)|\n")
_LARGEST_EXACT_FLOAT = 1e15
_LARGEST_INTEGER = 10**30


def spec_from_json(data: object) -> QuestionSpec:
    """A whole question in the API's shape. Without an `id` it gets one made from its text."""
    fields = parse_fields(data)
    if "question" not in fields:
        raise ValidationError({"question": _("The question is missing.")})
    return QuestionSpec(**{"key": key_for(fields["question"]), **fields})


def parse_fields(data: object) -> dict[str, Any]:
    """The fields that `data` gives, under the names of `QuestionSpec`."""
    fields = _parse(data, FIELD_RULES)
    if key := fields.pop("id", None):
        fields["key"] = key
    return fields


def parse_piece(data: object) -> Evidence:
    fields = _parse(data, PIECE_RULES)
    piece = Evidence(**{name: value for name, value in fields.items() if value is not None})
    if not (piece.document or piece.quote or piece.chunk_id):
        raise ValidationError({"document": _("Evidence needs a document, a quote or a chunk id.")})
    return piece


def key_for(question: str) -> str:
    return "q-" + hashlib.sha256(fold(question).encode()).hexdigest()[:10]


def distinct(pieces: list[Evidence]) -> tuple[Evidence, ...]:
    """The pieces in their order, without exact repeats, if they are not too many."""
    kept = tuple(dict.fromkeys(pieces))
    if len(kept) > limits.MAX_EVIDENCE:
        raise ValidationError(
            _("A question can have at most %(limit)d pieces of evidence.") % {"limit": limits.MAX_EVIDENCE}
        )
    return kept


def _parse(data: object, rules: Mapping[str, Callable[[Any], Any]]) -> dict[str, Any]:
    if not isinstance(data, Mapping):
        raise ValidationError(
            _("Expected an object with the fields %(fields)s.") % {"fields": ", ".join(rules)}
        )
    fields, errors = {}, {}
    for name, value in data.items():
        if name not in rules:
            errors[printable(name)] = [
                _("Unknown field. The fields are %(fields)s.") % {"fields": ", ".join(rules)}
            ]
            continue
        try:
            fields[name] = rules[name](value)
        except ValidationError as error:
            errors[name] = error.messages
    if errors:
        raise ValidationError(errors)
    return fields


def printable(value: object, limit: int = 80) -> str:
    """Unchecked input, made fit to be shown in a message."""
    text = " ".join(storable(str(value)[: limit * 2]).split())
    return text if len(text) <= limit else text[: limit - 1] + "…"


def _composed(value: object, limit: int) -> str | None:
    """Text with its accents joined to their letters, which macOS may have saved apart."""
    text = as_text(value, limit)
    return text and unicodedata.normalize("NFC", text)


def _key(value: object) -> str | None:
    key = _composed(value, limits.MAX_KEY_LENGTH)
    if key and _RESERVED_KEY.search(key):
        raise ValidationError(_("“%(id)s” cannot be used as an id.") % {"id": printable(key)})
    return key


def _question(value: object) -> str:
    text = _composed(value, limits.MAX_QUESTION_LENGTH)
    if not text or not fold(text):
        raise ValidationError(_("The question is missing."))
    # Pasting from a web page brings no-break spaces, which no user types into a chatbot.
    return text.replace("\u00a0", " ")


def _quote(value: object) -> str | None:
    quote = _composed(value, limits.MAX_TEXT_LENGTH)
    # A dash is how people mark an empty cell, and quotes are compared without dashes.
    return quote if quote and fold(quote[:1000]).strip("- ") else None


def _evidence(value: object) -> tuple[Evidence, ...]:
    if value is not None and not isinstance(value, list | tuple):
        raise ValidationError(_("Give the evidence as a list."))
    pieces = []
    for number, item in enumerate(value or (), 1):
        try:
            pieces.append(parse_piece(item))
        except ValidationError as error:
            raise ValidationError(describe_piece_error(number, error)) from None
    return distinct(pieces)


def describe_piece_error(number: int, error: ValidationError) -> list[str]:
    by_field = error.message_dict if hasattr(error, "error_dict") else {"evidence": error.messages}
    return [
        _("Evidence %(number)d, %(field)s: %(problem)s")
        % {"number": number, "field": field, "problem": " ".join(messages)}
        for field, messages in by_field.items()
    ]


def _tags(value: object) -> tuple[str, ...]:
    names = (_composed(item, limits.MAX_TAG_LENGTH) for item in as_list(value, TAG_SEPARATOR))
    tags = tuple(dict.fromkeys(" ".join(name.split()) for name in names if name))
    if len(tags) > limits.MAX_TAGS:
        raise ValidationError(_("A question can have at most %(limit)d tags.") % {"limit": limits.MAX_TAGS})
    return tags


def _record(value: object) -> dict[str, Any] | None:
    value = as_object(value)
    if value is None:
        return None
    _check_record(value, limits.MAX_RECORD_DEPTH)
    spelled = json.dumps(value, ensure_ascii=False)
    as_text(spelled, limits.MAX_TEXT_LENGTH)
    return json.loads(spelled) or None


def _check_record(value: object, depth: int) -> None:
    """Refuse what PostgreSQL would not give back as it was stored."""
    if isinstance(value, dict | list):
        if not depth:
            raise ValidationError(_("The JSON is nested too deeply."))
        for item in [*value, *value.values()] if isinstance(value, dict) else value:
            _check_record(item, depth - 1)
    elif isinstance(value, str):
        check_storable(value)
    elif isinstance(value, int | float):
        largest = _LARGEST_INTEGER if isinstance(value, int) else _LARGEST_EXACT_FLOAT
        if abs(value) > largest or math.isnan(value):
            raise ValidationError(_("The JSON holds a number that is too large."))


PIECE_RULES: dict[str, Callable[[Any], Any]] = {
    "document": partial(_composed, limit=MAX_NAME_LENGTH),
    "quote": _quote,
    "chunk_id": partial(as_text, limit=limits.MAX_CHUNK_ID_LENGTH),
    "page": partial(as_number, lowest=1, highest=limits.MAX_PAGE),
    "grade": partial(as_number, lowest=0, highest=limits.MAX_GRADE),
}
FIELD_RULES: dict[str, Callable[[Any], Any]] = {
    "id": _key,
    "question": _question,
    "evidence": _evidence,
    "reference_answer": partial(_composed, limit=limits.MAX_TEXT_LENGTH),
    "tags": _tags,
    "active": as_flag,
    "answerable": as_flag,
    "record": _record,
}
