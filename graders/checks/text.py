"""Length, required and forbidden words, and similarity to the reference answer."""

import unicodedata
from collections.abc import Sequence

import regex
from rapidfuzz import fuzz

from graders.checks.patterns import Deadline, compile_pattern
from graders.checks.wording import NO_REFERENCE, TOO_SLOW, listed
from graders.samples import Outcome, Sample, Verdict, not_applicable, outcome_of
from tenants.messages import counted_message, message

_IGNORE_CASE = regex.IGNORECASE | regex.FULLCASE
# One letter for one, so that positions carry over. No case rule suits both Turkish and German.
_ONE_I = str.maketrans("İIı", "iii")


def check_length(sample: Sample, *, unit: str, minimum: int | None, maximum: int | None) -> Verdict:
    if unit == "words":
        length = len(sample.answer.split())
        reason = counted_message("The answer has %(count)s word.", "The answer has %(count)s words.", length)
    else:
        length = len(unicodedata.normalize("NFC", sample.answer.strip()))
        reason = counted_message(
            "The answer has %(count)s character.", "The answer has %(count)s characters.", length
        )
    return Verdict(outcome_of((minimum or 0) <= length and (maximum is None or length <= maximum)), reason)


def _word(entry: str) -> regex.Pattern[str]:
    """A whole word or phrase. A star stands for the rest of a word, such as a Turkish ending."""
    words = unicodedata.normalize("NFC", entry).translate(_ONE_I).split()
    body = r"\s+".join(r"\w*".join(map(regex.escape, word.split("*"))) for word in words)
    return regex.compile(rf"(?:(?<!\w)|(?=\W)){body}(?:(?!\w)|(?<=\W))", _IGNORE_CASE)


def check_words(
    sample: Sample, *, required: Sequence[str], forbidden: Sequence[str], as_patterns: bool
) -> Verdict:
    answer = unicodedata.normalize("NFC", sample.answer)
    text = answer if as_patterns else answer.translate(_ONE_I)
    patterns = {
        entry: compile_pattern(entry) if as_patterns else _word(entry) for entry in (*required, *forbidden)
    }
    deadline = Deadline()
    try:
        found = {entry: deadline.search(pattern, text) for entry, pattern in patterns.items()}
    except TimeoutError:
        return Verdict(Outcome.ERROR, TOO_SLOW)
    if spans := [match.span() for entry in forbidden if (match := found[entry])]:
        reason = message(
            "The answer holds what is forbidden: %(words)s",
            words=listed([entry for entry in forbidden if found[entry]]),
        )
        return Verdict(Outcome.FAIL, reason, marks=tuple(spans) if answer == sample.answer else ())
    if missing := [entry for entry in required if not found[entry]]:
        return Verdict(Outcome.FAIL, message("The answer lacks: %(words)s", words=listed(missing)))
    return Verdict(Outcome.PASS, message("Nothing required is missing, and nothing forbidden is there."))


def _words_of(text: str) -> str:
    return " ".join(regex.findall(r"\w+", unicodedata.normalize("NFC", text).translate(_ONE_I).casefold()))


def check_similarity(sample: Sample, *, method: str, pass_at: float) -> Verdict:
    if not sample.reference:
        return not_applicable(NO_REFERENCE)
    if method == "wording":
        score = fuzz.token_sort_ratio(_words_of(sample.answer), _words_of(sample.reference)) / 100
    else:
        # The one check that needs a worker, which holds the embedding model.
        from pipelines.interactive import similarities

        score = max(0.0, similarities([(sample.answer, sample.reference)])[0])
    score = round(score, 4)
    reason = message("The similarity to the reference answer is %(score)s.", score=score)
    return Verdict(outcome_of(score >= pass_at), reason, score)
