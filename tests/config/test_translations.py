import gettext
import os

from config.translations import compile_stale

CATALOGUE = """
msgid ""
msgstr "Content-Type: text/plain; charset=UTF-8\\nPlural-Forms: nplurals=2; plural=(n != 1);\\n"

msgid "Run"
msgstr "{}"
"""


def test_a_catalogue_is_compiled_when_it_has_changed_and_only_then(tmp_path):
    source = tmp_path / "tr/LC_MESSAGES/django.po"
    target = source.with_suffix(".mo")
    source.parent.mkdir(parents=True)

    for word in ("Koşu", "Çalıştırma"):
        source.write_text(CATALOGUE.format(word))
        compile_stale(tmp_path)
        with target.open("rb") as compiled:
            assert gettext.GNUTranslations(compiled).gettext("Run") == word
        written = target.stat().st_ino
        compile_stale(tmp_path)
        assert target.stat().st_ino == written
        os.utime(target, (0, 0))
