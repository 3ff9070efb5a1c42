import random
from dataclasses import dataclass, field

import pytest

from documents.quotes import SearchableText
from evaluation.scoring.assessment import MissingFieldsError, assess
from evaluation.scoring.matching import HeldDocument, Matcher
from pipelines.passages import Passage, Retrieval
from questions.spec import Evidence, QuestionSpec

QUOTE = "Der Basistarif kostet im Monat 49 Euro und enthält drei Benutzer sowie Support."
TEXT = f"Unsere Preise gelten ab März. {QUOTE} Alles Weitere steht im Vertrag."


@dataclass
class Held:
    texts: dict = field(default_factory=dict)
    searched: bool = False
    words: int = 200
    page_starts: tuple = ()
    searchable = SearchableText

    def document(self, name):
        text = self.texts.get(name)
        return text and HeldDocument(SearchableText(text), self.page_starts)

    def documents_with(self, quote):
        return [name for name, text in self.texts.items() if SearchableText(text).contains(quote)]

    def passages(self, document):
        words = self.texts.get(document, "").split()
        starts = range(0, len(words), self.words)
        return [Passage(document, text=" ".join(words[i : i + self.words])) for i in starts]


def matches(evidence, passage, **texts):
    return Matcher(evidence, Held(texts)).matches(passage)


def assessed(evidence, passages, corpus=None, candidates=()):
    question = QuestionSpec("q", "?", tuple(evidence))
    return assess(question, Retrieval(tuple(passages), tuple(candidates)), corpus or Held())


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        (TEXT, True),
        (TEXT.upper().replace(" ", "\n"), True),
        ("Davor. " + QUOTE[:41], True),
        ("Davor. " + QUOTE[:37], False),
        (QUOTE[-41:] + " Danach.", True),
        (QUOTE[-37:] + " Danach.", False),
        (QUOTE[10:60], True),
        (QUOTE[10:40], False),
        (TEXT.replace("49", "59"), False),
        (TEXT.replace("Support", "Schulung"), False),
        (f"Davor. {QUOTE[10:70]} Danach.", False),
    ],
)
def test_a_passage_must_contain_the_quote_or_be_cut_inside_it(text, expected):
    assert matches(Evidence(quote=QUOTE), Passage(text=text)) is expected


def test_200_characters_of_a_long_quote_are_enough():
    quote = " ".join(f"wort{chr(97 + i % 26)}{chr(97 + i // 26)}" for i in range(120))
    assert matches(Evidence(quote=quote), Passage(text="Davor. " + quote[:201]))
    assert not matches(Evidence(quote=quote), Passage(text="Davor. " + quote[:190]))


def test_a_few_shared_letters_at_the_edge_are_no_match():
    assert not matches(Evidence(quote="Berlin"), Passage(text="Es war im Oktober"))


@pytest.mark.parametrize("named", ["a", None])
def test_half_a_quote_is_a_miss_once_the_other_half_has_changed(named):
    passage = Passage("a", text=TEXT[:85])
    assert matches(Evidence(named, QUOTE), passage, a=TEXT)
    assert not matches(Evidence(named, QUOTE), passage, a=TEXT.replace("Support", "Schulung"))


def test_documents_must_agree_where_both_sides_name_one():
    assert not matches(Evidence("a", QUOTE), Passage("b", text=TEXT))
    assert not matches(Evidence("a", chunk_id="1"), Passage("b", chunk_id="1"))
    assert matches(Evidence("a", QUOTE), Passage(text=TEXT))
    assert matches(Evidence(quote=QUOTE), Passage("b", text=TEXT))


def test_the_first_field_that_both_sides_have_decides():
    evidence = Evidence("a", QUOTE, "7")
    assert not matches(evidence, Passage("a", "7", "Etwas anderes."))
    assert not matches(evidence, Passage("a", "8"))
    assert matches(evidence, Passage(chunk_id="7"))
    assert matches(Evidence("a"), Passage("a", "8", "Etwas anderes."))
    assert Matcher(Evidence("a", chunk_id="7"), Held(searched=True)).matches(Passage("a", "8"))


def test_a_short_quote_stands_for_its_sentence():
    elsewhere = Passage(text="Ein Gutschein über 49 Euro liegt bei.")
    assert matches(Evidence("a", "49 Euro"), elsewhere)
    assert not matches(Evidence("a", "49 Euro"), elsewhere, a=TEXT)
    assert matches(Evidence("a", "49 Euro"), Passage(text=QUOTE), a=TEXT)


def test_a_page_narrows_a_document_and_picks_among_copies_of_a_short_quote():
    first, second = "Die Lieferung dauert 14 Tage. ", "Der Widerruf ist 14 Tage lang möglich."
    corpus = Held({"a": first + second}, page_starts=(0, len(first)))
    passages = [Passage("a", text=first), Passage("a", text=second)]
    assert Matcher(Evidence("a", page=2), corpus).first_rank(passages) == 2
    assert Matcher(Evidence("a", "14 Tage", page=2), corpus).first_rank(passages) == 2
    paged = [Passage("a", pages=(1,)), Passage("a", pages=(1, 2))]
    assert Matcher(Evidence("a", page=2), corpus).first_rank(paged) == 2


def test_a_marked_sentence_survives_every_chunk_size():
    rng = random.Random(3)
    words = ["".join(rng.choices("abcdeäöüß", k=rng.randint(2, 9))) for _ in range(1500)]
    for _ in range(40):
        start, size = rng.randrange(1480), rng.choice([30, 200, 500])
        corpus = Held({"a": " ".join(words)}, words=size)
        matcher = Matcher(Evidence("a", " ".join(words[start : start + 20])), corpus)
        hits = {i for i, passage in enumerate(corpus.passages("a")) if matcher.matches(passage)}
        assert hits
        assert hits <= {start // size, (start + 19) // size}


def test_evidence_is_credited_once_however_often_it_comes_back():
    scores = assessed([Evidence("A")], map(Passage, "AAB")).scores
    assert (scores["recall_at_5"], scores["mrr"], scores["ndcg_at_10"]) == (1, 1, 1)
    assert scores["precision_at_5"] == 0.2


def test_one_of_two_pieces_is_a_hit_with_half_the_evidence():
    scores = assessed([Evidence("A"), Evidence("B")], [Passage("A")]).scores
    assert (scores["recall_at_5"], scores["evidence_recall_at_5"]) == (1, 0.5)


def test_pieces_in_one_passage_merge_in_the_ideal_ranking_too():
    pieces = [Evidence(quote=QUOTE, grade=3), Evidence(quote=TEXT[:29])]
    scores = assessed(pieces, [Passage(text=TEXT)]).scores
    assert (scores["ndcg_at_10"], scores["map_at_10"], scores["precision_at_5"]) == (1, 1, 0.2)


def test_ranks_follow_the_order_returned_and_end_at_ten():
    tied = [Passage(name, score=1.0) for name in "ZBBBBBBBBCA"]
    assert assessed([Evidence("C")], tied).rank == 10
    assert assessed([Evidence("A")], tied).rank is None


def test_a_question_without_usable_evidence_is_not_scored():
    assert assessed([Evidence("A", grade=0)], [Passage("A")]) is None
    assert assessed([Evidence(chunk_id="1")], [Passage("A", "1")], Held(searched=True)) is None
    unanswerable = QuestionSpec("q", "?", (Evidence("A"),), answerable=False)
    assert assess(unanswerable, Retrieval(), Held()) is None


@pytest.mark.parametrize(
    ("evidence", "passages", "fields"),
    [
        (Evidence(quote=QUOTE), [Passage(chunk_id="1")], ["text"]),
        (Evidence("a", QUOTE), [Passage("a")], ["text"]),
        (Evidence("a", QUOTE), [Passage("b")], ["text"]),
        (Evidence("a", QUOTE), [Passage("a"), Passage("a", text=TEXT)], ["text"]),
        (Evidence("a", QUOTE, "7"), [Passage("a")], ["text", "chunk_id"]),
        (Evidence("a", chunk_id="7"), [Passage("a", text=TEXT)], ["chunk_id"]),
        (Evidence("a", page=2), [Passage("a", text=TEXT)], ["page"]),
        (Evidence("a"), [Passage(text=TEXT)], ["document"]),
    ],
)
def test_a_reply_without_the_needed_fields_is_an_error_but_an_empty_one_is_a_miss(evidence, passages, fields):
    with pytest.raises(MissingFieldsError) as caught:
        assessed([evidence], passages)
    assert caught.value.fields == fields
    assert set(assessed([evidence], []).scores.values()) == {0}


def test_a_passage_without_text_does_no_harm_where_it_cannot_change_the_rank():
    assert assessed([Evidence("a", QUOTE)], [Passage("b"), Passage("a", text=TEXT), Passage("a")]).rank == 2


def test_the_page_of_a_passage_that_another_program_read_is_told_by_its_parts():
    pages = [
        " ".join(f"{stem}{letter}" for letter in "abcdefghijklmnopqrstuvwxyz") for stem in ("eins", "zwei")
    ]
    corpus = Held({"a": " ".join(pages)}, page_starts=(0, len(pages[0]) + 1))
    passages = [Passage("a", text=f"Kopfzeile {page}") for page in pages]
    assert assessed([Evidence("a", page=2)], passages, corpus).rank == 2
    assert assessed([Evidence("a", page=2)], passages, Held(corpus.texts)).rank == 1


OTHERS = [Passage("other", text="Nichts dazu.")] * 5
RIGHT = Passage("a", text=TEXT)


@pytest.mark.parametrize("named", ["a", None])
@pytest.mark.parametrize(
    ("corpus", "passages", "candidates", "diagnosis"),
    [
        (Held({"a": TEXT}, True), [RIGHT], [], "ok"),
        (Held({"a": TEXT}, True), [*OTHERS, RIGHT], [], "ranked_low"),
        (Held({"a": TEXT}, True), OTHERS, [RIGHT], "ranked_low"),
        (Held({"a": TEXT}, True), OTHERS, OTHERS, "not_retrieved"),
        (Held({"a": TEXT}, True, words=3), OTHERS, [], "cut_apart"),
        (Held({"a": TEXT.replace("49", "59")}, True), OTHERS, [], "missing_evidence"),
        (Held({}, True), [], [], "missing_evidence"),
        (Held(), OTHERS, [], "not_retrieved"),
        (Held(), [*OTHERS, *OTHERS, RIGHT], [], "ranked_low"),
    ],
)
def test_a_miss_names_the_stage_that_lost_it(named, corpus, passages, candidates, diagnosis):
    assert assessed([Evidence(named, QUOTE)], passages, corpus, candidates).diagnosis == diagnosis


def test_the_piece_that_got_furthest_speaks_for_the_question():
    pieces = [Evidence("gone"), Evidence("a")]
    assessment = assessed(pieces, OTHERS, Held({"a": TEXT}, True))
    assert [found.diagnosis for found in assessment.findings] == ["missing_evidence", "not_retrieved"]
    assert assessment.diagnosis == "not_retrieved"
