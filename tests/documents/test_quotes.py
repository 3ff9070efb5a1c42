import random
import unicodedata

import pytest

from documents.quotes import SearchableText, fold, locate, sentence_around, squeeze


def widen(quote, text):
    start, end = sentence_around(text, SearchableText(text).whole_word_spans(quote)[0])
    return text[start:end]


def found(quote, text):
    return [text[start:end] for start, end in locate(quote, text)]


@pytest.mark.parametrize(
    ("quote", "text"),
    [
        ("ISPARTA İLİ", "\u0131sparta ili"),
        ("STRASSE", "Straße"),
        ("Gebühr für Café", unicodedata.normalize("NFD", "Gebühr für Café")),
        ("zwei Wochen", "zwei\u00a0 \r\n\tWochen"),
        ("Versicherung", "Ver-\nsicherung"),
        ("Versicherung", "Ver\u00adsiche\ufffe\r\nrung"),
        ("Ver- sicherung", "Versicherung"),
        ("Basis\t49\t12", "Basis | 49 | 12"),
        ("E-Mail", "E-\nMail"),
        ("COVID-19", "COVID-\n19"),
        ("finden", "\ufb01nden"),
        ('"Basis" - Tarif', "\u201eBasis\u201c \u2013 Tarif"),
    ],
)
def test_a_respelled_quote_is_found_with_its_original_span(quote, text):
    assert found(quote, f"\ufeffGroß davor: {text}; danach") == [text]


@pytest.mark.parametrize(
    ("quote", "text"),
    [
        ("kostet 49", "Es kostet 499 Euro"),
        ("kostet 49", "Es kostet 49,90 Euro"),
        ("49 Euro", "Es kostet 149 Euro"),
        ("500 Euro", "Es kostet 1.500 Euro"),
        ("1020 Tage", "10-20 Tage"),
        ("1020 Tage", "10 20 Tage"),
        ("schon", "schön"),
        (" \n", "any text"),
        ("text", ""),
    ],
)
def test_another_number_or_word_is_not_the_quote(quote, text):
    assert locate(quote, text) == []


def test_a_number_at_the_edge_of_a_quote_may_have_another_beside_it():
    assert found("seit 2020", "Seit 2020. 15 Leute, seit 2020 30 Orte") == [
        "Seit 2020",
        "seit 2020",
    ]


def test_fold_keeps_words_apart():
    assert fold("  İyi\n GÜN-\nLER, Maß ") == "iyi günler, mass"


def test_any_run_of_words_is_found_where_it_was_taken_from():
    rng = random.Random(1)
    words = [
        "Maß",
        "İzmir",
        "Ver-\nsicherung",
        "12,5",
        "2020.",
        "u\u0308ber",
        "\ufb01x",
        "a",
        "E-Mail",
    ]
    for _ in range(20):
        parts = [rng.choice(words) + rng.choice([" ", "\n", " \u00a0"]) for _ in range(600)]
        first = rng.randrange(580)
        start = len("".join(parts[:first]))
        quote = "".join(parts[first : first + 15]).rstrip()
        assert (start, start + len(quote)) in locate(quote.upper(), "".join(parts))
        assert squeeze(fold(quote)) == squeeze(quote)


@pytest.mark.parametrize(
    ("before", "sentence", "after"),
    [
        ("Erster Satz. ", "Ab 3. März gilt z. B. eine Frist von 14 Tagen.", " Dritter Satz."),
        ("# Fristen\n\n", "Die Frist von 14 Tagen gilt immer", "\n\nNeuer Absatz."),
        ("| Kauf | 30 Tage |\n", "| Miete | binnen 14 Tagen |", "\n| Leihe | nie |"),
        ("\ufeff", "Wer etwas zurückgeben will, der muss das bei uns binnen\n14 Tagen tun.", ""),
        ("Wirklich? ", "Es endet nach 14 Tagen!", " Ja."),
    ],
)
def test_a_short_quote_widens_to_its_sentence(before, sentence, after):
    assert widen("14 tagen", before + sentence + after) == sentence


def test_widening_prefers_a_whole_word():
    assert widen("rot", "Wir backen Brot. Das Auto ist rot. Ende.") == "Das Auto ist rot."


def test_a_text_without_sentences_widens_by_a_bounded_amount():
    assert len(widen("Ziel", "wort " * 1000 + "Ziel" + " wort" * 1000)) < 420
