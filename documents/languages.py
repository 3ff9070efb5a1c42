"""The languages that a product can be written in."""

from typing import NamedTuple


class Language(NamedTuple):
    name: str
    """As its speakers write it, so that it needs no translation."""
    code_page: str
    """What Windows programs save it in when they do not use Unicode."""
    dos_code_page: str
    """What Windows writes the file names of a ZIP archive in."""


LANGUAGES = {
    "de": Language("Deutsch", "cp1252", "cp850"),
    "en": Language("English", "cp1252", "cp850"),
    "tr": Language("Türkçe", "cp1254", "cp857"),
    "cs": Language("Čeština", "cp1250", "cp852"),
    "da": Language("Dansk", "cp1252", "cp850"),
    "es": Language("Español", "cp1252", "cp850"),
    "fr": Language("Français", "cp1252", "cp850"),
    "it": Language("Italiano", "cp1252", "cp850"),
    "hu": Language("Magyar", "cp1250", "cp852"),
    "nl": Language("Nederlands", "cp1252", "cp850"),
    "no": Language("Norsk", "cp1252", "cp850"),
    "pl": Language("Polski", "cp1250", "cp852"),
    "pt": Language("Português", "cp1252", "cp850"),
    "ro": Language("Română", "cp1250", "cp852"),
    "fi": Language("Suomi", "cp1252", "cp850"),
    "sv": Language("Svenska", "cp1252", "cp850"),
    "el": Language("Ελληνικά", "cp1253", "cp737"),
    "ru": Language("Русский", "cp1251", "cp866"),
    "ar": Language("العربية", "cp1256", "cp720"),
}
