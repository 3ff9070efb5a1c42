"""Where a text is cut into passages. A passage is an exact span of its document."""

import math
import re
from collections.abc import Iterator, Sequence
from itertools import pairwise

import numpy as np
from numpy.typing import NDArray

from pipelines.config import Chunking

Span = tuple[int, int]

_WORD = re.compile(r"\S+")
_SPACE = re.compile(r"\s+")
_LINE_BREAK = re.compile(r"\n")
_PARAGRAPH_BREAK = re.compile(r"\n[^\S\n]*\n|\n(?=#{1,6} )")
_HEADING = re.compile(r"#{1,6} ")
_FULL_STOP = re.compile(r"""[.!?…؟]["'”“’»«)\]*_]{0,3}(?=\s|\Z)""")
_NEXT_CHARACTER = re.compile(r"\s*(\S)")
# An initial ("z. B."), an ordinal ("3. März") or a common short form ends no sentence.
_ABBREVIATION = re.compile(
    r"(?<!\w)(?:[^\W\d]|\d{1,2}|Abs|Art|Bd|Dr|Doç|Mio|Mrd|Mrs?|Ms|No|Nr|Prof|Sn|St|Str|Tel"
    r"|bkz|bzw|ca|evtl|gem|ggf|inkl|örn|sog|vgl|vs|zzgl)\Z"
)
_TITLE_WORDS = 10


def cut_by_rule(text: str, settings: Chunking) -> list[Span]:
    """The passages; for `semantic`, which needs a model, the sentences that they are made of."""
    match settings.strategy:
        case "none":
            return whole(text)
        case "fixed":
            return fixed(text, settings.words, settings.overlap)
        case "paragraph":
            return paragraphs(text, settings.words)
        case _:
            return sentences(text, settings.words)


def whole(text: str) -> list[Span]:
    return list(_between(text, [0, len(text)]))


def fixed(text: str, words: int, overlap: int) -> list[Span]:
    bounds = np.fromiter((word.span() for word in _WORD.finditer(text)), dtype=(np.int32, 2))
    if not len(bounds):
        return []
    firsts = np.arange(0, max(len(bounds) - overlap, 1), words - overlap)
    lasts = np.minimum(firsts + words, len(bounds)) - 1
    return list(zip(bounds[firsts, 0].tolist(), bounds[lasts, 1].tolist(), strict=True))


def paragraphs(text: str, words: int) -> list[Span]:
    """A passage per paragraph, with its heading. A longer one is cut between sentences."""
    return [span for block in _blocks(text, words) for span in _fit(text, block, words)]


def sentences(text: str, words: int) -> list[Span]:
    """The units of `semantic`, none of them longer than `words`."""
    return [
        span
        for start, end in _blocks(text, words)
        for sentence in _between(text, [start, *_sentence_ends(text, start, end), end])
        for span in _fit(text, sentence, words)
    ]


def semantic(text: str, units: Sequence[Span], vectors: NDArray[np.float32], words: int) -> list[Span]:
    """Cut where neighbouring sentences are least alike, until no passage is too long.

    A gap that is a standard deviation below the document's mean is cut in any case.
    """
    if len(units) < 2:
        return list(units)
    likeness = _likeness_across_gaps(vectors)
    topic_change = likeness.mean() - max(likeness.std(), 0.01)
    counted = np.cumsum([0, *(_count(text, unit) for unit in units)])
    shortest = words // 10
    spans, pending = [], [(0, len(units))]
    while pending:
        first, stop = pending.pop()
        size = counted[stop] - counted[first]
        before = counted[first + 1 : stop] - counted[first]
        smaller_side = np.minimum(before, size - before)
        # A cut that leaves a scrap comes last, and of equal gaps the middle one wins.
        cost = likeness[first : stop - 1] + 2 * (smaller_side < shortest) - 1e-4 * smaller_side / size
        if len(cost) and (size > words or cost.min() < topic_change):
            cut = first + 1 + int(cost.argmin())
            pending += [(cut, stop), (first, cut)]
        else:
            spans.append((units[first][0], units[stop - 1][1]))
    return spans


def _likeness_across_gaps(vectors: NDArray[np.float32]) -> NDArray[np.float64]:
    """The cosine between the two sentences before each gap and the two after it."""
    before, after = vectors[:-1].copy(), vectors[1:].copy()
    before[1:] += vectors[:-2]
    after[:-1] += vectors[2:]
    lengths = np.linalg.norm(before, axis=1) * np.linalg.norm(after, axis=1)
    return np.asarray(np.einsum("ij,ij->i", before, after) / lengths, dtype=np.float64)


def _blocks(text: str, words: int) -> Iterator[Span]:
    """Paragraphs. Titles, list items and lead-ins say little alone, so they join what follows."""
    cuts = [0, *(gap.end() for gap in _PARAGRAPH_BREAK.finditer(text)), len(text)]
    held: Span | None = None
    held_words, only_headings = 0, True
    for start, end in _between(text, cuts):
        size, heading = _count(text, (start, end)), bool(_HEADING.match(text, start))
        if held and (held_words >= words or (heading and not only_headings)):
            yield held
            held = None
        if held is None:
            held, held_words, only_headings = (start, end), 0, True
        held, held_words = (held[0], end), held_words + size
        bare_heading = heading and text.find("\n", start, end) < 0
        only_headings &= bare_heading
        title = size <= _TITLE_WORDS and not _FULL_STOP.search(text, max(start, end - 4), end)
        if not (bare_heading or title or text[end - 1] == ":"):
            yield held
            held = None
    if held:
        yield held


def _fit(text: str, span: Span, words: int) -> Iterator[Span]:
    """Cut a span that is too long into parts of about equal size."""
    size = _count(text, span)
    if size <= words:
        yield span
        return
    target = size / math.ceil(size / words)
    start, end, held = span[0], span[0], 0
    for piece, piece_size in _pieces(text, span, words):
        if held and (held + piece_size > words or held >= target):
            yield start, end
            start, held = piece[0], 0
        end, held = piece[1], held + piece_size
    yield start, end


def _pieces(text: str, span: Span, words: int, level: int = 0) -> Iterator[tuple[Span, int]]:
    """Sentences; the lines of one that is too long; the words of a line that is too long."""
    start, end = span
    if level == 0:
        cuts = list(_sentence_ends(text, start, end))
    else:
        cuts = [gap.end() for gap in (_LINE_BREAK, _SPACE)[level - 1].finditer(text, start, end)]
    for piece in _between(text, [start, *cuts, end]):
        size = _count(text, piece)
        if size <= words:
            yield piece, size
        else:
            yield from _pieces(text, piece, words, level + 1)


def _sentence_ends(text: str, start: int, end: int) -> Iterator[int]:
    for stop in _FULL_STOP.finditer(text, start, end):
        following = _NEXT_CHARACTER.match(text, stop.end(), end)
        if not following or following[1].islower():
            continue
        dot = stop.start()
        if text[dot] != "." or not _ABBREVIATION.search(text, max(start, dot - 5), dot):
            yield stop.end()


def _between(text: str, cuts: Sequence[int]) -> Iterator[Span]:
    """The spans between these offsets, without white space at their ends; none is empty."""
    for start, end in pairwise(cuts):
        piece = text[start:end].lstrip()
        if piece:
            first = end - len(piece)
            yield first, first + len(piece.rstrip())


def _count(text: str, span: Span) -> int:
    return len(text[span[0] : span[1]].split())
