"""Relevance judgments in BEIR's or TREC's layout, as evidence for the questions with their ids."""

import csv
import re
import unicodedata

from django.core.exceptions import ValidationError
from django.utils.translation import gettext as _

from questions.parsing import parse_piece, printable
from questions.readers.entries import Reading
from questions.readers.table import Problem, check_size

_COLUMN = "qrels"
_SCORE = re.compile(r"[-+]?[0-9]+(?:[.,][0-9]*)?")


def add_judgments(reading: Reading, text: str) -> None:
    entries = {entry.key: entry for entry in reading.entries}
    lines = text.splitlines()
    check_size(len(lines))
    unknown: dict[str, int] = {}
    judged = 0
    for number, line in enumerate(lines, 1):
        cells = _cells(line)
        if len(cells) not in (3, 4) or not _SCORE.fullmatch(cells[-1]):
            # Above the first judgment stand the header and any title.
            if cells and judged:
                message = _("Expected a question id, a document id and a score.")
                reading.errors.append(Problem(message, number, _COLUMN))
            continue
        judged += 1
        entry = entries.get(unicodedata.normalize("NFC", cells[0]))
        if entry is None:
            unknown.setdefault(cells[0], number)
            continue
        try:
            # TREC marks spam and unjudged documents with negative scores.
            grade = 0 if cells[-1].startswith("-") else cells[-1]
            piece = parse_piece({"document": cells[-2], "grade": grade})
        except ValidationError as error:
            reading.errors += [Problem(message, number, _COLUMN) for message in error.messages]
        else:
            entry.pieces.setdefault(piece, entry.row)
            entry.piece_fields |= {"document", "grade"}
    if not any(entry.pieces for entry in reading.entries):
        message = _("No line of the judgments file names one of the questions by its id.")
        reading.errors.append(Problem(message, None, _COLUMN))
    elif not reading.errors:
        message = _("The questions file has no id “%(id)s”.")
        reading.warnings += [
            Problem(message % {"id": printable(key)}, number, _COLUMN) for key, number in unknown.items()
        ]


def _cells(line: str) -> list[str]:
    for separator in "\t;,":
        if line.count(separator) >= 2:
            cells = next(csv.reader([line], delimiter=separator, skipinitialspace=True))
            return [cell.strip() for cell in cells if cell.strip()]
    return line.split()
