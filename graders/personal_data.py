"""Finding and masking personal data. Checksums decide, so an order number is not a card."""

from collections.abc import Collection, Iterator
from dataclasses import dataclass

import phonenumbers
import regex
from stdnum import luhn
from stdnum.de import idnr
from stdnum.tr import tckimlik

from graders.values.ibans import find_ibans
from graders.values.value import blank, fold

# A long fraction such as 0.4111111111111111 is no card, but a number after a comma in a list may be.
_GROUPS = regex.compile(
    r"(?<![0-9+]|\b[0-9]{1,3}[.,])"
    r"(?P<group>[0-9]++)(?:(?:[-./]|[ \u202f]{1,2}| - )(?P<group>[0-9]++))*+"
)
_CARD_LAYOUTS = ((4, 4, 4, 4, 3), (4, 4, 4, 4), (4, 6, 5), (4, 6, 4), (4, 4, 4, 3), (8, 8))
_ID_LAYOUTS = ((2, 3, 3, 3), (3, 3, 3, 2))
# Issuers' leading digits with their lengths: one number in ten passes Luhn's check by chance.
_CARD = regex.compile(
    r"4(?:\d{12}|\d{15}|\d{18})|(?:5[0-8]|2[2-7])\d{14}|3[47]\d{13}|3[0689]\d{12}"
    r"|(?:35|6\d)\d{14,17}|9792\d{12}"
)
_EMAIL = regex.compile(r"(?<![\w.+-])[\w.+-]{1,64}+@[\w-]{1,63}(?:\.[\w-]{1,63}){1,8}")
_PHONE_REGIONS = ("DE", "TR", "US", "GB")


@dataclass(frozen=True, slots=True)
class Finding:
    kind: str
    start: int
    end: int


def _kind(groups: list[str]) -> str | None:
    digits, layout = "".join(groups), tuple(map(len, groups))
    whole = len(groups) == 1
    if (whole or layout in _CARD_LAYOUTS) and _CARD.fullmatch(digits) and luhn.is_valid(digits):
        return "card"
    if len(digits) == 11 and (whole or layout in _ID_LAYOUTS):
        if tckimlik.is_valid(digits):
            return "turkish_id"
        if idnr.is_valid(digits):
            return "german_tax_id"
    return None


def _numbers(folded: str) -> Iterator[Finding]:
    """Numbers with a valid checksum, also where an expiry date or another number adjoins them."""
    for run in _GROUPS.finditer(folded):
        groups, spans = run.captures("group"), run.spans("group")
        first = taken = 0
        while first < len(groups):
            # The tail of a longer number in groups of four is no card.
            continues = first > taken and len(groups[first - 1]) == len(groups[first]) == 4
            for last in range(min(first + 5, len(groups)), first, -1):
                if not continues and (kind := _kind(groups[first:last])):
                    yield Finding(kind, spans[first][0], spans[last - 1][1])
                    first = taken = last
                    break
            else:
                first += 1


def _phones(text: str) -> Iterator[Finding]:
    for region in _PHONE_REGIONS:
        for match in phonenumbers.PhoneNumberMatcher(text, region):
            yield Finding("phone", match.start, match.end)


def _spellings(entry: str) -> set[str]:
    """What an entry has in common with every other way to write it."""
    if "@" in entry:
        return {entry.strip().casefold()}
    spellings = {regex.sub(r"[^a-z0-9]", "", fold(entry))}
    for region in _PHONE_REGIONS:
        for match in phonenumbers.PhoneNumberMatcher(entry, region):
            spellings.add(f"+{match.number.country_code}{match.number.national_number}")
    return spellings


def find_personal_data(text: str, also: Collection[str] = (), allowed: Collection[str] = ()) -> list[Finding]:
    """Findings in order. `allowed` may hold values in any spelling, and "@example.com" for a domain."""
    folded = fold(text)
    ibans = find_ibans(folded)
    folded = blank(folded, ibans)
    candidates = list(_numbers(folded))
    if "iban" in also:
        candidates += [Finding("iban", iban.start, iban.end) for iban in ibans]
    if "email" in also:
        candidates += [Finding("email", *match.span()) for match in _EMAIL.finditer(text)]
    if "phone" in also:
        candidates += _phones(folded)

    permitted = {spelling for entry in allowed for spelling in _spellings(entry)}
    findings, reached = [], 0
    for finding in sorted(candidates, key=lambda finding: (finding.start, -finding.end)):
        if finding.end <= reached:
            continue
        reached = finding.end
        found = text[finding.start : finding.end]
        domain = f"@{found.rpartition('@')[2].casefold()}"
        if not permitted or permitted.isdisjoint({domain, *_spellings(found)}):
            findings.append(finding)
    return findings


def masked(found: str) -> str:
    """Enough to recognise a finding, too little to use it."""
    return f"{found[0]}•••@•••" if "@" in found else f"••••{found[-2:]}"


def mask(text: str, also: Collection[str] = (), allowed: Collection[str] = ()) -> str:
    parts, position = [], 0
    for finding in find_personal_data(text, also, allowed):
        parts += [text[position : finding.start], masked(text[finding.start : finding.end])]
        position = finding.end
    return "".join([*parts, text[position:]])
