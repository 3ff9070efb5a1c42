"""The languages that a product can be written in."""

from typing import NamedTuple


class Language(NamedTuple):
    name: str
    """As its speakers write it, so that it needs no translation."""
    code_page: str
    """What Windows programs save it in when they do not use Unicode."""


LANGUAGES = {
    "de": Language("Deutsch", "cp1252"),
    "en": Language("English", "cp1252"),
    "tr": Language("Türkçe", "cp1254"),
    "cs": Language("Čeština", "cp1250"),
    "da": Language("Dansk", "cp1252"),
    "es": Language("Español", "cp1252"),
    "fr": Language("Français", "cp1252"),
    "it": Language("Italiano", "cp1252"),
    "hu": Language("Magyar", "cp1250"),
    "nl": Language("Nederlands", "cp1252"),
    "no": Language("Norsk", "cp1252"),
    "pl": Language("Polski", "cp1250"),
    "pt": Language("Português", "cp1252"),
    "ro": Language("Română", "cp1250"),
    "fi": Language("Suomi", "cp1252"),
    "sv": Language("Svenska", "cp1252"),
    "el": Language("Ελληνικά", "cp1253"),
    "ru": Language("Русский", "cp1251"),
    "ar": Language("العربية", "cp1256"),
}
