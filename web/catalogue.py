"""Finds the texts that need translating. It uses Babel, so no gettext program has to be installed."""

from collections.abc import Iterator
from io import BytesIO
from pathlib import Path

from babel.messages import Catalog
from babel.messages.extract import extract
from babel.messages.pofile import read_po, write_po
from django.conf import settings
from django.utils.translation.template import templatize

TRANSLATED = ("de", "tr")
FOLDERS = [
    "accounts",
    "documents",
    "evaluation",
    "graders",
    "pipelines",
    "questions",
    "settings_app",
    "templates",
    "tenants",
    "web",
]
KEYWORDS = {
    **dict.fromkeys(["_", "gettext", "gettext_lazy", "gettext_noop", "message"]),
    **dict.fromkeys(["ngettext", "ngettext_lazy", "counted_message"], (1, 2)),
    **dict.fromkeys(["pgettext", "pgettext_lazy"], ((1, "c"), 2)),
}
HEADER = r"""msgid ""
msgstr ""
"Project-Id-Version: avs-eval\n"
"Language: {language}\n"
"Plural-Forms: nplurals=2; plural=(n != 1);\n"
"Content-Type: text/plain; charset=utf-8\n"

"""


def source_texts() -> Catalog:
    """Our own texts. Our pages show none of Unfold's, and Django brings its own translations."""
    catalog = Catalog()
    for path in sorted(path for folder in FOLDERS for path in (settings.BASE_DIR / folder).rglob("*")):
        if path.suffix in (".py", ".html", ".txt", ".md") and "migrations" not in path.parts:
            for line, text, context in _texts_in(path):
                catalog.add(
                    text, locations=[(str(path.relative_to(settings.BASE_DIR)), line)], context=context
                )
    return catalog


def catalogue_path(language: str) -> Path:
    return Path(__file__).parent / "locale" / language / "LC_MESSAGES" / "django.po"


def translations(language: str) -> Catalog:
    with catalogue_path(language).open("rb") as file:
        return read_po(file)


def write_catalogue(language: str, catalog: Catalog) -> None:
    with catalogue_path(language).open("wb") as file:
        # Babel's own header holds the time of writing and blanks for people's names.
        file.write(HEADER.format(language=language).encode())
        write_po(
            file, catalog, width=0, no_location=True, omit_header=True, sort_output=True, ignore_obsolete=True
        )


def _texts_in(path: Path) -> Iterator[tuple[int, str | tuple[str, ...], str | None]]:
    source = path.read_text(encoding="utf-8")
    if path.suffix != ".py":
        # Django turns a template into gettext calls. The brackets make their indentation harmless.
        source = f"[{templatize(source)}]"
    for line, text, _comments, context in extract("python", BytesIO(source.encode()), KEYWORDS):
        yield line, text, context
