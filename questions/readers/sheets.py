"""A workbook's cells. This runs in a child process: one far-off cell can make calamine fill the memory."""

import io
from collections.abc import Iterable
from dataclasses import dataclass
from typing import Any

from python_calamine import (
    CalamineError,
    CalamineSheet,
    CalamineWorkbook,
    CellError,
    SheetTypeEnum,
    SheetVisibleEnum,
)

from documents.extraction.extracted import UnreadableError
from questions import limits
from questions.readers.ods import Merge, is_ods, mend


@dataclass(frozen=True)
class FormulaError:
    value: str


def read_sheets(data: bytes) -> dict[str, list[list[Any]]]:
    """The rows of each visible sheet."""
    if is_ods(data):
        data, merges = mend(data)
        sheets = _visible_sheets(data, merged=False)
    else:
        sheets = _visible_sheets(data, merged=True)
        merges = {sheet.name: sheet.merged_cell_ranges for sheet in sheets}
    if sum((sheet.end[0] + 1) * (sheet.end[1] + 1) for sheet in sheets if sheet.end) > limits.MAX_CELLS:
        raise UnreadableError("too_large")
    tables = {sheet.name: _rows(sheet, merges[sheet.name]) for sheet in sheets}
    # The file stores a text once, however many cells show it.
    texts = (cell for rows in tables.values() for row in rows for cell in row if isinstance(cell, str))
    if sum(map(len, texts)) > limits.MAX_UNPACKED_BYTES:
        raise UnreadableError("too_large")
    return tables


def _visible_sheets(data: bytes, *, merged: bool) -> list[CalamineSheet]:
    try:
        with CalamineWorkbook.from_filelike(io.BytesIO(data)) as workbook:
            return [
                workbook.get_sheet_by_name(sheet.name, load_merged_cells=merged)
                for sheet in workbook.sheets_metadata
                if sheet.typ == SheetTypeEnum.WorkSheet and sheet.visible == SheetVisibleEnum.Visible
            ]
    except CalamineError as error:
        if "limit exceeded" in str(error):
            raise UnreadableError("too_large") from error
        raise


def _rows(sheet: CalamineSheet, merges: Iterable[Merge]) -> list[list[Any]]:
    rows = [
        [FormulaError(cell.value) if isinstance(cell, CellError) else cell for cell in row]
        for row in sheet.to_python(skip_empty_area=False, preserve_errors=True)
    ]
    # A cell merged downwards holds its value once, and means it for each of its rows.
    for (top, left), (bottom, _right) in merges:
        if top < len(rows) and left < len(rows[top]):
            for row in rows[top + 1 : bottom + 1]:
                row[left] = rows[top][left]
    return rows
