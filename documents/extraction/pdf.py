"""PDF, page by page."""

import re
import statistics
from ctypes import c_double
from itertools import pairwise

import pypdfium2
from pypdfium2 import raw

from documents import limits
from documents.extraction.extracted import Extracted, UnreadableError, from_pages

# PDFium drops the line break after a hyphen and gives the hyphen as U+FFFE.
_LINE_END_HYPHEN = re.compile(r"\b(\w*)(?:\ufffe|\xad\n|-\n(?=\w))(?=(\w*))")
# At a page's end and at the next one's start, where only the page's number may come between the halves.
_PAGE_NUMBER = r"[-\u2013 ]*(?:[^\W\d]+ )?\d+(?: ?(?:/|[^\W\d]+) ?\d+)?[-\u2013 ]*"
_FIRST_HALF = re.compile(rf"(?<=[^\W\d])(?:\ufffe|[-\xad](?=\s|\Z))\s*(?P<number>{_PAGE_NUMBER})?\s*\Z")
_SECOND_HALF = re.compile(rf"\s*(?:{_PAGE_NUMBER}\n\s*)?(?P<half>[^\W\d]\S*)\s*")
_HYPHENATED = re.compile(r"\b(\w+)-(?=(\w+))")
_CONJUNCTIONS = {"und", "oder", "bzw", "sowie", "and", "or"}
_LIGATURES = str.maketrans({"ﬀ": "ff", "ﬁ": "fi", "ﬂ": "fl", "ﬃ": "ffi", "ﬄ": "ffl", "ﬆ": "st"})
_PARAGRAPH_GAP = 1.3


def read_pdf(data: bytes, language: str) -> Extracted:
    try:
        document = pypdfium2.PdfDocument(data)
    except pypdfium2.PdfiumError as error:
        locked = error.err_code in (raw.FPDF_ERR_PASSWORD, raw.FPDF_ERR_SECURITY)
        raise UnreadableError("encrypted" if locked else "damaged") from error
    with document:
        if len(document) > limits.MAX_PAGES:
            raise UnreadableError("too_many_pages", {"limit": limits.MAX_PAGES})
        pages = [_page_text(page) for page in document]
    if not any(page.strip() for page in pages):
        raise UnreadableError("scanned")
    return from_pages(dehyphenate(pages))


def dehyphenate(pages: list[str]) -> list[str]:
    """Join words that were split at a line's end, and keep the hyphens that belong to a word."""
    compounds = {pair for page in pages for pair in _HYPHENATED.findall(page.lower())}

    def join(match: re.Match[str]) -> str:
        left, right = match.groups()
        if right in _CONJUNCTIONS:  # Waren- und Zahlungsverkehr
            return f"{left}- "
        split = left[-1:].isalpha() and (right[:1].islower() or (left + right).isupper())
        return left if split and (left.lower(), right.lower()) not in compounds else f"{left}-"

    return [_LINE_END_HYPHEN.sub(join, page) for page in _with_whole_words(pages)]


def _with_whole_words(pages: list[str]) -> list[str]:
    """A word that is split over two pages goes to the first, as if it were split at a line's end."""
    pages = list(pages)
    for index in range(len(pages) - 1):
        page, following = pages[index : index + 2]
        first, second = _FIRST_HALF.search(page, max(0, len(page) - 80)), _SECOND_HALF.match(following)
        # A capital may as well begin a running header. A page's only word stays, or it would seem empty.
        if first and second and second["half"][0].islower() and second.end() < len(following):
            pages[index] = f"{page[: first.start()]}\ufffe{second['half']}\n{first['number'] or ''}"
            pages[index + 1] = following[: second.start("half")] + following[second.end() :]
    return pages


def _page_text(page: pypdfium2.PdfPage) -> str:
    """The page's lines, with an empty line wherever they stand further apart than usual."""
    text_page = page.get_textpage()
    lines = text_page.get_text_range().split("\r\n")
    spans, start = [], 0
    for line in lines:
        length = len(line.encode("utf-16-le")) // 2  # PDFium counts in UTF-16 units.
        spans.append((_baseline(text_page, start), _baseline(text_page, start + length - 1)))
        start += length + 2
    page.close()
    gaps = [above[1] - below[0] for above, below in pairwise(spans)]
    usual = statistics.median_low([gap for gap in gaps if gap > 1] or [0.0])
    breaks = ["\n\n" if gap > usual * _PARAGRAPH_GAP else "\n" for gap in gaps]
    text = "".join(line + end for line, end in zip(lines, [*breaks, ""], strict=True))
    return text.translate(_LIGATURES)


def _baseline(text_page: pypdfium2.PdfTextPage, offset: int) -> float:
    x, y = c_double(), c_double()
    index = raw.FPDFText_GetCharIndexFromTextIndex(text_page, offset)
    raw.FPDFText_GetCharOrigin(text_page, index, x, y)
    return y.value
