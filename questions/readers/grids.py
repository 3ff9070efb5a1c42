"""CSV files, and finding the header in any grid of cells."""

import csv
import io
import re
from collections.abc import Iterable, Iterator, Mapping, Sequence
from itertools import islice
from typing import Any

from django.utils.translation import gettext as _

from questions.limits import MAX_FILE_BYTES
from questions.readers.formats import recognise
from questions.readers.table import Problem, Table, UnreadableFileError, check_size
from questions.values import is_blank

Grid = Sequence[tuple[int, Sequence[Any]]]
"""The rows that are not empty, each with its number."""

LOOKS_LIKE_FORMULA = re.compile(r"'*[=+\-@]")
"""An export puts an apostrophe before such a cell, and reading takes one away again."""

_SEPARATORS = ";\t,|"
_HEADER_REACH = 30
_MOST_NOTES = 3
_RULE = re.compile(r"\s*(?:```\w*|:?[-=_]{3,}:?)\s*")
_EXCEL_HINT = re.compile(r'"?sep=(.)"?[;,\t]*\r?\n', re.IGNORECASE)

csv.field_size_limit(MAX_FILE_BYTES)


def read_csv(text: str, assigned: Mapping[str, str]) -> Table:
    separators = _SEPARATORS
    if hint := _EXCEL_HINT.match(text):
        text, separators = text[hint.end() :], hint[1] if hint[1] in _SEPARATORS else separators
    samples = {
        separator: list(islice(_records(text[:200_000], separator, strict=False), _HEADER_REACH))
        for separator in separators
    }
    separator = max(samples, key=lambda each: _fit(samples[each], assigned))
    table = to_table(list(_records(text, separator, strict=True)), assigned)
    width = len(table.headers)
    message = _("The row has more cells than the header. Put text with “%(mark)s” in quotes.")
    table.errors += [
        Problem(message % {"mark": separator}, number)
        for number, cells in table.rows
        if any(not is_blank(cells[index]) for index in range(width, len(cells)))
    ]
    return table


def filled(rows: Iterable[Sequence[Any]]) -> Iterator[tuple[int, Sequence[Any]]]:
    cells = 0
    for number, row in enumerate(rows, 1):
        cells += len(row)
        check_size(number, cells=cells)
        if not all(is_blank(cell) or (isinstance(cell, str) and _RULE.fullmatch(cell)) for cell in row):
            yield number, row


def to_table(grid: Grid, assigned: Mapping[str, str]) -> Table:
    if not grid:
        raise UnreadableFileError(_("The file is empty."))
    position = find_header(grid, assigned)[0]
    headers = _headers(grid[position][1])
    while not headers[-1]:
        headers.pop()
    check_size(columns=len(headers), cells=len(headers) * len(grid))
    body = grid[position + 1 :]
    end = _end_of_table(body, next(index for index, header in enumerate(headers) if header))
    rows = []
    for number, row in body[:end]:
        # Joined files and printed lists repeat their header.
        if [str(cell).strip() for cell in row[: len(headers)]] != headers:
            padded = [*row, *[""] * (len(headers) - len(row))]
            rows.append((number, {i: _unguarded(cell) for i, cell in enumerate(padded)}))
    message = _("This looks like a note, and is left out. If it is a question, delete the empty row above.")
    return Table(headers, rows, warnings=[Problem(message, number) for number, _row in body[end:]])


def _end_of_table(body: Grid, left: int) -> int:
    """Notes are lone cells at the left edge that ask nothing, below the only gap of a table without any."""
    end = len(body)
    while end and _is_remark(body[end - 1][1], left):
        end -= 1
    if not end or not 0 < len(body) - end <= _MOST_NOTES:
        return len(body)
    first, last = body[0][0], body[end - 1][0]
    set_apart = last - first == end - 1 and body[end][0] > last + 1
    return end if set_apart and not any(_is_remark(row, left) for _number, row in body[:end]) else len(body)


def _is_remark(row: Sequence[Any], left: int) -> bool:
    places = [index for index, cell in enumerate(row) if not is_blank(cell)]
    return len(places) == 1 and places[0] <= left and "?" not in str(row[places[0]])


def find_header(grid: Grid, assigned: Mapping[str, str]) -> tuple[int, int]:
    """The header's position below any title rows, and how many of its cells are understood."""
    rows = [_headers(row) for _number, row in grid[:_HEADER_REACH]]
    widths = [sum(map(bool, row)) for row in rows]
    scores = []
    for position, row in enumerate(rows):
        fields = [column.field for column in recognise(row, assigned)[1] if column]
        below = widths[position + 1 :]
        is_title = widths[position] == 1 and min(below, default=1) > 1
        # A line such as "Topic: | Prices" above the table has one known word, and is no header.
        scores.append(0 if is_title or (len(fields) < 2 and "question" not in fields) else len(fields))
    if best := max(scores, default=0):
        # The title "Questions" is understood as well as the header "Question" below it.
        position = scores.index(best)
        for later in range(position + 1, len(rows)):
            if (
                widths[position] == 1
                and scores[later] == best
                and (later == position + 1 or widths[later] > 1)
            ):
                position = later
        return position, best
    return widths.index(max(widths)) if rows else 0, 0


def _headers(row: Sequence[Any]) -> list[str]:
    return [str(cell).strip() for cell in row]


def _fit(sample: Grid, assigned: Mapping[str, str]) -> tuple[int, bool, float, int]:
    """Ranks a separator by the headers it uncovers, then by how regular it makes the rows."""
    if not sample:
        return 0, False, 0, 0
    position, understood = find_header(sample, assigned)
    width = len(sample[position][1])
    body = [row for _number, row in sample[position:]]
    regular = sum(len(row) == width for row in body) / len(body)
    is_table = width > 1 and regular > 0.8 and len(body) > 1
    # One known word alone may be the title of a table with unknown headers, or head a plain list
    # whose questions hold commas. Only prose puts a space after them.
    is_prose = any(_spaced(row) for row in body)
    splits = (is_table and not is_prose) or (understood > 0 and width > 1)
    return max(understood, splits), splits, regular, width


def _spaced(row: Sequence[str]) -> bool:
    return any(cell.startswith(" ") for cell in row[1:])


def _records(text: str, separator: str, *, strict: bool) -> Iterator[tuple[int, Sequence[Any]]]:
    lines = io.StringIO(text, newline="")
    reader = csv.reader(lines, delimiter=separator, strict=strict, skipinitialspace=strict)
    last = 0
    try:
        for last, row in filled(reader):
            yield last, row
    except csv.Error:
        raise UnreadableFileError(
            _("A quotation mark is not closed, or text follows it. Save the file as XLSX instead."),
            last + 1,
        ) from None


def _unguarded(cell: Any) -> Any:
    if isinstance(cell, str) and cell.startswith("'") and LOOKS_LIKE_FORMULA.match(cell):
        return cell[1:]
    return cell
