"""Currencies and units by their folded names, before or after a number."""

from fractions import Fraction
from functools import lru_cache

import regex

from graders.values.value import Unit


def _money(code: str, factor: str = "1") -> Unit:
    return Unit(code, Fraction(factor), money=True)


def _metric(dimension: str, factor: str = "1") -> Unit:
    return Unit(dimension, Fraction(factor))


def _imperial(dimension: str, factor: str) -> Unit:
    return Unit(dimension, Fraction(factor), imperial=True)


PERCENT = Unit("percent")
PERMILLE = _metric("percent", "0.1")
DEGREES = Unit("degrees")
CELSIUS = Unit("temperature")
FAHRENHEIT = Unit("temperature", Fraction(5, 9), Fraction(-160, 9), imperial=True)
CENT = _money("cent", "0.01")
POUND = _imperial("mass", "453.59237")
STERLING = _money("GBP")

_DEGREE = r"(?:°|deg(?:rees?|\.)?|grad|derece)\s?"
_WORKING = r"(?:business |working |calendar |work ?)?"
_DAY_OF = r"(?:\w{1,20}s|werk|kalender|bank|ferien|feier|liefer|miet|probe|test)?"

# Names as patterns: symbols, English and German first, then the Turkish stems, which take endings.
_NAMES: tuple[tuple[Unit, str, str], ...] = (
    (_money("EUR"), r"€|eur|euros?", "euro|avro"),
    (_money("EUR", "1000"), r"t€|teur", ""),
    (_money("TRY"), r"₺|(?:turkish |turkischen? )?liras?", "tl|(?:turk )?lira"),
    (_money("USD"), r"(?:us-?)?\$|usd|(?:us[- ]?|u\.s\. )?dollars?", "(?:abd |amerikan )?dolar"),
    (STERLING, r"£|gbp|(?:pounds?|pfund) sterling", "sterlin"),
    (_money("CHF"), r"chf|(?:schweizer )?franken|(?:swiss )?francs?", "(?:isvicre )?fran[kg]"),
    (_money("JPY"), r"¥|jpy|yen", ""),
    (_money("PLN"), r"pln|zl|zlotys?", "zloti"),
    (_money("CNY"), r"cny|rmb", "yuan"),
    (_money("RUB"), r"rubel|ro?ubles?", "ruble"),
    *((_money(code.upper()), code, "") for code in ("aed", "czk", "dkk", "huf", "inr", "nok")),
    (_money("TRY", "0.01"), "", "kurus"),
    (CENT, r"¢|cents?|ct", "sent"),
    (PERCENT, r"%|per ?cent|prozent\w*|percentage points?|v\. ?h\.", ""),
    (PERMILLE, r"‰|promille", ""),
    (FAHRENHEIT, rf"℉|(?:{_DEGREE})?(?:fahrenheit|f)", "fahrenhayt"),
    (CELSIUS, rf"℃|(?:{_DEGREE})?(?:celsius|centigrade)|{_DEGREE}c", "santigrat"),
    (DEGREES, r"°|degrees?|grad", "derece"),
    (_metric("time", "0.001"), r"ms|milliseconds?|millisekunden?", "milisaniye"),
    (_metric("time"), r"seconds?|secs?|sekunden?|sek|sn", "saniye"),
    (_metric("time", "60"), r"minute[sn]?|mins?|minutig\w*|dk", "dakika"),
    (_metric("time", "3600"), r"hours?|hrs?|h|\w{0,20}stunden?|stundig\w*|std", "saat"),
    (
        _metric("time", "86400"),
        rf"{_WORKING}days?|{_DAY_OF}tag(?:en?|es)?|tagig\w*",
        "(?:is ?|takvim )?gun",
    ),
    (_metric("time", "604800"), r"weeks?|\w{0,20}wochen?|wochig\w*", "hafta"),
    (_metric("months"), r"months?|\w{0,20}monat(?:en?|s)?|monatig\w*", "ay"),
    (_metric("months", "12"), r"years?|yrs?|\w{0,20}jahr(?:en?|es)?|jahrig\w*", "yil|sene|yas"),
    (_metric("months", "3"), r"quartal(?:en?)?", ""),
    (_metric("months", "120"), r"decades?|jahrzehnte?n?", ""),
    (_metric("speed"), r"km/h|kmh|kph|km/sa?", ""),
    (_imperial("speed", "1.609344"), r"mph|miles (?:per|an) hour", ""),
    (_metric("area"), r"m²|m2|qm|quadratmetern?|square met(?:er|re)s?", "metre ?kare"),
    (_metric("area", "1e6"), r"km²|km2|quadratkilometern?|square kilomet(?:er|re)s?", "kilometre ?kare"),
    (_metric("area", "1e4"), r"ha|hectares?", "hektar"),
    (_imperial("area", "0.09290304"), r"sq\.? ?f(?:ee)?t|square[- ]f(?:ee|oo)t", ""),
    (_imperial("area", "2589988.110336"), r"sq\.? ?mi|square miles?", ""),
    (_imperial("area", "4046.8564224"), r"acres?", ""),
    (_metric("length", "0.001"), r"mm|millimet(?:er[sn]?|res?)", "milimetre"),
    (_metric("length", "0.01"), r"cm|[cz]entimet(?:er[sn]?|res?)", "santim(?:etre)?"),
    (_metric("length"), r"m|met(?:er[sn]?|res?)", "metre"),
    (_metric("length", "1000"), r"km|kilomet(?:er[sn]?|res?)", "kilometre"),
    (_imperial("length", "0.0254"), r"inch(?:es)?|zoll", ""),
    (_imperial("length", "0.3048"), r"ft|feet|foot", ""),
    (_imperial("length", "0.9144"), r"yards?|yds?", ""),
    (_imperial("length", "1609.344"), r"miles?|meilen?", ""),
    (_metric("mass", "1e-6"), r"[µμ]g|mcg|micrograms?|mikrogramm?", ""),
    (_metric("mass", "0.001"), r"mg|milligram[sm]?", "miligram"),
    (_metric("mass"), r"g|gr|gram[sm]?", "gram"),
    (_metric("mass", "1000"), r"kgs?|kilos?|kilogram[sm]?", "kilo(?:gram)?"),
    (_metric("mass", "1e6"), r"tonne[sn]?|tons?", "ton"),
    (POUND, r"lbs?|pounds?", ""),
    (_imperial("mass", "28.349523125"), r"oz|ounces?", ""),
    (_metric("volume", "0.001"), r"ml|millilit(?:er[sn]?|res?)", "mililitre"),
    (_metric("volume"), r"l|lt|lit(?:er[sn]?|res?)", "litre"),
    (_metric("volume", "1000"), r"m³|m3|kubikmetern?|cubic met(?:er|re)s?", "metre ?kup"),
    (_imperial("volume", "3.785411784"), r"gallons?|gal", ""),
    (_imperial("volume", "0.946352946"), r"quarts?", ""),
    (_imperial("volume", "0.2365882365"), r"cups?", ""),
    (_imperial("volume", "0.01478676478125"), r"tablespoons?|tbsps?|tbs|essloffel", ""),
    (_imperial("volume", "0.00492892159375"), r"teaspoons?|tsps?|teeloffel", ""),
    (_metric("data", "1e3"), r"kb|kilobytes?", ""),
    (_metric("data", "1e6"), r"mb|megabytes?", ""),
    (_metric("data", "1e9"), r"gb|gigabytes?", ""),
    (_metric("data", "1e12"), r"tb|terabytes?", ""),
    (_metric("bitrate"), r"mbit(?:/s)?|mbps", ""),
    (_metric("bitrate", "1000"), r"gbit(?:/s)?|gbps", ""),
    (_metric("power"), r"w|watts?", ""),
    (_metric("power", "1e3"), r"kw|kilowatts?", ""),
    (_metric("power", "1e6"), r"mw|megawatts?", ""),
    (_metric("energy"), r"kwh|kilowatt[- ]hours?|kilowattstunden?", ""),
    (_metric("energy", "1000"), r"mwh", ""),
    (_metric("calories"), r"kcal|calories?|(?:kilo)?kalorien", "kalori"),
    (_metric("voltage"), r"v|volts?", ""),
    (_metric("current"), r"amps?|amperes?", "amper"),
    (_metric("charge"), r"mah", ""),
    (_metric("frequency"), r"hz|hertz", ""),
    (_metric("frequency", "1e6"), r"mhz", ""),
    (_metric("frequency", "1e9"), r"ghz", ""),
    (_metric("pressure"), r"bar", ""),
    (_imperial("pressure", "0.0689476"), r"psi", ""),
    (_metric("loudness"), r"db|de[cz]ibels?", ""),
    (_metric("pieces"), r"stuck|stk|pieces|pcs", "adet"),
    (_metric("people"), r"personen|people|persons", "kisi"),
    (_metric("nights"), r"nights?|nacht(?:en?)|ubernachtungen", "gece"),
    (_metric("instalments"), r"install?ments|(?:monats)?raten", "taksit"),
    (_metric("points"), r"punkten?|points", "puan"),
)
_ENDINGS = (
    r"(?:l[ae]r)?(?:l[iu]k|[iu]?[mn][iu]z[iu]?|[sy]?[iu]n?|y?[ae])?(?:[dt][ae]n?|y?l[ae]|[ae])?"
    r"(?:[dt][iu]r|y?[dt][iu]|y?s[ae]|ki)?"
)


def _any_spelling(names: str, stems: str) -> str:
    return "|".join(filter(None, [names, stems and f"(?:{stems}){_ENDINGS}"]))


_UNITS = [(unit, regex.compile(_any_spelling(names, stems))) for unit, names, stems in _NAMES]
_TURKISH = regex.compile(f"(?:{'|'.join(s for _, _, s in _NAMES if s)}){_ENDINGS}|km|kg")
# A unit's name is one to three words. The longest run of them that is a name wins.
_WORD = regex.compile(r"[ -]?(?:[a-zµμ][a-z]{0,40}(?:[23²³](?![0-9]))?|[€₺$£¥¢%‰°℉℃./])")
_SEPARATOR = regex.compile(
    r"(?:[.,]-{1,2})?(?:\+|-(?=[a-z]))?"
    # Contracts give a number twice: "14 (on dört) gün", "fourteen (14) days".
    r"(?:(?<=[0-9]) ?\([a-z -]{2,60}\)|(?<=[a-z] \([0-9]{1,4})\))?"
    r"(?: (?:full|more|additional|consecutive|vollen?|ganzen?|weiteren?|tam)(?= ))?"
    r"[ \u202f]{0,4}(?:\n(?=[a-z€₺%]))?"
)
# "2026 yılında" is a date, and no length of time.
_TURKISH_YEAR = regex.compile(r"(?<=(?<![0-9.,])[12][0-9]{3}) (?:yili|senesi)")
_BEFORE = regex.compile(
    r"(?r)(?:(?P<name>[€₺$£¥]|\b(?:eur|usd|gbp|chf|tl)|\byuzde|\bbinde)"
    r"[ \u202f]{0,3}|(?<![0-9] ?)(?P<name>%) ?)"
)


@lru_cache(maxsize=8192)
def _named(name: str) -> Unit | None:
    # "Kilowattstunden" is energy although it ends like a time.
    matches = [unit for unit, pattern in _UNITS if pattern.fullmatch(name)]
    return matches[-1] if matches else None


def unit_after(folded: str, position: int) -> tuple[Unit, str, int] | None:
    """The unit that follows a number ending at `position`, with its name and its end."""
    separator = _SEPARATOR.match(folded, position)
    start = end = separator.end() if separator else position
    found = None
    if _TURKISH_YEAR.match(folded, position):
        return None
    for _ in range(5):
        if not (word := _WORD.match(folded, end)):
            break
        end = word.end()
        name = folded[start:end]
        # "e.g." and "u.v.m." hold no gram and no metre.
        abbreviation = len(name) == 1 and name.isalpha() and regex.match(r"[.'-]\w", folded[end : end + 2])
        if (unit := _named(name)) and not abbreviation:
            found = unit, name, end
    return found


def unit_before(folded: str, position: int) -> tuple[Unit, int] | None:
    """The currency or Turkish percent sign before a number starting at `position`, with its start."""
    match = _BEFORE.match(folded, 0, position)
    if not match:
        return None
    return _named("‰" if match["name"] == "binde" else match["name"]) or PERCENT, match.start()


def is_turkish(name: str) -> bool:
    return bool(_TURKISH.fullmatch(name))
