"""IBANs, found by their shape: one with a wrong digit has a wrong checksum and must still be found."""

from functools import cache

import regex
from stdnum import numdb

from graders.values.value import Kind, Value

_START = regex.compile(r"(?<![a-z0-9])(?:iban)?\K([a-z]{2})\s?[0-9]{2}")
_GROUP = regex.compile(r"(?:\s{1,3}|[-.]\n?)?([a-z0-9]{1,40})")
_MISSING_AT_MOST = 4


@cache
def _layout(country: str) -> str:
    """One letter for each position of the country's IBANs: `n` where only a digit may stand."""
    structure = numdb.get("iban").info(country.upper())[0][1].get("bban", "")
    account = "".join(kind * int(size) for size, kind in regex.findall(r"(\d+)!(\w)", structure))
    return f"aann{account}" if account else ""


def _fits(group: str, layout: str) -> bool:
    if group.isalpha():
        return len(group) <= min(4, len(layout)) and "n" not in layout[: len(group)]
    return True


def find_ibans(folded: str) -> list[Value]:
    found: list[Value] = []
    for start in _START.finditer(folded):
        layout = _layout(start[1])
        if not layout or (found and start.start() < found[-1].end):
            continue
        iban, end = "".join(start[0].split()), start.end()
        while len(iban) < len(layout) and (group := _GROUP.match(folded, end)):
            if not _fits(group[1], layout[len(iban) :]):
                break
            iban, end = iban + group[1], group.end()
        # A word may be glued to the last group, as text taken from a PDF often has it.
        if (excess := iban[len(layout) :]).isalpha():
            iban, end = iban[: len(layout)], end - len(excess)
        digits = sum(map(str.isdigit, iban))
        if len(iban) >= len(layout) - _MISSING_AT_MOST and digits * 2 > len(iban):
            found.append(Value(Kind.IBAN, start.start(), end, ibans=(iban.upper(),)))
    return found
