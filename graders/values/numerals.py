"""Numbers in digits and in words."""

import unicodedata
from collections.abc import Iterator
from dataclasses import dataclass
from fractions import Fraction
from functools import lru_cache

import regex

from graders.values.value import NARROW_SPACE

MAX_DIGITS = 30


@dataclass(frozen=True, slots=True)
class Numeral:
    start: int
    end: int
    readings: tuple[Fraction, ...]
    language: str | None = None  # of a number in words
    scale: int = 1
    loose: bool = False


_SCALES = {
    **dict.fromkeys(["thousand", "tausend", "tsd", "bin", "k"], 10**3),
    **dict.fromkeys(["million", "millions", "millionen", "mio", "milyon", "mn", "m"], 10**6),
    **dict.fromkeys(["billion", "milliarde", "milliarden", "mrd", "milyar", "bn", "b"], 10**9),
    **dict.fromkeys(["trillion", "billionen", "trilyon"], 10**12),
}
_SCALE = regex.compile(
    rf"(?:\s{{0,2}}(?P<word>{'|'.join(word for word in _SCALES if len(word) > 1)})|(?P<word>k))\b"
    r"(?:(?<=tsd|mio|mrd)\.)?"
)
# "£30m" is money, and "30m" a length.
_MONEY_SCALE = regex.compile(r"(?P<word>[mb])\b")
_CURRENCY = regex.compile(r"[€₺$£¥]")
# Turkish writes 14,500 as "14 bin 500".
_REMAINDER = regex.compile(r"(?<=bin|milyon|milyar) ([1-9][0-9]{0,2})(?: (bin|milyon)\b)?(?![0-9]|[.,][0-9])")
# "2 buçuk" is 2.5, and "bin 500" is 1,500.
_AND_A_HALF = regex.compile(r" bucuk\b")
_THOUSAND_AND = regex.compile(r"(?<=(?<![0-9] ?|\bich )\b(?P<word>bin) )[1-9][0-9]{2}(?= (?:tl|lira|₺))")
_DIGITS = regex.compile(
    r"(?:(?P<whole>[0-9]{1,3})(?: and |[ -])?)??(?P<glyph>[¼½¾⅓⅔⅛⅜⅝⅞])"
    r"|(?:(?P<whole>[0-9]{1,3})(?: and |[ -]))?(?P<top>[1-9])/(?P<bottom>[1-9][0-9]?)(?![0-9/])"
    r"|(?P<spaced>[1-9][0-9]{0,2}(?:[ '\u202f][0-9]{3}){1,6}(?![0-9])(?:[.,][0-9]{1,2}(?![0-9]))?)"
    r"|(?P<plain>(?:(?<=[\s$(])\.)?[0-9]++(?:[.,][0-9]++)*+)"
)
_GROUPED = regex.compile(
    r"(?P<whole>[1-9][0-9]{0,2}(?P<mark>[.,])[0-9]{3}(?:(?P=mark)[0-9]{3})*)"
    r"(?:(?!(?P=mark))[.,](?P<decimals>[0-9]+))?"
)
_DECIMAL = regex.compile(r"(?P<whole>[0-9]*)(?:[.,](?P<decimals>[0-9]+))?")


def _readings(digits: str) -> tuple[Fraction, ...]:
    """ "1.234" is 1234 or 1.234. "14.000" is never 14: nobody pads a decimal to three places."""
    readings: list[Fraction] = []
    for pattern in (_GROUPED, _DECIMAL):
        match = pattern.fullmatch(digits)
        if match and not (readings and digits.endswith("0")):
            whole = regex.sub(r"[.,]", "", match["whole"]) or "0"
            readings.append(Fraction(f"{whole}.{match['decimals'] or 0}"))
    return tuple(readings)


def _scaled(folded: str, start: int, end: int, readings: tuple[Fraction, ...]) -> Numeral:
    beside_currency = _CURRENCY.search(folded[max(0, start - 1) : start] + folded[end + 1 : end + 3])
    match = _SCALE.match(folded, end) or (beside_currency and _MONEY_SCALE.match(folded, end))
    if not match:
        return Numeral(start, end, readings)
    scale, end, rest = _SCALES[match["word"]], match.end(), 0
    for _ in range(3):
        if remainder := _REMAINDER.match(folded, end):
            rest, end = rest + int(remainder[1]) * _SCALES.get(remainder[2], 1), remainder.end()
    return Numeral(start, end, tuple(number * scale + rest for number in readings), scale=scale)


def _pieces(folded: str, start: int, end: int) -> Iterator[Numeral]:
    """The parts of what may be several numbers in a row, such as "Tarif 1 250" or "5,10,15"."""
    for piece in regex.finditer(r"[0-9]++(?:[.,][0-9]{1,2}$)?", folded[start:end]):
        if not piece[0].startswith("0"):
            yield Numeral(start + piece.start(), start + piece.end(), _readings(piece[0]), loose=True)


def _written(match: regex.Match[str]) -> tuple[tuple[Fraction, ...], bool]:
    """The readings, and whether the digits may also be several numbers."""
    whole = int(match["whole"] or 0)
    if match["glyph"]:
        return (whole + Fraction(unicodedata.numeric(match["glyph"])).limit_denominator(8),), False
    if match["top"]:
        return (whole + Fraction(int(match["top"]), int(match["bottom"])),), True
    if match["spaced"]:
        return _readings(regex.sub(f"[ '{NARROW_SPACE}]", "", match[0])), " " in match[0]
    if readings := _readings(match[0]):
        return readings, False
    # Separators in the wrong places, as in "1.23.456 €", must not hide a value.
    return (Fraction(regex.sub(r"[.,]", "", match[0])),), True


def in_digits(folded: str) -> Iterator[Numeral]:
    position = 0
    while match := _DIGITS.search(folded, position):
        start, position = match.span()
        if position - start > MAX_DIGITS:
            continue
        readings, several = _written(match)
        if several:
            yield from _pieces(folded, start, position)
        if half := _AND_A_HALF.match(folded, position):
            position, readings = half.end(), tuple(number + _HALF for number in readings)
        elif thousand := _THOUSAND_AND.match(folded, start):
            start, readings = thousand.start("word"), tuple(number + 1000 for number in readings)
        numeral = _scaled(folded, start, position, readings)
        position = numeral.end
        yield numeral


def _counting(words: str, first: int = 1, step: int = 1) -> dict[str, Fraction]:
    return {
        word: Fraction(first + index * step)
        for index, spellings in enumerate(words.split())
        for word in spellings.split("/")
    }


_HALF = Fraction(1, 2)
_WORDS = {
    "en": {
        **_counting("one two three four five six seven eight nine ten eleven twelve thirteen"),
        **_counting("fourteen fifteen sixteen seventeen eighteen nineteen", 14),
        **_counting("twenty thirty forty fifty sixty seventy eighty ninety hundred", 20, 10),
        **{word: Fraction(_SCALES[word]) for word in ("thousand", "million", "billion")},
        "half": _HALF,
    },
    "de": {
        **_counting("ein/eine/einem/einen/einer/eines zwei drei vier funf/fuenf sechs sieben acht"),
        **_counting("neun zehn elf zwolf/zwoelf", 9),
        **_counting("sechzehn siebzehn", 16),
        **_counting("zwanzig dreisig/dreissig vierzig funfzig sechzig siebzig achtzig", 20, 10),
        **_counting("neunzig hundert", 90, 10),
        **{
            word: Fraction(_SCALES[word])
            for word in ("tausend", "million", "millionen", "milliarde", "milliarden")
        },
        **dict.fromkeys(["halb", "halbe", "halben", "halbes", "einhalb"], _HALF),
        "anderthalb": Fraction(3, 2),
    },
    "tr": {
        **_counting("bir iki uc dort bes alti yedi sekiz dokuz"),
        **_counting("on yirmi otuz kirk elli altmis yetmis seksen doksan yuz", 10, 10),
        **{word: Fraction(_SCALES[word]) for word in ("bin", "milyon", "milyar")},
        **dict.fromkeys(["yarim", "bucuk"], _HALF),
    },
}
_JOINTS = {
    "en": r"(?:[ -]|(?<=hundred|thousand) and | and a (?=half))",
    "de": r"(?:und| (?=milli|halb))?",
    "tr": r" ?",
}
_PARTS = {language: "|".join(sorted(words, key=len, reverse=True)) for language, words in _WORDS.items()}
_SPELLED = {
    language: regex.compile(
        rf"\b(?P<part>{parts})(?:{_JOINTS[language]}(?P<part>{parts})){{0,11}}"
        r"(?:(?<=half) an?\b|\b|(?=(?:tag|woch|monat|jahr|stund|minut)ig))"
    )
    for language, parts in _PARTS.items()
}

# "One day" and "eines Tages" count nothing, but "ein Jahr Garantie" does.
_ONE_PERIOD = regex.compile(
    r"(?:one|eine[mnr]?|ein|bir)[ -](?:week|month|year|woche|monat|jahr|hafta|ay|yil|sene)(?:l[iu]k)?\b"
    r"(?! (?:sonra|once|spater|zuvor|later|earlier)\b)"
)


@lru_cache(maxsize=1024)
def _spelled(language: str, parts: tuple[str, ...]) -> Fraction:
    total = group = Fraction(0)
    for part in parts:
        number = _WORDS[language][part]
        if number >= 1000:
            total, group = total + (group or 1) * number, Fraction(0)
        elif number == 100:
            group = (group or Fraction(1)) * 100
        elif part.startswith("halb") or parts == ("one", "half"):
            group = min(number, Fraction(1))
        else:
            group += number
    return total + group


def in_words(folded: str) -> Iterator[Numeral]:
    for language, pattern in _SPELLED.items():
        for match in pattern.finditer(folded):
            number = _spelled(language, tuple(match.captures("part")))
            loose = number <= 1 and not _ONE_PERIOD.match(folded, match.start())
            yield Numeral(match.start(), match.end(), (number,), language, loose=loose)
    for match in regex.finditer(r"\ban?(?= (?:minute|hour|day|week|month|year)\b)", folded):
        yield Numeral(match.start(), match.end(), (Fraction(1),), "en", loose=True)
