"""`grounded-values` and `reference-values`."""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from decimal import Decimal
from fractions import Fraction
from typing import Any

import regex

from graders.checks.wording import NO_PASSAGE_TEXT, listed
from graders.samples import Outcome, Sample, Verdict, not_applicable
from graders.values.parsing import Parsed, parse
from graders.values.sources import Sources, unsupported
from graders.values.value import Kind, Value, fold
from tenants.messages import message

_MONEY_KEY = regex.compile(
    r"amount|price|balance|total|cost|\bfee|refund|betrag|preis|saldo|summe|kosten|gebue?hr|guthaben"
    r"|tutar|fiyat|bakiye|toplam|ucret|borc"
)
_MARKED_AT_MOST = 100


def _leaves(data: Any, key: str = "") -> Iterator[tuple[str, str]]:
    """A record's values as text, each with its key."""
    if isinstance(data, dict):
        for name, value in data.items():
            yield from _leaves(value, name)
    elif isinstance(data, list):
        for value in data:
            yield from _leaves(value, key)
    elif isinstance(data, float):
        # A fourth decimal keeps 1.234 from being read as 1234.
        yield key, f"{Decimal(repr(data)):.{max(4, -int(Decimal(repr(data)).as_tuple().exponent))}f}"
    elif isinstance(data, str) or type(data) is int:
        yield key, str(data)


def _marks(answer: str, spellings: Sequence[str]) -> tuple[tuple[int, int], ...]:
    return tuple(
        match.span()
        for spelling in spellings[:_MARKED_AT_MOST]
        for match in regex.finditer(rf"(?<![0-9][.,]?){regex.escape(spelling)}(?![0-9])", answer)
    )


def check_grounded_values(sample: Sample) -> Verdict:
    texts = [*sample.passages, sample.question, sample.reference or ""]
    missing = unsupported(sample.answer, texts + [text for _, text in _leaves(sample.record)])
    if not missing:
        return Verdict(Outcome.PASS, message("No value in the answer lacks a source."))
    if not sample.passages_known:
        return not_applicable(NO_PASSAGE_TEXT)
    reason = message("The sources do not hold: %(values)s", values=listed(missing))
    return Verdict(Outcome.FAIL, reason, marks=_marks(sample.answer, missing))


def _expected(parsed: Parsed, *, is_money: bool) -> list[tuple[Value, str]]:
    """What a text lays down, with its spelling. A plain number can be an amount in any currency."""
    values = parsed.stated
    if is_money and not values:
        numbers = [value for value in parsed.values if not value.loose and value.numbers != (Fraction(0),)]
        values = [replace(value, kind=Kind.AMOUNT) for value in numbers]
    return [(value, parsed.text[value.start : value.end].strip()) for value in values]


def _may_be_an_amount(reference: Parsed, answer: Parsed) -> bool:
    """A reference that is only a number is one, unless the answer gives it as a count or a measure."""
    counts = {number for value in answer.values if value.kind != Kind.AMOUNT for number in value.numbers}
    counted = any(not counts.isdisjoint(value.numbers) for value in reference.values if not value.loose)
    return bool(regex.fullmatch(r"[0-9.,\s]+", reference.text)) and not counted


def check_reference_values(sample: Sample) -> Verdict:
    """Fails an answer that leaves out an expected value and gives another of that kind."""
    answer, laid_down = parse(sample.answer), parse(sample.reference or "")
    reference = _expected(laid_down, is_money=_may_be_an_amount(laid_down, answer))
    record = [
        pair
        for key, text in _leaves(sample.record)
        for pair in _expected(parse(text), is_money=bool(_MONEY_KEY.search(fold(key))))
    ]
    kinds = {value.kind for value, _ in reference + record} & {Kind.IBAN, Kind.AMOUNT, Kind.DATE}
    if not kinds:
        return not_applicable(message("No reference answer or record gives an IBAN, an amount or a date."))

    harmless = Sources([*(value for value, _ in reference + record), *parse(sample.question).stated])
    wrong: list[Value] = []
    omitted: list[str] = []
    for kind in sorted(kinds):
        given = [value for value in answer.stated if value.kind == kind]
        others = [value for value in given if value not in harmless]
        missing = _missing(given, [pair for pair in reference if pair[0].kind == kind], need_all=True)
        if not any(value.kind == kind for value, _ in reference):
            # A record holds more than any one question asks for.
            missing = _missing(given, [pair for pair in record if pair[0].kind == kind], need_all=False)
        if others and missing:
            wrong += others
            omitted += missing
    if not wrong:
        return Verdict(Outcome.PASS, message("The answer replaces none of the expected values."))
    spellings = answer.spellings(wrong)
    reason = message(
        "The answer gives %(given)s in place of %(expected)s.",
        given=listed(spellings),
        expected=listed(list(dict.fromkeys(omitted))),
    )
    return Verdict(Outcome.FAIL, reason, marks=_marks(sample.answer, spellings))


def _missing(given: list[Value], expected: list[tuple[Value, str]], *, need_all: bool) -> list[str]:
    stated = Sources(given)
    # "3 March" states "3 March 2026" well enough.
    partial = {day for value in given for day in value.days if day.year is None}
    missing = [
        spelling
        for value, spelling in expected
        if value not in stated and partial.isdisjoint(day._replace(year=None) for day in value.days)
    ]
    return missing if need_all or len(missing) == len(expected) else []
