"""Excel workbooks."""

import datetime
import io
import re
import zipfile
import zlib
from collections.abc import Mapping
from typing import Any

from django.utils.translation import gettext as _
from python_calamine import (
    CalamineError,
    CalamineSheet,
    CalamineWorkbook,
    CellError,
    SheetTypeEnum,
    SheetVisibleEnum,
)

from documents.limits import MEGABYTE
from questions.limits import MAX_UNPACKED_BYTES
from questions.readers.grids import Grid, filled, find_header, to_table
from questions.readers.table import BadCell, Problem, Table, UnreadableFileError, check_size
from questions.values import DateText, FractionText

_FILLED_CELL = re.compile(rb"""[<:]c\s[^<>]*?\br=["']([A-Za-z]+)([0-9]{1,12})["'][^<>]*(?<!/)>""")
_SHARED_STRING = re.compile(rb"<(?:\w+:)?si[\s>]")
_SHARED_CELL = re.compile(rb"""t=["']s["'][^<>]*><(?:\w+:)?v>([0-9]{1,9})<""")
_DAMAGED = (CalamineError, zipfile.BadZipFile, zlib.error, EOFError, OSError, RuntimeError, ValueError)


def read_workbook(data: bytes, assigned: Mapping[str, str]) -> Table:
    """The first visible sheet that has a header we understand, or else the first with content."""
    try:
        _check_expansion(data)
        with CalamineWorkbook.from_filelike(io.BytesIO(data)) as workbook:
            grids = {
                sheet.name: _grid(workbook.get_sheet_by_name(sheet.name, load_merged_cells=True))
                for sheet in workbook.sheets_metadata
                if sheet.typ == SheetTypeEnum.WorkSheet and sheet.visible == SheetVisibleEnum.Visible
            }
    except _DAMAGED:
        raise UnreadableFileError(
            _("The file is not a readable Excel workbook. Save it again as XLSX.")
        ) from None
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


def _check_expansion(data: bytes) -> None:
    """Refuse a small file that would fill the memory: the reader holds each sheet's rectangle."""
    with zipfile.ZipFile(io.BytesIO(data)) as archive:
        members = archive.infolist()
        _check_unpacked(sum(member.file_size for member in members))
        if "xl/workbook.xml" not in archive.namelist():
            raise zipfile.BadZipFile
        parts = {member.filename.lower(): archive.read(member) for member in members}
    strings = parts.get("xl/sharedstrings.xml", b"")
    lengths = [len(entry) for entry in _SHARED_STRING.split(strings)[1:]]
    cells = characters = 0
    for part in parts.values():
        rows, letters = 0, set()
        for cell in _FILLED_CELL.finditer(part):
            rows = max(rows, int(cell[2]))
            letters.add(cell[1][:5].upper())
        columns = max(map(_column_number, letters), default=0)
        check_size(rows, columns)
        cells += rows * columns
        used = (int(cell[1]) for cell in _SHARED_CELL.finditer(part))
        characters += sum(lengths[index] for index in used if index < len(lengths))
    _check_unpacked(characters)
    check_size(cells=cells)


def _check_unpacked(size: int) -> None:
    if size > MAX_UNPACKED_BYTES:
        raise UnreadableFileError(
            _("Unpacked, the workbook is larger than %(limit)d MB. Split it.")
            % {"limit": MAX_UNPACKED_BYTES // MEGABYTE}
        )


def _column_number(letters: bytes) -> int:
    return sum((letter - ord("@")) * 26**power for power, letter in enumerate(reversed(letters)))


def _grid(sheet: CalamineSheet) -> Grid:
    cells = sheet.to_python(skip_empty_area=False, preserve_errors=True)
    rows = [[_value(cell) for cell in row] for row in cells]
    # A cell merged downwards holds its value once, and means it for each of its rows.
    for (top, left), (bottom, _right) in sheet.merged_cell_ranges:
        if top < len(rows) and left < len(rows[top]):
            for row in rows[top + 1 : bottom + 1]:
                row[left] = rows[top][left]
    return list(filled(rows))


def _value(cell: Any) -> Any:
    if isinstance(cell, str | bool):
        return cell
    if isinstance(cell, int | float):
        spelled = format(cell, ".15g")
        return FractionText(spelled) if "." in spelled else spelled
    if isinstance(cell, CellError):
        return BadCell(_("The cell holds the formula error %(error)s.") % {"error": cell.value})
    if isinstance(cell, datetime.datetime) and cell.time() == datetime.time():
        cell = cell.date()
    return DateText(cell)
