"""Labels from a file."""

from typing import Any

import regex
from django.core.files.uploadedfile import UploadedFile
from django.utils.translation import gettext as _

from accounts.actors import Actor
from documents.limits import MEGABYTE
from evaluation.review.labelling import Opinion, RefusedLabels, save_labels
from evaluation.runs.models import Run
from questions.readers.files import read_table
from questions.readers.formats import header_key
from questions.readers.table import BadCell, Table, UnreadableFileError
from tenants.errors import TooLarge
from tenants.storable import is_storable

MAX_MEGABYTES = 10
MAX_LABELS = 10_000

_HEADERS = {
    "question_id": ("id", "question_id", "question id", "frage-id", "soru id"),
    "grader": ("grader", "judge", "prüfer", "bewerter", "değerlendirici"),
    "verdict": ("verdict", "label", "outcome", "urteil", "karar"),
    "score": ("score", "punkte", "puan"),
    "note": ("note", "notiz", "not"),
}
_FIELDS = {header_key(header): field for field, headers in _HEADERS.items() for header in headers}
# The reader finds the header row and the separator by the headers that it knows, whatever they mean.
_KNOWN = {header: "tags" for headers in _HEADERS.values() for header in headers}
_PASSES = ("pass", "passed", "ok", "bestanden", "geçti", "başarılı")
_FAILURES = ("fail", "failed", "nicht bestanden", "durchgefallen", "kaldı", "geçmedi", "başarısız")
_FAILED = {header_key(word): word in _FAILURES for word in (*_PASSES, *_FAILURES)}


def _opinion(row: int, cells: dict[str, Any]) -> Opinion:
    """Raises ValueError, with the cause."""
    for cell in cells.values():
        if isinstance(cell, BadCell):
            raise ValueError(cell.message)
    texts = {field: "" if cells.get(field) is None else str(cells[field]).strip() for field in _HEADERS}
    if not all(map(is_storable, texts.values())):
        raise ValueError(_("A cell holds a character that cannot be stored."))
    verdict = header_key(texts["verdict"][:100])
    score = regex.fullmatch(r"([0-5])(?:[.,]0+)?", texts["score"])
    if texts["verdict"] and verdict not in _FAILED:
        raise ValueError(
            _("“%(verdict)s” is no verdict. Write pass or fail.") % {"verdict": texts["verdict"][:60]}
        )
    if texts["score"] and not score:
        raise ValueError(_("Only a rubric takes a score, and it is a whole number from 0 to 5."))
    return Opinion(
        texts["question_id"],
        texts["grader"].lower(),
        _FAILED.get(verdict),
        int(score[1]) if score else None,
        texts["note"],
        row,
    )


def _opinions(table: Table) -> list[Opinion]:
    fields = {index: _FIELDS.get(header_key(header[:200])) for index, header in enumerate(table.headers)}
    named = [field for field in fields.values() if field]
    errors = [(problem.row, problem.message) for problem in table.errors]
    if not ({"question_id", "grader"} <= set(named) and {"verdict", "score"} & set(named) and table.rows):
        raise RefusedLabels(
            errors or [(None, _("The file needs rows with the columns id, grader, and verdict or score."))]
        )
    if len(named) > len(set(named)):
        raise RefusedLabels([(None, _("Two columns have the same meaning. Remove one."))])
    opinions = []
    for row, cells in table.rows:
        try:
            opinions.append(
                _opinion(row, {name: cell for i, cell in cells.items() if (name := fields.get(i))})
            )
        except ValueError as error:
            errors.append((row, str(error)))
    if errors:
        raise RefusedLabels(errors)
    return opinions


def import_labels(actor: Actor, run: Run, file: UploadedFile) -> int:
    """All rows or none. Returns how many labels were saved."""
    limits = _("A file of labels can have at most %(rows)s rows and %(size)s MB. Split it.")
    too_large = TooLarge(limits % {"rows": MAX_LABELS, "size": MAX_MEGABYTES})
    if (file.size or 0) > MAX_MEGABYTES * MEGABYTE:
        raise too_large
    try:
        table = read_table(file.read(), run.product.language, _KNOWN)
    except UnreadableFileError as error:
        raise RefusedLabels([(error.problem.row, error.problem.message)]) from error
    if len(table.rows) > MAX_LABELS:
        raise too_large
    return len(save_labels(actor, run, _opinions(table)))
