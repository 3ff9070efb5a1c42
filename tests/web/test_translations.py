import re

import pytest
from django.utils.translation import gettext, override

from web.catalogue import TRANSLATED, source_texts, translations
from web.templatetags.avs import percent

PLACEHOLDER = re.compile(r"%(?:\(\w+\))?[.\d]*[sdf]|%%|\{\{\w+\}\}|\{\w*\}|</?\w+")


@pytest.fixture(scope="module")
def texts():
    return [entry for entry in source_texts() if entry.id]


def forms(value):
    return list(value) if isinstance(value, tuple | list) else [value]


@pytest.mark.parametrize("language", TRANSLATED)
def test_every_text_is_translated_and_keeps_its_placeholders(texts, language):
    catalog, faults = translations(language), []
    for text in texts:
        entry = catalog.get(text.id, text.context)
        wanted = [set(PLACEHOLDER.findall(form)) for form in forms(text.id)]
        found = [
            set(PLACEHOLDER.findall(form)) if form else None for form in forms(entry.string if entry else "")
        ]
        # The singular may spell the count out, or show it where English does not.
        singular_fits = found[0] is not None and found[0] <= wanted[0] | wanted[-1]
        if found[-1] != wanted[-1] or not singular_fits or len(found) != len(wanted) or entry.fuzzy:
            faults.append(f"{text.locations[0][0]}: {text.id}")
    assert not faults, "Run `avs-eval makemessages` and translate:\n" + "\n".join(faults[:50])


def test_texts_are_found_in_code_templates_and_stored_messages(texts):
    found = {forms(text.id)[0] for text in texts}
    assert {"Start evaluation", "Search quality is critical", "The settings are saved."} <= found


@pytest.mark.parametrize(
    ("language", "button", "share"),
    [("de", "Evaluation starten", "25\N{NO-BREAK SPACE}%"), ("tr", "Değerlendirmeyi başlat", "%25")],
)
def test_each_language_is_served_from_its_own_catalogue(language, button, share):
    with override(language):
        assert (gettext("Start evaluation"), percent(0.25)) == (button, share)
