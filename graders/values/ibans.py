"""IBANs, found by their shape: one with a wrong digit has a wrong checksum and must still be found."""

from functools import cache

import regex
from stdnum import numdb
from stdnum.iso7064 import mod_97_10

from graders.values.value import Kind, Value

_START = regex.compile(r"(?<![a-z0-9])(?:iban)?\K([a-z]{2})([\s-]?)([0-9]{2})")
# Markdown emphasis around each group is folded to spaces.
_GROUP = regex.compile(r"(?:\s{1,6}|[-.]\n?)?([a-z0-9]{1,40})")
_MISSING_AT_MOST = 4
# A country code with more digits than a card number has.
_SURELY_IBAN = 20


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


def _is_iban(iban: str, layout: str, *, apart: bool) -> bool:
    """A code that stands `apart` is often a word, as in "Kart no 4111 …" or "call us at 0800 …"."""
    if sum(map(str.isdigit, iban)) * 2 <= len(iban):
        return False
    if not apart:
        return len(iban) >= len(layout) - _MISSING_AT_MOST
    if len(iban) >= _SURELY_IBAN:
        return abs(len(iban) - len(layout)) <= 1
    return len(iban) == len(layout) and bool(mod_97_10.is_valid(iban[4:] + iban[:4]))


def find_ibans(folded: str) -> list[Value]:
    found: list[Value] = []
    for start in _START.finditer(folded):
        layout = _layout(start[1])
        if not layout or (found and start.start() < found[-1].end):
            continue
        iban, end = start[1] + start[3], start.end()
        while len(iban) < len(layout) and (group := _GROUP.match(folded, end)):
            if not _fits(group[1], layout[len(iban) :]):
                break
            iban, end = iban + group[1], group.end()
        # A word may be glued to the last group, as text taken from a PDF often has it.
        if (excess := iban[len(layout) :]).isalpha():
            iban, end = iban[: len(layout)], end - len(excess)
        if _is_iban(iban, layout, apart=bool(start[2])):
            found.append(Value(Kind.IBAN, start.start(), end, ibans=(iban.upper(),)))
    return found
