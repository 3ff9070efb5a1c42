"""The part of a text that comes closest to some words. Good for suggesting, never for scoring."""

import heapq
import re

from rapidfuzz import fuzz

from documents.quotes import Span, fold, sentence_around

_WORD = re.compile(r"\w+")
_STEM = 6
_WINDOWS = 3
_COMPARED = 1_000
_SIMILAR = 55


def closest_to_quote(quote: str, text: str) -> tuple[float, Span] | None:
    """How alike, up to 100, the nearest sentences are, and where they stand."""
    needle, wanted = quote[:_COMPARED], _stems(quote[:_COMPARED])
    step = len(needle) + 100
    starts = range(0, len(text), step)
    best = None
    for start in heapq.nlargest(_WINDOWS, starts, lambda at: len(wanted & _stems(text[at : at + 2 * step]))):
        match = fuzz.partial_ratio_alignment(needle, text[start : start + 2 * step], score_cutoff=_SIMILAR)
        if match and (best is None or match.score > best[0]):
            # The match is as long as the old quote, so its ends may reach into the next sentences.
            slack = (match.dest_end - match.dest_start) // 5
            end = min(len(text), start + match.dest_end - slack + len(quote) - len(needle))
            best = match.score, sentence_around(text, (start + match.dest_start + slack, end))
    return best


def sentence_with_answer(answer: str, question: str, text: str) -> Span | None:
    """The sentence that holds most of the answer's words, if it holds at least half of them."""
    asked = _stems(question)
    wanted = (_stems(answer) - asked) or _stems(answer)
    sentences: list[Span] = []
    for word in _WORD.finditer(text):
        if _stems(word[0]) & wanted and (not sentences or word.start() >= sentences[-1][1]):
            sentences.append(sentence_around(text, word.span()))
    stems = {span: _stems(text[slice(*span)]) for span in sentences}
    best = max(stems, key=lambda span: (len(stems[span] & wanted), len(stems[span] & asked)), default=None)
    return best if best and 2 * len(stems[best] & wanted) >= len(wanted) else None


def _stems(text: str) -> set[str]:
    """Words cut short, which is enough to see past German and Turkish endings."""
    return {word[:_STEM] for word in _WORD.findall(fold(text))}
