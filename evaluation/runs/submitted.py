"""The shape of results that were computed elsewhere.

Fields that we do not know are ignored, so a run's own results can be submitted again.
"""

import math
import unicodedata
from contextlib import suppress
from typing import Any

from django.core.exceptions import ValidationError
from django.utils.translation import gettext as _

from evaluation.runs.recording import MOST_PASSAGES
from pipelines.passages import Passage, Retrieval
from tenants.messages import message
from tenants.storable import storable

_LONGEST_ERROR = 500
_LONGEST_NAME = 1000


def parse_results(results: object) -> dict[str, dict[str, Any]]:
    """Checked results, by question id. A refusal names the first field that is wrong."""
    parsed: dict[str, dict[str, Any]] = {}
    for index, result in enumerate(_list(results, "results")):
        path = f"results.{index}"
        fields = _object(result, path)
        key = _name(fields.get("question_id"), f"{path}.question_id")
        if not key:
            raise _wrong(f"{path}.question_id", _("This field is required."))
        if key in parsed:
            raise _wrong(path, _("There is already a result for “%(id)s”.") % {"id": key})
        parsed[key] = _result(fields, path)
    return parsed


def submitted_retrieval(result: dict[str, Any] | None) -> Retrieval:
    """A question that was left out is an error, or leaving out the hard ones would raise a score."""
    if result is None:
        return Retrieval(error=message("The submission has no result for this question."))
    if "error" in result:
        return Retrieval(error=message("Your system reported: %(error)s", error=result["error"]))
    return Retrieval(
        passages=tuple(
            Passage(document, chunk_id, text, score, tuple(pages))
            for document, chunk_id, text, score, pages in result["retrieved"]
        ),
        seconds=result["seconds"],
        answer=result["answer"],
        tool_calls=tuple(result["tool_calls"]),
    )


def _result(fields: dict[str, Any], path: str) -> dict[str, Any]:
    if error := _text(fields.get("error"), f"{path}.error"):
        return {"error": error[:_LONGEST_ERROR]}
    passages = _list(fields.get("retrieved"), f"{path}.retrieved")[:MOST_PASSAGES]
    calls = _list(fields.get("tool_calls") or [], f"{path}.tool_calls")
    return {
        "retrieved": [_passage(each, f"{path}.retrieved.{i}") for i, each in enumerate(passages)],
        "answer": _text(fields.get("answer"), f"{path}.answer"),
        "tool_calls": [storable(_object(call, f"{path}.tool_calls.{i}")) for i, call in enumerate(calls)],
        "seconds": max(0.0, _number(fields.get("seconds"), f"{path}.seconds") or 0.0),
    }


def _passage(value: object, path: str) -> list[Any]:
    """The fields of `Passage`, in their order."""
    fields = _object(value, path)
    single = [] if fields.get("page") is None else [fields["page"]]
    pages = [
        _number(page, f"{path}.pages") or 0.0
        for page in _list(fields.get("pages") or single, f"{path}.pages")
    ]
    if not all(page.is_integer() and page > 0 for page in pages):
        raise _wrong(f"{path}.pages", _("Pages are whole numbers, counted from 1."))
    return [
        _name(fields.get("document"), f"{path}.document"),
        _name(fields.get("chunk_id"), f"{path}.chunk_id"),
        _text(fields.get("text"), f"{path}.text"),
        _number(fields.get("score"), f"{path}.score"),
        [int(page) for page in pages],
    ]


def _name(value: object, path: str) -> str | None:
    """Many systems number their questions and passages."""
    text = _text(str(value) if type(value) is int else value, path)
    if text and len(text) > _LONGEST_NAME:
        raise _wrong(path, _("This can have at most %(limit)s characters.") % {"limit": _LONGEST_NAME})
    return unicodedata.normalize("NFC", text.strip()) if text else None


def _text(value: object, path: str) -> str | None:
    if value is None or isinstance(value, str):
        return value
    raise _wrong(path, _("Expected text."))


def _number(value: object, path: str) -> float | None:
    if value is None:
        return None
    if isinstance(value, int | float | str) and not isinstance(value, bool):
        with suppress(ValueError):
            return number if math.isfinite(number := float(value)) else None
    raise _wrong(path, _("Expected a number."))


def _list(value: object, path: str) -> list[Any]:
    if isinstance(value, list):
        return value
    raise _wrong(path, _("Expected a list."))


def _object(value: object, path: str) -> dict[str, Any]:
    if isinstance(value, dict):
        return value
    raise _wrong(path, _("Expected an object."))


def _wrong(path: str, problem: str) -> ValidationError:
    return ValidationError(f"{path}: {problem}")
