"""A question's changes in words, for its history and for an import's preview."""

import json
from collections.abc import Mapping
from typing import Any

from django.utils.translation import gettext as _

from questions.parsing import printable
from questions.readers.formats import FIELD_LABELS

_MOST_PIECES = 5


def described(changes: Mapping[str, list[Any]]) -> list[tuple[object, str, str]]:
    """Each field's label, old value and new value. Of the evidence, only the pieces that differ."""
    rows: list[tuple[object, str, str]] = []
    for name, (old, new) in changes.items():
        if name == "evidence" and sorted(map(_text, old)) != sorted(map(_text, new)):
            kept = set(map(_text, old)) & set(map(_text, new))
            old, new = ([piece for piece in side if _text(piece) not in kept] for side in (old, new))
        rows.append((FIELD_LABELS[name], _value(name, old), _value(name, new)))
    return rows


def evidence_lines(pieces: list[dict[str, Any]]) -> str:
    return "\n".join([*map(_piece, pieces[:_MOST_PIECES]), *["…"][: len(pieces) > _MOST_PIECES]])


def _value(name: str, value: Any) -> str:
    if isinstance(value, bool):
        return _("Yes") if value else _("No")
    if name == "evidence":
        return evidence_lines(value)
    if name == "tags":
        return ", ".join(value)
    return printable(_text(value) if isinstance(value, dict) else value or "", 1000)


def _piece(piece: dict[str, Any]) -> str:
    parts = [
        piece["document"],
        piece["page"] and _("page %(page)d") % piece,
        piece["chunk_id"],
        piece["grade"] != 1 and _("grade %(grade)d") % piece,
        piece["quote"] and _("“%(quote)s”") % {"quote": printable(piece["quote"], 300)},
    ]
    return " · ".join(filter(None, parts))


def _text(value: object) -> str:
    return json.dumps(value, ensure_ascii=False, sort_keys=True)
