"""A document's text as the viewer shows it: in parts of a readable size, cut at passages and marks."""

import re
from bisect import bisect_left, bisect_right
from collections.abc import Sequence
from dataclasses import dataclass
from itertools import pairwise

from documents.quotes import Span

PART_CHARACTERS = 30_000
_SPACE = re.compile(r"\s+")
_WRAPPED_LINE = re.compile(r"\n(?<=[^\n]{55}[^\W\d_]\n)(?=\S)|\n(?<=[^\n]{55},\n)(?=\S)")


@dataclass(frozen=True)
class Piece:
    text: str
    page: int | None
    starts_page: bool
    evidence: bool
    found: bool


@dataclass(frozen=True)
class Block:
    """The text from one passage's start to the next one's, so that overlaps are shown once."""

    passage: int | None
    pieces: list[Piece]


@dataclass(frozen=True)
class Layout:
    text: str
    page_starts: Sequence[int]
    passage_starts: Sequence[int]

    def parts(self) -> list[Span]:
        """Each part ends before a passage or, inside a very long one, between two words."""
        cuts = [0]
        while (least := cuts[-1] + PART_CHARACTERS) < len(self.text) - PART_CHARACTERS // 2:
            most = least + PART_CHARACTERS // 4
            space = _SPACE.search(self.text, least, most)
            cuts.append(
                next(iter(_within(self.passage_starts, least, most)), space.end() if space else least)
            )
        return list(pairwise([*cuts, len(self.text)]))

    def blocks(self, part: Span, evidence: Sequence[Span], found: Sequence[Span]) -> list[Block]:
        blocks = []
        for start, end in pairwise(sorted({*part, *_within(self.passage_starts, *part)})):
            end = start + len(self.text[start:end].rstrip())
            marks = [[(a, b) for a, b in spans if a < end and b > start] for spans in (evidence, found)]
            edges = {edge for spans in marks for span in spans for edge in span if start < edge < end}
            cuts = sorted({start, end, *edges, *_within(self.page_starts, start, end)})
            pieces = [piece for span in pairwise(cuts) if (piece := self._piece(span, *marks))]
            blocks.append(Block(bisect_right(self.passage_starts, start) or None, pieces))
        return [block for block in blocks if block.pieces]

    def _piece(self, span: Span, evidence: Sequence[Span], found: Sequence[Span]) -> Piece | None:
        start, end = span
        page = bisect_right(self.page_starts, start) or None
        starts_page = page is not None and self.page_starts[page - 1] == start
        if starts_page and self.text[start:end].isspace():
            return None  # A page without text.
        marked = (any(a <= start < b for a, b in spans) for spans in (evidence, found))
        return Piece(self.text[start:end], page, starts_page, *marked)


def unwrapped(text: str) -> str:
    """A PDF's full lines joined, so that they wrap to the screen. No offset changes."""
    return _WRAPPED_LINE.sub(" ", text)


def _within(offsets: Sequence[int], start: int, end: int) -> Sequence[int]:
    return offsets[bisect_left(offsets, start) : bisect_left(offsets, end)]
