"""Workbooks: XLSX, XLS and ODS."""

import datetime
import io
from collections.abc import Mapping
from typing import Any

from django.utils.translation import gettext as _

from documents.extraction.archive import measure_archive
from documents.extraction.extracted import UnreadableError
from documents.extraction.isolation import Child
from documents.limits import MEGABYTE
from questions.limits import MAX_UNPACKED_BYTES
from questions.readers.grids import filled, find_header, to_table
from questions.readers.sheets import FormulaError
from questions.readers.table import BadCell, Problem, Table, UnreadableFileError
from questions.values import DateText, FractionText


def read_workbook(data: bytes, assigned: Mapping[str, str]) -> Table:
    """The first visible sheet that has a header we understand, or else the first with content."""
    grids = {
        name: list(filled([_value(cell) for cell in row] for row in rows))
        for name, rows in _sheets(data).items()
    }
    scores = {name: find_header(grid, assigned)[1] for name, grid in grids.items() if grid}
    chosen = max(scores, key=lambda name: min(scores[name], 2), default="")
    table = to_table(grids.get(chosen, []), assigned)
    message = _("Only the sheet “%(sheet)s” was read. Import “%(other)s” as a file of its own.")
    table.warnings += [
        Problem(message % {"sheet": chosen, "other": name})
        for name, score in scores.items()
        if score and name != chosen
    ]
    return table


def _sheets(data: bytes) -> dict[str, list[list[Any]]]:
    if measure_archive(io.BytesIO(data))[1] > MAX_UNPACKED_BYTES:
        raise UnreadableFileError(
            _("Unpacked, the workbook is larger than %(limit)d MB. Split it.")
            % {"limit": MAX_UNPACKED_BYTES // MEGABYTE}
        )
    try:
        with Child() as child:
            return child.call("questions.readers.sheets:read_sheets", data)
    except UnreadableError as error:
        raise UnreadableFileError(
            _("The file is not a readable Excel workbook. Save it again as XLSX, without a password.")
            if error.code == "damaged"
            else _("The workbook is too large. Delete any cells that stand far from the table, or split it.")
        ) from None


def _value(cell: Any) -> Any:
    if isinstance(cell, str | bool):
        return cell
    if isinstance(cell, int | float):
        spelled = format(cell, ".15g")
        return FractionText(spelled) if "." in spelled else spelled
    if isinstance(cell, FormulaError):
        return BadCell(_("The cell holds the formula error %(error)s.") % {"error": cell.value})
    if isinstance(cell, datetime.datetime) and cell.time() == datetime.time():
        cell = cell.date()
    return DateText(cell)
