"""The question pages, through their forms."""

import pytest
from django.core.files.uploadedfile import SimpleUploadedFile
from django.db import connection
from django.test.utils import CaptureQueriesContext

from questions.editing import change_question
from questions.inbox import post_to_inbox
from questions.models import InboxItem, PendingImport, Question
from tests.fixtures.runs import use_keywords

LIST = "/admin/questions/question/"
PRICE = "Der Tarif Basis kostet 49 Euro im Monat."


def as_sent(page, **changes):
    """What a browser would send from the question form, with some fields changed."""
    evidence = page.context["evidence"]
    fields = [field for form in (page.context["form"], evidence.management_form, *evidence) for field in form]
    sent = {field.html_name: field.value() for field in fields} | changes
    return {name: value for name, value in sent.items() if value is not None and value is not False}


def test_a_selection_from_the_viewer_becomes_a_question_without_an_id(web, product, upload):
    upload(product, {"a.md": PRICE})
    page = web.get(f"{LIST}add/", {"document": "a.md", "quote": "49 Euro"})
    web.post(f"{LIST}add/", as_sent(page, question="Preis?", tags="a, b", record="IBAN: DE02: x\r\n"))
    spec = Question.objects.get().spec()
    assert (spec.evidence[0].quote, spec.tags, spec.record) == (PRICE, ("a", "b"), {"IBAN": "DE02: x"})
    assert spec.active
    assert spec.answerable


def test_a_wrong_quote_is_shown_at_its_row_and_nothing_typed_is_lost(web, product, upload):
    upload(product, {"a.md": PRICE})
    rows = {"evidence-TOTAL_FORMS": 3, "evidence-2-document": "a.md", "evidence-2-quote": "59 Euro"}
    page = web.post(f"{LIST}add/", as_sent(web.get(f"{LIST}add/"), question="Preis?", **rows))
    assert [list(form.errors) for form in page.context["evidence"]] == [[], [], ["quote"]]
    assert "Preis?" in page.text
    assert not Question.objects.exists()


@pytest.mark.parametrize("record", [{"Betrag": "49 EUR"}, {"amount": 49, "items": [{"a": None}]}])
def test_saving_an_untouched_form_changes_nothing(web, product, make_question, record):
    pieces = [{"document": "a.pdf", "page": 1200, "grade": 0}, {"chunk_id": "c", "quote": "zwei\nZeilen"}]
    question = make_question(product, "Was?", *pieces, tags=["a, b"], record=record, answerable=False)
    url = f"{LIST}{question.pk}/change/"
    assert web.post(url, as_sent(web.get(url))).status_code == 302
    assert Question.objects.get().revision == 1
    web.post(url, as_sent(web.get(url), **{"evidence-0-DELETE": "on"}))
    assert [piece["chunk_id"] for piece in Question.objects.get().evidence] == ["c"]


def test_two_editors_do_not_overwrite_each_other_unawares(web, actor, product, make_question):
    question = make_question(product, "Was?")
    url = f"{LIST}{question.pk}/change/"
    mine = as_sent(web.get(url), question="Meine Fassung?")
    change_question(actor, question, {"reference_answer": "Ihre Antwort"})
    page = web.post(url, mine)
    assert all(text in page.text for text in ("Not saved", "Ihre Antwort", "Meine Fassung?"))
    assert Question.objects.get().question == "Was?"
    web.post(url, as_sent(page))
    assert Question.objects.get().question == "Meine Fassung?"


def test_users_text_stays_text_and_a_viewer_gets_no_controls(web_as, product, make_question):
    question = make_question(product, "<script>x</script>", "<script>y", tags=["<script>z"])
    for url in (LIST, f"{LIST}{question.pk}/change/"):
        page = web_as("avs-viewer").get(url).text
        assert "&lt;script&gt;x" in page
        assert not any(text in page for text in ("<script>x", "<script>y", "<script>z", ">Delete<"))


def test_the_list_makes_a_constant_number_of_queries(web, product, make_question, submit_rankings):
    def queries(more):
        for number in range(more):
            make_question(product, f"{more} {number}?", {"chunk_id": "c"}, tags=[str(number)])
        rankings = {question.key: [{"chunk_id": "c", "text": "x"}] for question in Question.objects.all()}
        submit_rankings(product, rankings, live=True)
        with CaptureQueriesContext(connection) as captured:
            assert "rank 1" in web.get(LIST, {"product": "handbook"}).text
        return len(captured)

    queries(1)
    assert queries(2) == queries(12)


def test_a_bulk_action_takes_the_ticked_questions_or_all_that_the_filter_selects(web, product, make_question):
    first, second, third = (make_question(product, text) for text in ("Preis A?", "Preis B?", "Frist?"))
    web.post(f"{LIST}bulk/", {"action": "delete"})
    web.post(f"{LIST}bulk/", {"action": "deactivate", "selected": [third.pk]})
    web.post(f"{LIST}bulk/", {"action": "add_tag", "new_tag": "x", "search": "preis", "everything": "1"})
    assert list(Question.objects.filter(active=True, tags=["x"]).order_by("pk")) == [first, second]
    assert Question.objects.get(active=False, tags=[]) == third


def preview(web, content):
    page = web.post(f"{LIST}import/", {"file": SimpleUploadedFile("f.csv", content.encode())}, follow=True)
    return page, page.request["PATH_INFO"]


def test_columns_are_assigned_in_the_preview_and_only_confirming_saves(web, product):
    page, url = preview(web, "Anliegen;Soll\nWas?;Das")
    assert "Import now" not in page.text
    choice = {"header": ["Anliegen", "Soll"], "field": ["question", "reference_answer"], "guess": ["", ""]}
    page = web.post(url, choice)
    assert not Question.objects.exists()
    web.post(url, choice | {"guess": ["?", "?"], "confirm": page.context["fingerprint"]})
    assert Question.objects.get().reference_answer == "Das"
    assert not PendingImport.objects.exists()


def test_an_edit_after_the_preview_is_not_overwritten_unseen(web, actor, product, make_question):
    question = make_question(product, "Was?")
    page, url = preview(web, "Frage;Antwort\nWas?;Aus der Datei")
    change_question(actor, question, {"reference_answer": "Von Hand"})
    page = web.post(url, {"confirm": page.context["fingerprint"]})
    assert "since the preview" in page.text
    assert "<del>Von Hand</del>" in page.text
    assert Question.objects.get().reference_answer == "Von Hand"


def test_the_old_quote_stands_beside_the_new_one(web, product, upload, make_question, work):
    upload(use_keywords(product), {"a.md": PRICE})
    question = make_question(product, "Preis?", {"document": "a.md", "quote": PRICE})
    upload(product, {"a.md": PRICE.replace("49", "59")})
    work(only="questions.")
    assert "Preis?" in web.get(f"{LIST}queue/evidence_missing/").text
    part = web.get(f"{LIST}{question.pk}/suggestions/").text
    assert part.index("49 Euro") < part.index("59 Euro")
    web.post(
        f"{LIST}{question.pk}/decide/", {"revision": 1, "replaces": 0, "document": "a.md", "quote": "59 Euro"}
    )
    assert "Nothing is waiting" in web.get(f"{LIST}queue/evidence_missing/").text


def test_an_editor_turns_an_inbox_entry_into_a_question(web, actor, product):
    item = post_to_inbox(actor, product, "wo paket", comment="Keine Antwort bekommen")
    assert "Keine Antwort bekommen" in web.get("/admin/inbox/").text
    url = f"{LIST}add/?inbox={item.pk}"
    web.post(url, as_sent(web.get(url)))
    assert InboxItem.objects.get(status="converted").test_question.question == "wo paket"
