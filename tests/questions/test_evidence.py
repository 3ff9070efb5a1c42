"""Evidence against the documents, whichever of them comes first."""

import pytest
from django.core.exceptions import ValidationError

from documents.switching import set_active
from questions.editing import change_question, create_question
from questions.models import Question
from questions.sources import questions_for_run
from tests.fixtures.runs import use_keywords

PRICE = "Der Tarif Basis kostet 49 Euro im Monat."
RETURN = "Die Rückgabe ist 30 Tage lang möglich."
REPAIR = "Eine Reparatur dauert höchstens 30 Tage."
TEXT = f"Willkommen bei uns im Haus. {PRICE} {RETURN} {REPAIR}"
QUESTION = "/api/v1/products/handbook/questions/1"


def evidence(question):
    question.refresh_from_db()
    return [(piece["document"], piece["quote"]) for piece in question.evidence]


@pytest.fixture
def publish(product, upload, work):
    def send(files):
        upload(use_keywords(product), files)
        work(only="questions.")

    return send


@pytest.mark.parametrize(
    ("given", "stored"),
    [
        ({"document": "preisliste"}, ("2026/Preisliste.md", None)),
        ({"document": "C:\\Ablage\\PREISLISTE.MD", "quote": "49 euro"}, ("2026/Preisliste.md", PRICE)),
        ({"document": "agb", "quote": "nur im Text"}, ("agb.txt", "Das steht nur im Text.")),
        ({"quote": "49 Euro"}, (None, PRICE)),
        ({"quote": PRICE.upper()}, (None, PRICE.upper())),
        ({"document": "elsewhere.pdf", "quote": "49 Euro"}, ("elsewhere.pdf", "49 Euro")),
    ],
)
def test_names_are_completed_and_short_quotes_widened(product, publish, make_question, given, stored):
    publish({"2026/Preisliste.md": TEXT, "agb.md": "Anderes.", "agb.txt": "Das steht nur im Text."})
    question = make_question(product, "Was?", given)
    assert evidence(question) == [stored]
    assert question.evidence_missing == (stored[0] == "elsewhere.pdf")


@pytest.mark.parametrize("quote", [PRICE.replace("49", "59"), "kostet 4", f"{PRICE} Und mehr."])
def test_a_quote_must_occur_whole_in_a_document_that_we_hold(product, publish, make_question, quote):
    publish({"a.md": TEXT})
    with pytest.raises(ValidationError, match="does not occur in"):
        make_question(product, "Was?", {"document": "a.md", "quote": quote})


def test_a_recurring_short_quote_takes_the_sentence_that_fits_the_question_and_says_so(
    product, publish, actor
):
    publish({"a.md": TEXT})
    data = {
        "question": "Wie lange dauert eine Reparatur?",
        "evidence": [{"document": "a.md", "quote": "30 Tage"}],
    }
    saved = create_question(actor, product, data)
    assert evidence(saved.question) == [("a.md", REPAIR)]
    assert "more than once" in saved.warnings[0]


def test_a_question_before_its_document_is_anchored_on_arrival_even_for_the_first_run(
    product, upload, work, make_question
):
    question = make_question(product, "Preis?", {"document": "preise", "quote": "49 Euro"})
    assert not question.evidence_missing
    upload(product, {"Preise.md": TEXT})
    (early,) = questions_for_run(product)[1]
    work(only="questions.")
    assert evidence(question) == [("Preise.md", PRICE)]
    assert questions_for_run(product)[1] == [early]
    assert question.edits.first().origin == "documents"


@pytest.mark.parametrize("document", ["a.md", None])
def test_a_changed_price_flags_the_question_and_the_new_sentence_is_only_offered(
    product, publish, make_question, api, document
):
    publish({"a.md": TEXT})
    question = make_question(product, "Preis?", {"document": document, "quote": PRICE, "grade": 2}, id="1")
    publish({"a.md": TEXT.replace("49", "59")})
    (offer,) = api.get(f"{QUESTION}/suggestions").json()["results"]
    assert (offer["reason"], offer["evidence"]["quote"]) == ("evidence_missing", PRICE.replace("49", "59"))
    assert evidence(question) == [(document, PRICE)]
    assert question.evidence_missing
    assert api.patch(QUESTION, json={"tags": ["still editable"]}).json()["evidence_missing"]
    assert api.post(f"{QUESTION}/suggestions", json=offer).status_code == 409
    accepted = api.post(f"{QUESTION}/suggestions", json=offer | {"revision": 2}).json()
    assert accepted["evidence"] == [offer["evidence"] | {"grade": 2}]
    assert not accepted["evidence_missing"]


def test_the_flag_goes_when_the_text_comes_back_or_moves(product, publish, make_question, actor, work):
    publish({"a.md": TEXT, "old/a.md": "Anderes."})
    named, loose = make_question(product, "A?", {"document": "a.md"}), make_question(product, "B?", PRICE)

    def flagged():
        work(only="questions.")
        return list(Question.objects.filter(evidence_missing=True).order_by("pk"))

    set_active(actor, product.documents.get(name="a.md"), False)
    assert flagged() == [named, loose]
    publish({"b.md": PRICE})
    assert flagged() == [named]
    set_active(actor, product.documents.get(name="a.md"), True)
    assert flagged() == []
    assert (evidence(named), named.revision) == ([("a.md", None)], 1)


def test_a_quote_whose_document_was_succeeded_by_another_is_found_there(
    product, publish, make_question, actor, api
):
    publish({"2025.md": TEXT})
    make_question(product, "Was kostet Basis?", {"document": "2025.md", "quote": PRICE}, id="1")
    set_active(actor, product.documents.get(), False)
    publish({"2026.md": TEXT.replace("49", "59")})
    best = api.get(f"{QUESTION}/suggestions").json()["results"][0]["evidence"]
    assert (best["document"], best["quote"]) == ("2026.md", PRICE.replace("49", "59"))


@pytest.mark.parametrize(("answer", "quote"), [("Höchstens 30 Tage", REPAIR), (None, TEXT)])
def test_passages_are_suggested_for_a_question_without_evidence(
    product, publish, make_question, api, answer, quote
):
    publish({"a.md": TEXT, "b.md": "Der Kundendienst hilft gern."})
    make_question(product, "Wie lange dauert eine Reparatur?", id="1", reference_answer=answer)
    offer = api.get(f"{QUESTION}/suggestions").json()["results"][0]
    (piece,) = api.post(f"{QUESTION}/suggestions", json=offer).json()["evidence"]
    assert (piece["document"], piece["quote"]) == ("a.md", quote)


def test_a_chunk_ids_text_is_offered_once_an_outside_system_has_returned_it(
    product, make_question, submit_rankings, api
):
    make_question(product, "Preis?", {"chunk_id": "c1"}, id="1")
    make_question(product, "Frist?", {"chunk_id": "c2"}, id="2")
    assert api.get(f"{QUESTION}/suggestions").json()["count"] == 0
    submit_rankings(product, {"1": [], "2": [{"chunk_id": "c1", "text": PRICE}, {"chunk_id": "c2"}]})
    waiting = api.get("/api/v1/products/handbook/questions?chunk_text=true").json()["results"]
    assert [each["id"] for each in waiting] == ["1"]
    (offer,) = api.get(f"{QUESTION}/suggestions").json()["results"]
    (piece,) = api.post(f"{QUESTION}/suggestions", json=offer).json()["evidence"]
    assert (piece["chunk_id"], piece["quote"]) == ("c1", PRICE)


def test_a_piece_is_checked_when_its_grade_makes_it_evidence(product, publish, actor, make_question):
    publish({"a.md": TEXT})
    wrong, gone = {"document": "a.md", "quote": "59 Euro"}, {"document": "b.md"}
    question = make_question(product, "Was?", wrong | {"grade": 0}, gone | {"grade": 0})
    with pytest.raises(ValidationError, match="does not occur in"):
        change_question(actor, question, {"evidence": [wrong]})
    assert change_question(actor, question, {"evidence": [gone]}).question.evidence_missing
    assert not change_question(actor, question, {"evidence": [gone | {"grade": 0}]}).question.evidence_missing


def test_a_short_quote_finds_its_word_behind_many_longer_words(product, publish, make_question):
    publish({"a.md": "Der Tarifvertrag gilt für alle hier. " * 20 + PRICE})
    assert evidence(make_question(product, "Was?", {"document": "a.md", "quote": "Tarif"})) == [
        ("a.md", PRICE)
    ]
