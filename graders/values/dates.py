"""Dates and times of day. An impossible date such as 32.03.2026 is read too: it is a wrong value."""

from collections.abc import Iterator
from fractions import Fraction

import regex

from graders.values.value import Day, Kind, Value, blank

_MONTH_NAMES = (
    "january januar janner jan ocak oca",
    "february februar feb subat sub",
    "march marz maerz mar mrz mart",
    "april apr nisan nis",
    "may mai mayis",
    "june juni jun haziran haz",
    "july juli jul temmuz tem",
    "august aug agustos agu",
    "september sept sep eylul eyl",
    "october oktober oct okt ekim eki",
    "november nov kasim kas",
    "december dezember dec dez aralik ara",
)
_MONTHS = {name: month for month, names in enumerate(_MONTH_NAMES, 1) for name in names.split()}

_PARTS = {
    "begin": r"(?<![\w$€£₺]|[0-9][.,:/])",
    "end": r"(?![0-9]|[.,:/][0-9])",
    "gap": r"\s{1,3}",
    "th": r"(?:\.|st|nd|rd|th)?",
    "to": r"\s{0,2}(?:-|bis(?: zum)?|to|through|ila)\s{0,2}",
    # Turkish case endings may follow without an apostrophe: "3 Martta".
    "month": rf"(?P<name>{'|'.join(sorted(_MONTHS, key=len, reverse=True))})"
    r"(?:[dt][ae]n?|(?:(?<=ocak|subat|mart|nisan|mayis|haziran|temmuz|agustos|eylul|ekim|kasim)"
    r"(?:[ae]|[dt][iu]r)))?\b",
    "english": r"(?:january|february|march|april|may|june|july|august|september|october|november"
    r"|december|jan|feb|mar|apr|jun|jul|aug|sept?|oct|nov|dec)\b",
    "after_am": r"-|(?:to|till?|until|through|and|or|on|every|daily|[a-z]{3,6}days?|[cepm][sde]?t|gmt|utc)\b",
    # Abbreviations that are also words need a year beside them.
    "no_word": r"(?<!ara|sub|kas)",
    "year": r"(?P<year>[0-9]{4})(?![0-9]|[.,][0-9]{3}|\s?(?:[€₺%]|tl\b|eur))",
}


def _patterns(*templates: str) -> list[regex.Pattern[str]]:
    return [
        regex.compile(regex.sub(r"<<(\w+)>>", lambda part: _PARTS[part[1]], template))
        for template in templates
    ]


# The most complete spellings come first, and each covers what it has read.
_DATES = _patterns(
    r"<<begin>>(?P<year>[0-9]{4})(?P<mark>[-/.])(?P<month>[0-9]{1,2})(?P=mark)(?P<day>[0-9]{1,2})"
    r"(?![0-9]|[-/.][0-9])t?",
    r"<<begin>>(?:(?P<first>[0-9]{1,2})\.<<to>>)?(?P<day>[0-9]{1,2})\.\s?(?P<month>[0-9]{1,2})\.\s?"
    r"<<year>>",
    r"<<begin>>(?P<day>[0-9]{2})\.(?P<month>[0-9]{2})\.(?P<year>[0-9]{2})<<end>>",
    # The start of "01.01. - 31.12.2026", whose end is covered by now.
    r"<<begin>>(?P<day>[0-9]{1,2})\.(?P<month>[0-9]{1,2})\.(?=<<to>>¦)",
    r"(?<=\b(?:am|vom|zum|bis|ab|seit|de[mnr]|spatestens|stichtag:?|frist:)\s)"
    r"(?P<day>[0-9]{1,2})\.(?P<month>[0-9]{1,2})\."
    r"(?P<year>[0-9]{2})?<<end>>(?!\s?uhr)",
    r"<<begin>>(?P<day>[0-9]{1,2})(?P<either>/)(?P<month>[0-9]{1,2})/(?P<year>[0-9]{4}|[0-9]{2})"
    r"<<end>>",
    r"<<begin>>(?<![0-9]-)(?P<day>[0-9]{1,2})(?P<either>-)(?P<month>[0-9]{1,2})-<<year>>",
    r"<<begin>>(?:(?P<first>[0-9]{1,2})<<th>><<to>>)?(?P<day>[0-9]{1,2})<<th>>"
    r"(?: of |[ \u202f]{0,3}|-|(?<=\.)\n)<<month>>\.?,?(?:<<gap>>|-)<<year>>",
    r"<<begin>>(?P<day>[0-9]{1,2})-<<month>>-(?P<year>[0-9]{2})<<end>>",
    r"\b<<month>>\.?<<gap>>(?:the )?(?:(?P<first>[0-9]{1,2})<<th>><<to>>)?(?P<day>[0-9]{1,2})<<th>>"
    r"(?:\s?,\s{0,3}|<<gap>>)<<year>>",
    r"<<begin>>(?:(?P<first>[0-9]{1,2})<<th>><<to>>)?(?P<day>[0-9]{1,2})<<th>>(?: of |[ \u202f]{0,3})"
    r"<<month>><<no_word>>(?<!\bmay(?= (?!(?:and|to|at|in|or|until)\b)[a-z]))"
    r"(?! [0-9]{1,2}(?:st|nd|rd|th|[,:;)]?(?:$|\n)|[,:;)] ))",
    # Only English puts the day last: "im April 30 Kunden" holds none.
    r"(?<!\b(?:im|ab|seit|bis|anfang|mitte|ende) )\b(?=<<english>>)<<month>>\.?[ \u202f]{1,3}"
    r"(?:(?P<first>[0-9]{1,2})<<th>><<to>>)?(?P<day>[0-9]{1,2})"
    r"(?:st|nd|rd|th)?\b<<end>>(?!\s?(?:[€₺%]|tl\b|eur|tage|gun|days))",
    r"\b<<month>>\.?,?<<gap>>(?:of )?<<year>>",
    r"<<begin>>(?P<year>[12][0-9]{3})(?:'n?[iu]n| yili(?:nin)?)? <<month>>(?= ayi)",
    r"<<begin>>(?P<month>0[1-9]|1[0-2])[/.](?P<year>20[0-9]{2})<<end>>",
)
_TIMES = _patterns(
    r"<<begin>>(?P<hour>[0-9]{1,2})(?:[:.](?P<minute>[0-9]{2}))?(?::[0-9]{2})?"
    r"(?:\s?(?P<half>[ap])\.m\b\.?|\s?(?P<half>p)m\b|(?P<half>a)m\b"
    # "9 am Montag" is German.
    r"|\s(?P<half>a)m\b(?!\s(?!<<after_am>>)\S))",
    r"<<begin>>(?P<hour>[0-9]{1,2}) uhr (?P<minute>[0-5][0-9])(?=[.,;]?(?:$|\s(?!\s?[0-9€%]|euro|min)))",
    r"<<begin>>(?P<hour>[0-9]{1,2})(?:[:.](?P<minute>[0-9]{2}))?(?::[0-9]{2})?"
    r"(?:\s{0,2}(?:uhr|o'clock)\b|(?=(?:<<to>>| und )[0-9]{1,2}(?:[:.][0-9]{2})?\s?uhr\b))",
    r"(?<=\bsaat\s(?:[0-9]{1,2}[.:][0-9]{2}(?:<<to>>| ile ))?)"
    r"(?P<hour>[0-9]{1,2})[.:](?P<minute>[0-9]{2})<<end>>",
    r"(?<=(?<![0-9] )\bsaat\s)(?P<hour>[0-9]{1,2})(?='[dty]?[ae])",
    r"<<begin>>(?P<hour>[0-2][0-9])\.(?P<minute>[0-5][0-9])"
    r"(?=(?:(?:<<to>>| ile )[0-2][0-9]\.[0-5][0-9])? (?:saatleri )?arasi)",
    r"<<begin>>(?P<hour>[0-9]{1,2}):(?P<minute>[0-9]{2})(?::[0-9]{2})?<<end>>",
)
# A number is a year only where the words around it say so.
_YEAR = regex.compile(
    r"(?<=(?<![\w'])(?:in|since|until|year|seit|jahre?s?)\s)(?P<year>[12][0-9]{3})(?![\w%]|[.,][0-9])"
    r"|(?<![\w.,])(?P<year>[12][0-9]{3})(?= yili| senesi)"
)


def _number(digits: str | None) -> int | None:
    return None if digits is None else int(digits)


def _dates(match: regex.Match[str]) -> Iterator[Value]:
    parts = match.groupdict()
    year, day = _number(parts.get("year")), _number(parts.get("day"))
    month = _MONTHS[parts["name"]] if "name" in parts else _number(parts.get("month"))
    if year is not None and len(parts["year"]) == 2:
        year += 2000 if year < 70 else 1900
    days = [Day(year, month, day)]
    if "either" in parts and day is not None and day <= 12:
        days.append(Day(year, day, month))
    if parts.get("first"):
        yield Value(Kind.DATE, match.start(), match.end(), days=(Day(year, month, int(parts["first"])),))
    yield Value(Kind.DATE, match.start(), match.end(), days=tuple(days))


def _time(match: regex.Match[str]) -> Value:
    parts = match.groupdict()
    hour, minute, half = int(parts["hour"]), int(parts.get("minute") or 0), parts.get("half")
    if half and 1 <= hour <= 12:
        hour = hour % 12 + (12 if half == "p" else 0)
    return Value(Kind.TIME, match.start(), match.end(), numbers=(Fraction(hour * 100 + minute),))


def find_dates(folded: str) -> list[Value]:
    found: list[Value] = []
    for pattern in _DATES:
        if dates := [date for match in pattern.finditer(folded) for date in _dates(match)]:
            found += dates
            folded = blank(folded, dates)
    for pattern in _TIMES:
        if times := [_time(match) for match in pattern.finditer(folded)]:
            found += times
            folded = blank(folded, times)
    return found


def find_years(folded: str) -> list[Value]:
    return [date for match in _YEAR.finditer(folded) for date in _dates(match)]
