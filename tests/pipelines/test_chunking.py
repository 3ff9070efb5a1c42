import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from pipelines import chunking
from pipelines.config import Chunking

PIECES = [
    "Wort",
    "wort",
    "Ende.",
    "z. B.",
    "3.",
    "Titel:",
    " ",
    " ",
    " ",
    "\n",
    "\n\n",
    "\r\n\r\n",
    "# ",
    "\u00a0",
]
texts = st.lists(st.sampled_from(PIECES), max_size=80).map("".join)


def cut(text, *args):
    return [text[start:end] for start, end in chunking.cut_by_rule(text, Chunking(*args))]


@settings(derandomize=True, max_examples=300, deadline=None)
@given(texts, st.sampled_from(["fixed", "paragraph", "semantic"]), st.integers(1, 15))
def test_passages_hold_every_word_once_and_none_is_too_long(text, strategy, words):
    spans = chunking.cut_by_rule(text, Chunking(strategy, words))
    if strategy == "semantic":
        vectors = np.random.default_rng(0).random((len(spans), 4), np.float32)
        spans = chunking.semantic(text, spans, vectors, words)
    passages = [text[start:end] for start, end in spans]
    assert [word for passage in passages for word in passage.split()] == text.split()
    assert all(passage == passage.strip() and 0 < len(passage.split()) <= words for passage in passages)


@pytest.mark.parametrize("strategy", ["none", "fixed", "paragraph", "semantic"])
def test_blank_text_has_no_passages(strategy):
    assert cut(" \n\n ", strategy) == []


def test_overlap_adds_no_passage_of_repeated_words_alone():
    assert cut("a b c d e f g", "fixed", 4, 1) == ["a b c d", "d e f g"]
    assert cut("a b c d e f g h", "fixed", 4, 1) == ["a b c d", "d e f g", "g h"]
    assert cut("a", "fixed", 4, 2) == ["a"]


def test_headings_and_lead_ins_stay_with_their_paragraph():
    text = "# Buch\n\n## Urlaub\n\n30 Tage.\n\nDafür gilt:\n\nErst fragen.\n## Lohn\nEr kommt pünktlich."
    assert cut(text, "paragraph") == [
        "# Buch\n\n## Urlaub\n\n30 Tage.",
        "Dafür gilt:\n\nErst fragen.",
        "## Lohn\nEr kommt pünktlich.",
    ]


def test_a_list_does_not_run_into_the_next_section():
    assert cut("# A\n\nrot\n\nblau\n\n# B\n\nText.", "paragraph") == ["# A\n\nrot\n\nblau", "# B\n\nText."]


def test_abbreviations_and_dates_end_no_sentence():
    first = "Am 3. März kommt z. B. Dr. Öz mit 14.000 TL."
    assert cut(f"{first} Dann geht er.", "semantic") == [first, "Dann geht er."]


def test_a_long_paragraph_leaves_no_scrap():
    passages = cut("Dies ist ein kurzer Satz. " * 11, "paragraph", 50)
    assert [len(passage.split()) for passage in passages] == [30, 25]


def test_a_long_table_is_cut_between_its_rows():
    assert set(cut("| a | b |\n" * 6, "paragraph", 12)) == {"| a | b |\n| a | b |"}


def test_semantic_cuts_where_the_topic_changes():
    text = "Eins ist hier. " * 3 + "Zwei ist dort. " * 5
    vectors = np.array([[1, 0]] * 3 + [[0, 1]] * 5, np.float32)
    spans = chunking.semantic(text, chunking.sentences(text, 80), vectors, 80)
    assert [text[start:end].count(".") for start, end in spans] == [3, 5]
