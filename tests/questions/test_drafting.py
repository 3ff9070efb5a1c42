"""Drafting, through the real SDK against a local server."""

import pytest

from documents.switching import set_active
from questions.drafting.excerpts import choose_excerpts
from questions.models import Drafting, Question
from questions.sources import questions_for_run
from tests.fixtures.claude import error, message, set_claude

DRAFTINGS = "/api/v1/products/handbook/draftings"
RETURNS = (
    "Ware kann bei Müller & Sohn 30 Tage lang zurückgegeben werden. Den Rückversand zahlt der Kunde selbst."
)
TESTED = "Der Tarif Basis kostet 49 Euro im Monat. Er kann jederzeit zum Monatsende gekündigt werden."


def item(question, quote, answer="So."):
    return {"quote": quote, "question": question, "answer": answer}


REPLY = {
    "answerable": [
        item("Wie lange gilt das Rückgaberecht?", "bei Müller &amp; Sohn 30 Tage", "30 Tage."),
        item("Wer zahlt das Porto?", "Den Rückversand zahlt immer der Händler selbst."),
        item("Was kostet Basis im Monat", "Den Rückversand zahlt der Kunde selbst."),
    ],
    "unanswerable": ["Kann ich Ware im Laden abgeben?", "Eine zu viel?"],
}


@pytest.fixture
def shop(product, upload, make_question, claude):
    upload(product, {"rueckgabe.md": RETURNS, "preise.md": TESTED})
    make_question(product, "Was kostet Basis im Monat?", {"document": "preise.md"})
    claude.respond = lambda _call: message(REPLY)
    return product


@pytest.fixture
def draft(api, work):
    def run():
        started = api.post(DRAFTINGS, json={})
        assert started.status_code == 202, started.json()
        work(only="questions.")
        return api.get(f"{DRAFTINGS}/{started.json()['id']}").json()

    return run


def test_drafts_are_german_verified_marked_and_inactive_until_approved(shop, draft, claude, api):
    outcome = draft()
    assert [outcome[n] for n in ("status", "drafted", "unverified", "duplicates")] == ["completed", 2, 1, 1]
    assert outcome["usage"]["cost"] > 0
    (call,) = claude.calls
    assert "Deutsch" in call.system
    assert "Rückversand" in call.user
    drafts = api.get("/api/v1/products/handbook/questions?draft=true").json()["results"]
    assert [(d["active"], d["model_labelled"], d["answerable"]) for d in drafts] == [
        (False, True, True),
        (False, True, False),
    ]
    assert drafts[0]["evidence"][0]["quote"] == RETURNS.partition(" Den")[0]
    assert len(questions_for_run(shop)[1]) == 1
    assert api.get("/api/v1/products/handbook/questions.jsonl").content.count(b"\n") == 1
    approved = api.patch(f"/api/v1/products/handbook/questions/{drafts[0]['id']}", json={"active": True})
    assert approved.json()["draft"] is False
    assert len(questions_for_run(shop)[1]) == 2


def test_a_document_with_waiting_drafts_gets_no_more_and_rejected_ones_are_not_replayed(
    shop, draft, api, claude
):
    draft()
    assert api.post(DRAFTINGS, json={}).status_code == 400
    Question.objects.filter(draft=True).delete()
    draft()
    assert len(claude.calls) == 2


def test_the_estimate_comes_first_and_costs_nothing(shop, api, claude):
    estimate = api.get(f"{DRAFTINGS}/estimate?per_document=5").json()
    assert (estimate["documents"], estimate["calls"], claude.calls) == (1, 1, [])
    assert 0 < estimate["cost"] < 0.1


def test_a_missing_or_wrong_key_gives_one_clear_message(shop, draft, api, claude):
    set_claude(anthropic_api_key="")
    assert "API key" in api.post(DRAFTINGS, json={}).json()["detail"]
    set_claude(anthropic_api_key="wrong")
    outcome = draft()
    assert (outcome["status"], outcome["drafted"], len(claude.calls)) == ("failed", 0, 1)
    assert "key" in outcome["error"]


def test_a_refusal_fails_and_a_rate_limit_is_waited_out(shop, draft, claude):
    claude.queue = [message("No.", stop_reason="refusal")]
    assert draft()["status"] == "failed"
    claude.queue = [error(429, "rate_limit_error", retry_after=0)]
    assert draft()["drafted"] == 2


def test_one_drafting_runs_at_a_time_and_a_cancelled_one_asks_nothing(shop, api, work, claude):
    first = api.post(DRAFTINGS, json={}).json()["id"]
    assert api.post(DRAFTINGS, json={}).status_code == 409
    assert api.post(f"{DRAFTINGS}/{first}/cancel").json()["status"] == "cancelled"
    work(only="questions.")
    assert claude.calls == []
    assert api.post(f"{DRAFTINGS}/{first}/cancel").status_code == 409


def test_a_document_that_was_switched_off_meanwhile_is_not_sent(shop, api, actor, work, claude):
    api.post(DRAFTINGS, json={})
    set_active(actor, shop.documents.get(name="rueckgabe.md"), False)
    work(only="questions.")
    assert (claude.calls, Drafting.objects.get().status) == ([], "completed")


def test_a_long_document_is_sampled_from_start_to_end(product, upload):
    upload(product, {"lang.txt": "Ein Satz von vielen. " * 5000})
    excerpts = choose_excerpts(product, 4, 1)
    assert [(each.answerable, each.unanswerable) for each in excerpts] == [(1, 1), (1, 0), (1, 0), (1, 0)]
    assert [each.start // 26_250 for each in excerpts] == [0, 1, 2, 3]
    assert all(each.end - each.start <= 12_001 for each in excerpts)


def test_an_editor_drafts_approves_and_rejects_in_the_admin(shop, web, work):
    page, queue = "/admin/questions/question/drafting/", "/admin/questions/question/queue/draft/"
    assert "Text from 1 document" in web.get(page).text
    assert "<progress" in web.post(page, {"per_document": 3, "documents": 5, "start": ""}, follow=True).text
    work(only="questions.")
    assert "Review the drafts" in web.get(page).text
    first, second = Question.objects.filter(draft=True).order_by("pk")
    approval = {"decision": "approve", "revision": 1, "next": queue}
    assert (
        second.question
        in web.post(f"/admin/questions/question/{first.pk}/decide/", approval, follow=True).text
    )
    rejected = web.post(f"/admin/questions/question/{second.pk}/delete/", {"next": queue}, follow=True)
    assert "Nothing is waiting" in rejected.text
    assert list(Question.objects.filter(model_labelled=True, active=True)) == [first]
