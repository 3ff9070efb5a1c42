"""The one reader: from a table and its columns' meanings to one checked entry per question."""

from collections.abc import Iterator, Mapping
from dataclasses import dataclass, field
from typing import Any

from django.core.exceptions import ValidationError
from django.utils.translation import gettext as _

from documents.quotes import fold
from questions.limits import MAX_QUESTIONS
from questions.parsing import FIELD_RULES, PIECE_RULES, parse_piece, printable
from questions.readers.cells import cell_values, group_columns, nested_pieces, spread
from questions.readers.formats import FIELD_LABELS, Column, recognise, repeated_field
from questions.readers.table import BadCell, Problem, Table
from questions.spec import Evidence
from questions.values import DateText, FractionText, is_blank

_NEVER_DATES = ("id", "document", "chunk_id", "page", "grade")
_READ_AS_SHOWN = ("id", "quote", "reference_answer")
_FLAGS = ("active", "answerable")


@dataclass
class Entry:
    """What the file says about one question. Whatever it leaves out keeps its stored value."""

    row: int
    key: str | None = None
    fields: dict[str, Any] = field(default_factory=dict)
    pieces: dict[Evidence, int] = field(default_factory=dict)
    """Each piece of evidence, with its row."""
    piece_fields: frozenset[str] = frozenset()
    """The fields of a piece that the file has columns for."""


@dataclass
class Reading:
    headers: list[str] = field(default_factory=list)
    columns: list[Column | None] = field(default_factory=list)
    examples: list[str] = field(default_factory=list)
    tool: str | None = None
    entries: list[Entry] = field(default_factory=list)
    errors: list[Problem] = field(default_factory=list)
    warnings: list[Problem] = field(default_factory=list)

    def header_of(self, *names: str) -> str | None:
        """The header of the first of these fields that the file has."""
        headers = {c.field: h for h, c in zip(self.headers[::-1], self.columns[::-1], strict=True) if c}
        return next((headers[name] for name in names if name in headers), None)


def read_entries(table: Table, assigned: Mapping[str, str]) -> Reading:
    tool, columns = recognise(table.headers, assigned)
    reading = Reading(
        headers=[printable(header, 200) for header in table.headers],
        columns=columns,
        examples=[_example(table, index) for index in range(len(columns))],
        tool=tool,
        errors=list(table.errors),
        warnings=list(table.warnings),
    )
    if problem := _header_problem(reading, table, assigned):
        reading.errors = [problem]
        return reading
    reading.warnings += [
        Problem(_("This column is not imported."), column=header)
        for header, column, example in zip(reading.headers, columns, reading.examples, strict=True)
        if column is None and header and example
    ]
    if (header := reading.header_of("question") or "").endswith("?"):
        message = _("This was read as a header. If it is a question, add a row of headers above it.")
        reading.warnings.append(Problem(message, column=header))
    _Reader(reading).read(table)
    if not reading.entries and not reading.errors:
        reading.errors.append(Problem(_("The file holds no questions.")))
    return reading


def _example(table: Table, index: int) -> str:
    cells = (cells.get(index) for _number, cells in table.rows[:200])
    first = next((cell for cell in cells if not is_blank(cell)), "")
    return printable(first) if isinstance(first, str | int | float) else "…"


def _header_problem(reading: Reading, table: Table, assigned: Mapping[str, str]) -> Problem | None:
    present = {fold(header) for header in table.headers}
    listed = ", ".join(filter(None, reading.headers[:20]))
    for header, name in assigned.items():
        if name and name not in FIELD_LABELS:
            message = _("A column cannot be assigned to “%(field)s”. Choose from %(fields)s.")
            return Problem(message % {"field": printable(name), "fields": ", ".join(FIELD_LABELS)})
        if fold(header) not in present:
            message = _("The file has no column “%(column)s”. It has %(columns)s.")
            return Problem(message % {"column": printable(header), "columns": listed})
    if repeated := repeated_field(reading.columns):
        message = _("Several columns could be “%(field)s”. Assign one, and leave the others out.")
        return Problem(message % {"field": FIELD_LABELS[repeated]}, None, reading.header_of(repeated))
    fields = {column.field for column in reading.columns if column and column.field}
    # Without the question's text, a file can still change stored questions by their ids.
    if table.headers and "question" not in fields and not fields > {"id"}:
        message = _("No column is headed “question”. Assign one of these to it: %(columns)s.")
        return Problem(message % {"columns": listed})
    return None


class _Reader:
    def __init__(self, reading: Reading) -> None:
        self.reading = reading
        self.used = {i: column for i, column in enumerate(reading.columns) if column and column.field}
        self.groups = group_columns(reading.columns)
        self.entries: dict[tuple[str | None, str], Entry] = {}

    def read(self, table: Table) -> None:
        for number, cells in table.rows:
            given = {index: cells[index] for index in self.used if index in cells}
            if given and all(map(is_blank, given.values())) and self._only_unnamed(cells):
                continue
            known = len(self.reading.errors)
            entry = self._entry(number, given)
            if len(self.reading.errors) == known:
                self._add(entry)
            if len(self.entries) > MAX_QUESTIONS:
                message = _("The file has more than %(limit)d questions. Split it.")
                self.reading.errors = [Problem(message % {"limit": MAX_QUESTIONS})]
                return
        self.reading.entries = list(self.entries.values())

    def _only_unnamed(self, cells: Mapping[int, Any]) -> bool:
        """Whether the rest of the row is only such things as a prepared running number."""
        rest = (cell for index, cell in cells.items() if index not in self.used)
        return all(is_blank(cell) or (isinstance(cell, str) and cell.isdigit()) for cell in rest)

    def _entry(self, number: int, cells: dict[int, Any]) -> Entry:
        entry = Entry(number)
        for index, cell in list(cells.items()):
            try:
                self._read_cell(entry, self.used[index], cell)
            except ValidationError as error:
                self._refuse(number, index, error.messages)
                cells[index] = None
            if isinstance(cell, FractionText) and self.used[index].field in _READ_AS_SHOWN:
                message = _(
                    "Excel holds the number %(number)s here. If it shows something else, enter it as text."
                )
                problem = Problem(message % {"number": cell}, number, self.reading.headers[index])
                self.reading.warnings.append(problem)
        for group in self.groups:
            try:
                entry.pieces.update(dict.fromkeys(self._pieces(group, cells), number))
            except ValidationError as error:
                for name, messages in error.message_dict.items():
                    self._refuse(number, group.get(name, min(group.values())), messages)
        return entry

    def _read_cell(self, entry: Entry, column: Column, cell: Any) -> None:
        name = column.field
        if isinstance(cell, BadCell):
            raise ValidationError(cell.message)
        if isinstance(cell, DateText) and name in _NEVER_DATES:
            raise ValidationError(
                _("Excel made a date of this cell. Format the column as text and type it again.")
            )
        if name in PIECE_RULES:
            entry.piece_fields |= {name}
        elif name == "evidence":
            entry.piece_fields = frozenset(PIECE_RULES)
            pieces = FIELD_RULES[name](list(nested_pieces(cell)))
            entry.pieces.update(dict.fromkeys(pieces, entry.row))
        elif name == "id":
            entry.key = FIELD_RULES[name](cell)
        elif name == "tags":
            entry.fields[name] = entry.fields.get(name, ()) + FIELD_RULES[name](cell)
            entry.fields[name] = FIELD_RULES[name](entry.fields[name])
        elif not is_blank(cell):
            entry.fields[name] = FIELD_RULES[name](cell)
        elif name not in _FLAGS:
            entry.fields[name] = None

    def _pieces(self, group: Mapping[str, int], cells: Mapping[int, Any]) -> Iterator[Evidence]:
        values = {name: cell_values(cells.get(i), self.used[i]) for name, i in group.items()}
        if any(self.used[index].required and not values[name] for name, index in group.items()):
            return
        shared = self.groups[0].get("document")
        if "document" not in group and shared is not None and any(values.values()):
            # "Document, Quote 1, Quote 2": the one document goes with each quote.
            values["document"] = cell_values(cells.get(shared), self.used[shared])
        yield from map(parse_piece, spread(values))

    def _add(self, entry: Entry) -> None:
        """Rows with the same id, or without one and with the same text, are one question."""
        text = entry.fields.get("question")
        first = self.entries.get((entry.key, "" if entry.key else fold(text or "")))
        if first is None and not text and (entry.key is None or "question" in entry.fields):
            problem = Problem(_("The question is missing."), entry.row, self.reading.header_of("question"))
            self.reading.errors.append(problem)
        elif first is None:
            self.entries[entry.key, "" if entry.key else fold(text or "")] = entry
        else:
            self._join(first, entry)

    def _join(self, first: Entry, entry: Entry) -> None:
        if entry.pieces.keys() <= first.pieces.keys() and entry.fields == first.fields:
            message = _("This row repeats row %(row)d, and counts once.") % {"row": first.row}
            self.reading.warnings.append(Problem(message, entry.row))
        first.piece_fields |= entry.piece_fields
        for piece, row in entry.pieces.items():
            first.pieces.setdefault(piece, row)
        for name, value in entry.fields.items():
            known = first.fields.get(name)
            if known in (None, ()):
                first.fields[name] = value
            elif value not in (None, (), known) and (name != "question" or entry.key):
                message = (
                    _("Row %(row)d has the same id, and another value in this column.")
                    if entry.key
                    else _("Row %(row)d has the same question, and another value in this column.")
                )
                header = self.reading.header_of(name)
                self.reading.errors.append(Problem(message % {"row": first.row}, entry.row, header))

    def _refuse(self, number: int, index: int, messages: list[str]) -> None:
        self.reading.errors += [Problem(m, number, self.reading.headers[index]) for m in messages]
