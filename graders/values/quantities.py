"""Numbers joined with their currency or unit, also across a range such as "10 bis 15 Tage"."""

from collections.abc import Iterator
from dataclasses import replace
from itertools import pairwise

import regex

from graders.values import units
from graders.values.numerals import Numeral, in_digits, in_words
from graders.values.value import Kind, Value, blank

_RANGE = regex.compile(r"\s{0,2}-\s{0,2}|[ -](?:to|bis|bis zu|ila|ile|or|oder|veya)[ -]| ?[x×] ?")
_BETWEEN = regex.compile(r"(?r)\b(?:between|zwischen) [€₺$£]?")
_LABEL = regex.compile(
    r"(?r)(?:\b(?:passages?|steps?|schritt|adim|abschnitt|seite|page|sayfa|madde|nr\.|no\.)|§) ?"
)
_CITATION = regex.compile(r"(?<=\[\^?)[0-9]{1,2}\]")
_THREE_PLACES = regex.compile(r"[0-9]{1,2}[.,][0-9]{2}0")
_AND = regex.compile(r" (?:(?:and|und|ve) )?")
_LIST_MARK = regex.compile(r"(?<=(?:^|\n) {0,8})[0-9]{1,2}[.)]\s")
_MINUS = regex.compile(r"(?r)(?:(?<![0-9°cf] ?)(?<![\w-])-|\b(?:minus|eksi) )")
_TEMPERATURES = (units.CELSIUS, units.FAHRENHEIT, units.DEGREES)


def _value(folded: str, numeral: Numeral) -> Value | None:
    start, end, unit = numeral.start, numeral.end, None
    numbers, loose = numeral.readings, numeral.loose
    before, after = units.unit_before(folded, start), units.unit_after(folded, end)
    # In "5 € 10 €" the first sign belongs to the 5.
    if before and not (after and regex.search(r"[0-9]\s?$", folded[max(0, before[1] - 2) : before[1]])):
        unit, start = before
        if after and after[0] == unit and not folded[after[2] : after[2] + 1].isdigit():
            end = after[2]
    elif after and (numeral.language != "tr" or units.is_turkish(after[1])):
        unit, _, end = after
    if unit is None:
        # "Ein" and "bir" are articles, and the Turkish "on" and "bin" are words in English and German.
        word = numeral.language and (numbers == (1,) or folded[start:end] in ("on", "bin", "elf", "yuz"))
        marker = _LIST_MARK.match(folded, start) or _CITATION.match(folded, start)
        if word or marker or _LABEL.match(folded, 0, start):
            return None
        return Value(Kind.NUMBER, start, end, numbers=numbers, loose=loose)
    # Interest rates do pad their decimals: "1,750 %".
    if unit == units.PERCENT and _THREE_PLACES.fullmatch(folded, numeral.start, numeral.end):
        numbers += tuple(number / 1000 for number in numbers if number >= 1000)
    if unit in _TEMPERATURES and (minus := _MINUS.match(folded, 0, start)):
        start, numbers = minus.start(), tuple(-number for number in numbers)
    # A name such as "A4 m" or "B12 mg" is no quantity.
    loose = loose or (
        start == numeral.start and folded[start - 1 : start].isalpha() and folded[start - 1] != "x"
    )
    kind = Kind.AMOUNT if unit.money else Kind.QUANTITY
    return Value(kind, start, end, numbers=numbers, unit=unit, loose=loose)


def _is_range(folded: str, low: Value, high: Value) -> bool:
    if high.start - low.end > 8:
        return False
    joint = folded[low.end : high.start]
    if joint in (" and ", " und "):
        return bool(_BETWEEN.match(folded, 0, low.start))
    return bool(_RANGE.fullmatch(joint))


def _shared(folded: str, read: list[tuple[Numeral, Value]]) -> Iterator[Value]:
    """The end of a range that has no unit or scale of its own takes the other end's."""
    for (first, low), (second, high) in pairwise(read):
        if not _is_range(folded, low, high):
            continue
        unit = low.unit or high.unit
        if unit is None or (low.unit and high.unit and low.unit != high.unit):
            continue
        kind = Kind.AMOUNT if unit.money else Kind.QUANTITY
        numbers = low.numbers
        if first.scale == 1 and second.scale > 1:
            numbers += tuple(number * second.scale for number in numbers)
        if low.unit is None or numbers != low.numbers:
            yield replace(low, kind=kind, unit=unit, numbers=numbers, end=high.end)
        if high.unit is None and low.start < first.start:
            yield replace(high, kind=kind, unit=unit, start=low.start)


def _sum(folded: str, large: Value, small: Value) -> Value | None:
    """The one value of "149 TL 90 kuruş" or "1 Stunde und 30 Minuten"."""
    if not (large.unit and small.unit and _AND.fullmatch(folded, large.end, max(large.end, small.start))):
        return None
    cents = small.unit == units.CENT and large.unit.dimension in ("EUR", "USD")
    alike = small.unit.dimension == large.unit.dimension and small.unit.imperial == large.unit.imperial
    ratio = small.unit.factor / large.unit.factor
    if not (cents or alike) or ratio >= 1 or small.numbers[0] * ratio >= 1:
        return None
    numbers = tuple(number + small.numbers[0] * ratio for number in large.numbers)
    return Value(large.kind, large.start, small.end, numbers=numbers, unit=large.unit)


def _read(folded: str, numerals: list[Numeral]) -> list[Value]:
    read = [(numeral, value) for numeral in numerals if (value := _value(folded, numeral))]
    firm = sorted((pair for pair in read if not pair[0].loose), key=lambda pair: pair[0].start)
    shared = list(_shared(folded, firm))
    superseded = {value.start for value in shared if len(value.numbers) > 1}
    values = [
        replace(value, loose=True) if value.start in superseded and len(value.numbers) == 1 else value
        for _, value in read
    ]
    with_unit = sorted((value for value in values if value.unit), key=lambda value: value.start)
    sums = {pair: whole for pair in pairwise(with_unit) if (whole := _sum(folded, *pair))}
    parts = {part for pair in sums for part in pair}
    return [*shared, *sums.values(), *(replace(v, loose=True) if v in parts else v for v in values)]


def find_quantities(folded: str) -> list[Value]:
    digits = list(in_digits(folded))
    covered = blank(folded, [Value(Kind.NUMBER, numeral.start, numeral.end) for numeral in digits])
    return _read(folded, digits + list(in_words(covered)))
