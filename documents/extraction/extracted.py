"""What every reader returns, and the form that all text is brought into."""

import re
import unicodedata
from collections.abc import Sequence
from dataclasses import dataclass, replace
from itertools import accumulate

from documents import limits
from documents.extraction.reasons import REASONS
from tenants.messages import Message

_LINE_BREAK = re.compile("\r\n?|[\v\f\x85\u2028\u2029]")
_INVISIBLE = re.compile("[\x00-\x08\x0e-\x1f\x7f\xad\ud800-\udfff\ufeff\ufffe\uffff]")
PAGE_BREAK = "\n\n"


class UnreadableError(Exception):
    """A file gives no usable text. `code` is a key of `REASONS`."""

    def __init__(self, code: str, params: dict[str, int | str] | None = None) -> None:
        super().__init__(code, params)
        self.code = code
        self.params = params or {}

    @property
    def reason(self) -> Message:
        return replace(REASONS[self.code], params=self.params)


@dataclass(frozen=True)
class Extracted:
    text: str
    page_starts: tuple[int, ...] = ()
    empty_pages: tuple[int, ...] = ()


def from_text(text: str) -> Extracted:
    return Extracted(_not_empty(tidy(text)))


def from_pages(pages: Sequence[str]) -> Extracted:
    """Join pages into one text. A page without text keeps its number and is listed."""
    pages = [tidy(page) for page in pages]
    starts = accumulate((len(page) + len(PAGE_BREAK) for page in pages[:-1]), initial=0)
    empty = (number for number, page in enumerate(pages, start=1) if not page)
    return Extracted(_not_empty(_not_too_long(PAGE_BREAK.join(pages))), tuple(starts), tuple(empty))


def tidy(text: str) -> str:
    """Remove what differs between two savings of the same content."""
    if not _not_too_long(text).replace("\n", " ").isprintable():  # Far quicker than the two patterns.
        text = _INVISIBLE.sub("", _LINE_BREAK.sub("\n", text))
    lines = (line.rstrip() for line in unicodedata.normalize("NFC", text).split("\n"))
    return "\n".join(lines).strip()


def table_row(cells: Sequence[str]) -> str:
    """One line per row, so that a value stays beside its label in a passage."""
    return " | ".join(" ".join(cell.split()) for cell in cells).strip(" |")


def _not_empty(text: str) -> str:
    if not text or text.isspace():
        raise UnreadableError("empty")
    return text


def _not_too_long(text: str) -> str:
    if len(text) > limits.MAX_CHARACTERS:
        raise UnreadableError("too_long", {"limit": limits.MAX_CHARACTERS // 1_000_000})
    return text
