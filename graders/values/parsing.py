"""Every value in a text."""

import unicodedata
from collections.abc import Iterable
from dataclasses import dataclass
from functools import lru_cache

import regex

from graders.values.dates import find_dates, find_years
from graders.values.ibans import find_ibans
from graders.values.quantities import find_quantities
from graders.values.value import Kind, Value, blank, fold

_LONG_TEXT = 10_000
_INVISIBLE = regex.compile(r"\p{Cf}")
# Only its capitals tell the currency from the verb.
_LIRA = regex.compile(r"(?<![A-Za-z])TRY(?![A-Za-z])")
_ADDRESS = regex.compile(r"(?:https?://|www\.)[^\s)\]>]+")


@dataclass(frozen=True, slots=True)
class Parsed:
    text: str
    values: tuple[Value, ...]

    @property
    def stated(self) -> list[Value]:
        """The values that the text commits to: no bare numbers and no second readings."""
        return [value for value in self.values if not value.loose and value.kind != Kind.NUMBER]

    def spellings(self, values: Iterable[Value]) -> list[str]:
        """Each value once, and a range once for both of its ends."""
        spellings, reached = [], 0
        for value in sorted(values, key=lambda value: (value.start, -value.end)):
            if value.end > reached:
                spellings.append(self.text[value.start : value.end].strip())
                reached = value.end
        return list(dict.fromkeys(spellings))


def parse(text: str) -> Parsed:
    """Remembered, because the same passages come back for many questions of a run."""
    return _short(text) if len(text) <= _LONG_TEXT else _long(text)


def _parse(text: str) -> Parsed:
    text = unicodedata.normalize("NFC", _INVISIBLE.sub("", text).replace("&nbsp;", "\u00a0"))
    folded = _ADDRESS.sub(lambda address: "¦" * len(address[0]), fold(_LIRA.sub(" TL", text)))
    values: list[Value] = []
    for find in (find_ibans, find_dates):
        found = find(folded)
        values += found
        folded = blank(folded, found)
    quantities = find_quantities(folded)
    with_unit = {value.start for value in quantities if value.unit}
    years = [year for year in find_years(folded) if year.start not in with_unit]
    return Parsed(text, tuple(sorted(values + quantities + years, key=lambda value: value.start)))


_short = lru_cache(maxsize=512)(_parse)
_long = lru_cache(maxsize=16)(_parse)
