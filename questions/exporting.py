"""Question files that the import reads back unchanged. Nothing here touches the database.

A table has a row for each piece of evidence, and repeats the question beside it.
"""

import csv
import io
import json
from collections.abc import Iterable, Iterator, Sequence
from typing import Any

from django.core.exceptions import ValidationError
from django.utils.translation import gettext as _
from xlsxwriter import Workbook
from xlsxwriter.worksheet import Worksheet

from questions.parsing import TAG_SEPARATOR
from questions.readers.cells import cell_values
from questions.readers.formats import DEFAULT_COLUMNS
from questions.readers.grids import LOOKS_LIKE_FORMULA
from questions.spec import Evidence, QuestionSpec
from questions.values import as_list

CONTENT_TYPES = {
    "xlsx": "application/vnd.openxmlformats-officedocument.spreadsheetml.sheet",
    "csv": "text/csv; charset=utf-8",
    "jsonl": "application/x-ndjson; charset=utf-8",
}
_WIDTHS = {
    "id": 14,
    "question": 50,
    "document": 28,
    "page": 8,
    "quote": 70,
    "reference_answer": 45,
    "tags": 20,
    "active": 8,
    "answerable": 12,
    "chunk_id": 14,
    "grade": 8,
    "record": 20,
}
# Not in the message catalogues: a reworded translation must not yield a header we cannot read.
_TEMPLATE_HEADERS = {
    "en": ("Question", "Document", "Page", "Quote", "Answer", "Tags"),
    "de": ("Frage", "Dokument", "Seite", "Zitat", "Antwort", "Schlagwörter"),
    "tr": ("Soru", "Belge", "Sayfa", "Alıntı", "Cevap", "Etiketler"),
}
_DECIMAL_COMMA_LANGUAGES = ("de", "tr")


def export(specs: Iterable[QuestionSpec], kind: str, language: str | None = None) -> bytes:
    """`language` picks the separator that the reader's Excel expects in a CSV file."""
    if kind == "jsonl":
        return "".join(_json(spec.to_json()) + "\n" for spec in specs).encode()
    rows = [list(_WIDTHS), *(row for spec in specs for row in _rows(spec))]
    return _csv(rows, language) if kind == "csv" else _workbook(rows, list(_WIDTHS.values()))


def template(kind: str, language: str | None) -> bytes:
    """An empty table. In the workbook each column explains itself when it is clicked."""
    headers = [_TEMPLATE_HEADERS.get(language or "en", _TEMPLATE_HEADERS["en"])]
    if kind == "csv":
        return _csv(headers, language)
    hints = (
        _("As a user would ask it. Repeat it in another row to give more evidence."),
        _("The file that holds the answer. Its name without the ending is enough."),
        _("Optional. The page of the PDF file, counted from 1."),
        _("The sentence that holds the answer, copied from the document."),
        _("Optional. The right answer, in your own words."),
        _("Optional. Separate several with commas."),
    )
    return _workbook(headers, list(_WIDTHS.values())[1:7], hints)


def tags_cell(tags: tuple[str, ...]) -> str:
    """Joined by commas, unless that would be read as other tags."""
    joined = ", ".join(tags)
    return (
        joined if tuple(str(tag).strip() for tag in as_list(joined, TAG_SEPARATOR)) == tags else _json(tags)
    )


def _rows(spec: QuestionSpec) -> Iterator[list[str]]:
    tags = tags_cell(spec.tags)
    for piece in spec.evidence or (Evidence(),):
        yield [
            spec.key,
            spec.question,
            _single(piece.document, "document"),
            str(piece.page or ""),
            _single(piece.quote, "quote"),
            spec.reference_answer or "",
            tags,
            _json(spec.active),
            _json(spec.answerable),
            _single(piece.chunk_id, "chunk_id"),
            str(piece.grade) if spec.evidence else "",
            _json(spec.record) if spec.record else "",
        ]


def _single(value: str | None, field: str) -> str:
    """A value that would be read as several, or as none, is written as a list of one."""
    if value is None:
        return ""
    return value if cell_values(value, DEFAULT_COLUMNS[field]) == [value] else _json([value])


def _json(value: Any) -> str:
    # Some line readers also break at these three characters.
    text = json.dumps(value, ensure_ascii=False)
    return text.replace("\x85", r"\u0085").replace("\u2028", r"\u2028").replace("\u2029", r"\u2029")


def _csv(rows: Iterable[Sequence[str]], language: str | None) -> bytes:
    out = io.StringIO(newline="")
    separator = ";" if language in _DECIMAL_COMMA_LANGUAGES else ","
    writer = csv.writer(out, delimiter=separator, quoting=csv.QUOTE_ALL)
    writer.writerows([_guarded(cell) for cell in row] for row in rows)
    return out.getvalue().encode("utf-8-sig")


def _guarded(cell: str) -> str:
    return "'" + cell if LOOKS_LIKE_FORMULA.match(cell) else cell


def _workbook(rows: Sequence[Sequence[str]], widths: list[int], hints: Sequence[str] = ()) -> bytes:
    out = io.BytesIO()
    with Workbook(out, {"in_memory": True}) as workbook:
        sheet = workbook.add_worksheet()
        # Text cells keep 007 and 1.10 as typed, and never become formulas.
        text = workbook.add_format({"num_format": "@", "text_wrap": True, "valign": "top"})
        for column, width in enumerate(widths):
            sheet.set_column(column, column, width, text)
        sheet.set_row(0, None, workbook.add_format({"bold": True, "bottom": 1}))
        sheet.freeze_panes(1, 0)
        for column, hint in enumerate(hints):
            sheet.data_validation(0, column, 1000, column, {"validate": "any", "input_message": hint})
        for number, row in enumerate(rows):
            for column, cell in enumerate(row):
                if cell:
                    _write(sheet, number, column, _guarded(cell) if cell[0] == "'" else cell)
    return out.getvalue()


def _write(sheet: Worksheet, row: int, column: int, cell: str) -> None:
    # XlsxWriter takes a string in <r> tags for finished XML. In pieces, it is escaped.
    if cell.startswith("<r>") and cell.endswith("</r>"):
        status = sheet.write_rich_string(row, column, cell[:1], cell[1:2], cell[2:])
    else:
        status = sheet.write_string(row, column, cell)
    if status:
        raise ValidationError(_("These questions do not fit into Excel. Export them as JSON Lines."))
