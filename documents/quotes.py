"""Finding a quote in a text, whatever its case, white space and line-end hyphens."""

import re
import unicodedata
from bisect import bisect_left, bisect_right
from collections.abc import Iterator
from functools import cached_property, lru_cache
from itertools import accumulate, islice, pairwise, tee

Span = tuple[int, int]

SHORT_QUOTE = 40
"""A quote under this many characters recurs by chance, so it stands for its sentence."""

_INVISIBLE = "\ufeff\ufffe\u00ad\u200b\u200c\u200d\u200e\u200f\u2060"
_RESPELLINGS = (
    # Turkish has two letters i, and a text in capitals does not always say which one it means.
    ("\u0131", "i"),
    ("i\u0307", "i"),
    *((mark, "-") for mark in "\u2010\u2011\u2012\u2013\u2014\u2212"),
    *((mark, "'") for mark in "\u2018\u2019\u201a\u2039\u203a"),
    *((mark, '"') for mark in "\u201c\u201d\u201e\u00ab\u00bb"),
    ("\u2026", "..."),
)
_BROKEN_WORD = re.compile(r"[-\u00ad\ufffe](?<=[^\W\d_].)[ \t]*[\r\n]\s*(?=[^\W\d_])")
_GAP_BETWEEN_NUMBERS = re.compile(r" (?=\d)(?:(?<=\d )|(?<=\d[.,] ))")
_HYPHEN_IN_WORDS = re.compile(r"-(?!\d)")
_INSIDE_NUMBER = re.compile(r"(?<=\d)(?=[.,]?\d)|(?<=\d[.,])(?=\d)")
_INSIDE_WORD = re.compile(r"(?<=[^\W\d_])(?=[^\W\d_])")
_BLOCK = 200
_MOST_COPIES = 1000

_SENTENCE_REACH = 200
_SENTENCE_END = re.compile(
    r"(?P<word>\w*)(?P<stop>[.!?\u2026\u3002]+)[\"'\u201c\u201d\u2019\u00ab\u00bb)\]]*\s+|\s*\n\s*"
)
_LIST_ITEM = re.compile(r"[-*+#|>\u2022]|\d+[.)]\s")
_SHORT_LINE = 50
_ABBREVIATION = re.compile(
    r"[^\W\d_]|\d{1,2}|abs|art|bkz|bzw|ca|doç|dr|evtl|fig|ggf|inkl|max|min|mio|mrd|mrs?|ms|no|nr"
    r"|örn|prof|sn|sog|st|str|tel|vgl|vs|zzgl",
    re.IGNORECASE,
)


def fold(text: str) -> str:
    """The text in lower case, with single spaces, plain punctuation and broken words rejoined."""
    if "\n" in text or "\r" in text:
        text = _BROKEN_WORD.sub("", text)
    if text.isascii():
        return " ".join(text.lower().split())
    for mark in _INVISIBLE:
        text = text.replace(mark, "")
    text = unicodedata.normalize("NFC", text).casefold()
    for old, new in _RESPELLINGS:
        text = text.replace(old, new)
    return " ".join(text.split())


def squeeze(text: str) -> str:
    """The form in which quotes are compared: folded, without spaces, hyphens and table bars.

    Once line breaks are gone, nobody can tell a line-end hyphen from a real one, so both go.
    Next to numbers they carry meaning and stay: "10-20" and "10 20" are not "1020".
    """
    spaced = _GAP_BETWEEN_NUMBERS.sub("\t", fold(text.replace("|", " ")))
    return _HYPHEN_IN_WORDS.sub("", spaced.replace(" ", ""))


def splits_number(squeezed: str, position: int) -> bool:
    """Whether a cut here falls inside a number: "costs 49" is not part of "costs 49,90"."""
    return _INSIDE_NUMBER.match(squeezed, position) is not None


def occurrences(quote: str, text: str) -> Iterator[int]:
    """Where each copy of a squeezed quote begins in a squeezed text."""
    start = text.find(quote) if quote else -1
    while start >= 0:
        end = start + len(quote)
        if splits_number(text, start) or splits_number(text, end):
            start = text.find(quote, start + 1)
        else:
            yield start
            start = text.find(quote, end)


class SearchableText:
    """A text that is prepared once and then searched for many quotes."""

    def __init__(self, text: str) -> None:
        self.text = text

    @cached_property
    def squeezed(self) -> str:
        return squeeze(self.text)

    def contains(self, quote: str) -> bool:
        return next(occurrences(squeeze(quote), self.squeezed), None) is not None

    def spans(self, quote: str) -> Iterator[Span]:
        """Each copy of the quote, as offsets into the original text."""
        wanted = squeeze(quote)
        for start in occurrences(wanted, self.squeezed):
            end = self._end_of(start + len(wanted) - 1)
            while end < len(self.text) and unicodedata.combining(self.text[end]):
                end += 1
            yield self._end_of(start) - 1, end

    def whole_word_spans(self, quote: str, most: int = _MOST_COPIES) -> list[Span]:
        """The first copies that cut no word in two, or the first of all when each one does."""
        spans, candidates = tee(islice(self.spans(quote), _MOST_COPIES))
        whole = (span for span in candidates if not any(_INSIDE_WORD.match(self.text, i) for i in span))
        return list(islice(whole, most)) or list(islice(spans, most))

    @cached_property
    def _blocks(self) -> tuple[list[int], list[int]]:
        """Matching offsets in the original and the squeezed text, a few hundred characters apart.

        The cuts lie between two letters, where squeezing one side does not depend on the other.
        """
        cuts = [0]
        while cut := _INSIDE_WORD.search(self.text, cuts[-1] + _BLOCK):
            cuts.append(cut.start())
        lengths = (len(squeeze(self.text[start:end])) for start, end in pairwise(cuts))
        return [*cuts, len(self.text)], [0, *accumulate(lengths)]

    def _end_of(self, position: int) -> int:
        """The offset just after the original character behind a squeezed one."""
        cuts, squeezed_cuts = self._blocks
        index = bisect_right(squeezed_cuts, position) - 1
        block = self.text[cuts[index] : cuts[index + 1]]
        needed = position - squeezed_cuts[index] + 1
        size = bisect_left(range(len(block)), needed, key=lambda n: len(squeeze(block[:n])))
        return cuts[index] + size


# Callers tend to look for many quotes in one text.
_searchable = lru_cache(maxsize=2)(SearchableText)


def locate(quote: str, text: str) -> list[Span]:
    """Each copy of the quote, as offsets into the text."""
    return list(_searchable(text).spans(quote))


def is_short(quote: str) -> bool:
    return len(fold(quote)) < SHORT_QUOTE


def sentence_around(text: str, span: Span) -> Span:
    """The span grown to whole sentences, by at most a few lines on each side."""
    start = max(0, span[0] - _SENTENCE_REACH)
    end = min(len(text), span[1] + _SENTENCE_REACH)
    while 0 < start < span[0] and not text[start - 1].isspace():
        start += 1
    while span[1] < end < len(text) and not text[end].isspace():
        end -= 1
    for gap in _SENTENCE_END.finditer(text, start, end):
        if not _ends_sentence(text, gap):
            continue
        if gap.end() <= span[0]:
            start = gap.end()
        elif gap.end() >= span[1]:
            end = gap.end()
            break
    sentence = text[start:end]
    return end - len(sentence.lstrip().lstrip(_INVISIBLE)), start + len(sentence.rstrip())


def _ends_sentence(text: str, gap: re.Match[str]) -> bool:
    breaks = gap[0].count("\n")
    if breaks > 1 or (breaks and _LIST_ITEM.match(text, gap.end())):
        return True
    if text[gap.end() : gap.end() + 1].islower():
        return False
    if gap["stop"] and not (gap["stop"] == "." and _ABBREVIATION.fullmatch(gap["word"])):
        return True
    if not breaks:
        return False
    # Wrapped prose fills its lines. Headings, lists and table rows do not.
    line = text[max(0, gap.start() - _SENTENCE_REACH) : gap.start()].rpartition("\n")[2]
    return not line.endswith("-") and (len(line) < _SHORT_LINE or "|" in line or "\t" in line)
