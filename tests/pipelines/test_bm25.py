import random

import bm25s
import numpy as np
import pytest

from pipelines.builtin.bm25 import K1, B, BM25Retriever, weigh
from pipelines.builtin.terms import Vocabulary


def search(language, texts, question):
    vocabulary = Vocabulary(language)
    retriever = BM25Retriever(vocabulary, weigh(vocabulary.count(texts)), 10)
    found = retriever.run(questions=[question])["rankings"]
    return found.rows[0].tolist(), found.scores[0]


@pytest.mark.parametrize("seed", range(5))
def test_scores_equal_those_of_bm25s(seed):
    draw = random.Random(seed)
    words = [f"w{n}" for n in range(40)]
    texts = [draw.choices(words, k=draw.randint(1, 30)) for _ in range(60)]
    question = draw.choices(words, k=5)
    oracle = bm25s.BM25(k1=K1, b=B, method="lucene")
    oracle.index(texts, show_progress=False)
    expected = oracle.get_scores(question)

    rows, scores = search("en", [" ".join(text) for text in texts], " ".join(question))
    assert scores == pytest.approx(expected[rows], rel=1e-5)
    assert scores == pytest.approx(np.sort(expected)[::-1][:10], rel=1e-5)


@pytest.mark.parametrize(
    ("language", "text", "question"),
    [
        ("de", "Die Häuser", "haus"),
        ("de", "Straße", "STRASSE"),
        ("de", "Mu\u0308ller", "Müller"),
        ("de", "Ur\u00adlaub", "Urlaub"),
        ("en", "running", "runs"),
        ("tr", "İZİNLER", "izin"),
        ("tr", "faturalar", "fatura"),
        ("tr", "IŞIKLAR", "ışık"),
        ("tr", "istanbul", "ISTANBUL"),
        ("tr", "Türkçe", "turkce"),
        ("xx", "Wort", "wort"),
    ],
)
def test_other_forms_of_a_word_are_found(language, text, question):
    assert search(language, ["anything else", text], question)[0] == [1]


def test_passages_without_a_word_of_the_question_are_not_returned():
    assert search("en", ["red", "blue", "?"], "green !")[0] == []
    assert search("en", ["?", "!"], "green")[0] == []


def test_ties_go_to_the_earlier_passage():
    assert search("en", ["same words"] * 30, "same")[0] == list(range(10))
