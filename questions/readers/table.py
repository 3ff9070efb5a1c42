"""What every kind of file is turned into, and how trouble in it is reported."""

from dataclasses import dataclass, field
from typing import Any

from django.utils.translation import gettext as _

from questions.limits import MAX_CELLS, MAX_COLUMNS, MAX_ROWS


@dataclass(frozen=True, slots=True)
class Problem:
    """`row` counts as the user's program does: a sheet's row, a file's line, a list's item."""

    message: str
    row: int | None = None
    column: str | None = None


class UnreadableFileError(Exception):
    """The file as a whole cannot be read."""

    def __init__(self, message: str, row: int | None = None) -> None:
        super().__init__(message)
        self.problem = Problem(message, row)


@dataclass(frozen=True, slots=True)
class BadCell:
    """A value that is an error if its column is used."""

    message: str


@dataclass
class Table:
    """Each row maps a column's index to its value. A JSON row lacks the keys it does not give."""

    headers: list[str]
    rows: list[tuple[int, dict[int, Any]]]
    errors: list[Problem] = field(default_factory=list)
    warnings: list[Problem] = field(default_factory=list)


def check_size(rows: int = 0, columns: int = 0, cells: int = 0) -> None:
    if cells > MAX_CELLS:
        raise UnreadableFileError(
            _("The file has more than %(limit)d cells. Split it.") % {"limit": MAX_CELLS}
        )
    if rows > MAX_ROWS:
        raise UnreadableFileError(_("The file has more than %(limit)d rows. Split it.") % {"limit": MAX_ROWS})
    if columns > MAX_COLUMNS:
        raise UnreadableFileError(_("The file has more than %(limit)d columns.") % {"limit": MAX_COLUMNS})
