"""What the parsers find, and the folded text that they all read."""

import unicodedata
from dataclasses import dataclass
from enum import StrEnum
from fractions import Fraction
from functools import lru_cache
from typing import NamedTuple


class Kind(StrEnum):
    IBAN = "iban"
    AMOUNT = "amount"
    DATE = "date"
    TIME = "time"
    QUANTITY = "quantity"
    NUMBER = "number"


class Day(NamedTuple):
    """A date, with None for each part that the text leaves out."""

    year: int | None
    month: int | None
    day: int | None


@dataclass(frozen=True, slots=True)
class Unit:
    """A number in this unit is `number * factor + offset` in its dimension's base unit."""

    dimension: str
    factor: Fraction = Fraction(1)
    offset: Fraction = Fraction(0)
    money: bool = False
    imperial: bool = False


@dataclass(frozen=True, slots=True)
class Value:
    """One value in a text. It has several readings where its spelling is ambiguous.

    A `loose` value is a second way to read some characters. It can support an answer's value
    but is never held against an answer.
    """

    kind: Kind
    start: int
    end: int
    ibans: tuple[str, ...] = ()
    days: tuple[Day, ...] = ()
    numbers: tuple[Fraction, ...] = ()
    unit: Unit | None = None
    loose: bool = False


NARROW_SPACE = "\u202f"
_REPLACED = {
    "ı": "i",
    "ß": "s",
    "ł": "l",
    "º": "°",
    "’": "'",
    "⁄": "/",
    **dict.fromkeys("‐‑‒–—−", "-"),
    **dict.fromkeys("\u00a0\u2007\u2009\u202f", NARROW_SPACE),
    # Markdown emphasis may stand between a number and its unit.
    **dict.fromkeys("*_`\t\r", " "),
}


@lru_cache(maxsize=4096)
def _fold_character(character: str) -> str:
    if character in _REPLACED:
        return _REPLACED[character]
    if character.isdecimal():
        return str(unicodedata.decimal(character))
    if character.isalpha():
        return unicodedata.normalize("NFD", character)[0].lower()[0]
    return character


def fold(text: str) -> str:
    """Lower case without accents, one character for each, so that positions carry over."""
    return "".join(map(_fold_character, text))


def blank(text: str, values: list[Value]) -> str:
    """Cover what has been read, so that no later parser reads it again."""
    characters = list(text)
    for value in values:
        characters[value.start : value.end] = "¦" * (value.end - value.start)
    return "".join(characters)
