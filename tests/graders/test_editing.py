"""Graders in the admin and the API."""

import pytest

from accounts.models import AuditEntry
from graders.editing import graders_of
from graders.kinds import KINDS
from graders.masking import masker
from graders.models import Grader
from graders.naming import grader_names
from tests.fixtures.claude import message

URL = "/api/v1/products/handbook/graders"
JUDGE = {"criterion": "Verspricht sie Geld?", "pass_means": "Nein.", "fail_means": "Ja."}
EXAMPLE = {"question": "", "passages": "", "answer": "Geld zurück!", "verdict": "fail", "reason": "Zusage."}


def form(**fields):
    return {
        "name": "Rückzahlung",
        "active": "on",
        "threshold": "7.5",
        "tags": "geld\r\n\r\nrecht",
        "examples-TOTAL_FORMS": 2,
        "examples-INITIAL_FORMS": 0,
        **{f"options-{name}": value for name, value in JUDGE.items()},
        **{f"examples-0-{name}": value for name, value in EXAMPLE.items()},
        **fields,
    }


def test_the_defaults(api, product):
    assert {grader["slug"] for grader in api.get(URL).json()["results"] if grader["active"]} == {
        *("personal-data", "grounded-values", "reference-values"),
        *("faithfulness", "relevancy", "unsupported-claims", "declining"),
    }
    assert str(grader_names(product)["tone"]) == "Tone"


def test_a_judge_is_created_changed_and_deleted_and_its_versions_stay(api, product, submit_answers, claude):
    created = api.post(URL, json={"slug": "refund", "kind": "judge", "options": JUDGE})
    assert created.status_code == 201
    submit_answers(product, ["a"])
    changed = api.patch(f"{URL}/refund", json={"options": {"examples": [EXAMPLE]}, "threshold": 0.1}).json()
    assert (changed["options"]["criterion"], changed["threshold"]) == (JUDGE["criterion"], 0.1)
    submit_answers(product, ["a"])
    assert "Geld zurück!" in claude.calls[-1].system
    api.patch(f"{URL}/refund", json={"name": "Anders", "threshold": 0.2})
    submit_answers(product, ["a"])
    assert api.delete(f"{URL}/refund").status_code == 204
    assert [version["number"] for version in api.get(f"{URL}/refund/versions").json()["results"]] == [2, 1]
    assert AuditEntry.objects.filter(action__startswith="grader.").count() == 4


@pytest.mark.parametrize(
    ("method", "path", "body", "status", "cause"),
    [
        ("post", "", {"kind": "nothing"}, 400, "Choose one of"),
        ("post", "", {"kind": "judge"}, 400, "criterion"),
        ("post", "", {"kind": "tone", "slug": "tone"}, 409, "already"),
        ("patch", "/tone", {"treshold": 0.1}, 400, "treshold"),
        ("patch", "/tone", {"kind": "judge"}, 400, "cannot be changed"),
        ("patch", "/tone", {"threshold": 2}, 400, "threshold"),
        ("patch", "/nothing", {}, 404, "no grader nothing"),
        ("delete", "/tone", {}, 409, "Switch it off"),
    ],
)
def test_refusals_name_their_cause(api, product, method, path, body, status, cause):
    reply = getattr(api, method)(f"{URL}{path}", json=body)
    assert (reply.status_code, cause in reply.json()["detail"]) == (status, True)


def test_the_api_tries_a_grader_without_saving_it(api, product, claude):
    claude.queue = [message({"reason": "Zusage.", "verdict": "fail"})]
    trial = {"kind": "judge", "options": JUDGE, "answer": "Geld zurück!"}
    verdict = api.post("/api/v1/products/handbook/grader-trials", json=trial).json()
    assert (verdict["outcome"], verdict["reason"], Grader.objects.count()) == ("fail", "Zusage.", 0)


def test_similarity_of_meaning_asks_the_embedder(api, product, work):
    def score(answer):
        trial = {"kind": "similarity", "answer": answer, "reference_answer": "Der Versand ist kostenlos."}
        return api.post("/api/v1/products/handbook/grader-trials", json=trial).json()["score"]

    assert score("Die Lieferung kostet nichts.") > score("Der Vorstand tagt im Mai.")


def test_an_editor_tries_a_judge_in_the_form_and_then_saves_it(web_as, product, claude):
    editor = web_as("avs-editor")
    claude.queue = [message({"reason": "Das ist eine Zusage.", "verdict": "fail"})]
    tried = editor.post("/admin/graders/add/judge/", form(**{"try": "", "trial-answer": "Sofort Geld!"}))
    assert "Das ist eine Zusage." in tried.text and JUDGE["criterion"] in tried.text
    assert not Grader.objects.filter(kind="judge").exists()
    assert editor.post("/admin/graders/add/judge/", form()).status_code == 302
    grader = Grader.objects.get(kind="judge")
    assert (grader.slug, grader.threshold, grader.tags) == ("ruckzahlung", 0.075, ["geld", "recht"])
    assert grader.options["examples"] == [EXAMPLE]
    assert 'value="7.5"' in editor.get(f"/admin/graders/{grader.pk}/").text
    editor.post(
        f"/admin/graders/{grader.pk}/", form(**{"examples-INITIAL_FORMS": 1, "examples-0-DELETE": "on"})
    )
    assert Grader.objects.get(kind="judge").options["examples"] == []


def test_a_refused_form_keeps_what_was_typed(web, product):
    page = web.post("/admin/graders/add/json-schema/", {"options-schema": '{"type": "thing"'}).text
    assert "Enter a valid JSON" in page and "{&quot;type&quot;: &quot;thing&quot;</textarea>" in page


def test_every_page_opens(web, web_as, product, submit_answers):
    run = submit_answers(product, ["9 TL"], live=True)
    grader = next(grader for grader in graders_of(product) if grader.slug == "grounded-values")
    assert "100%" in web_as("avs-viewer").get(f"/admin/graders/{grader.pk}/").text
    assert "<mark>9 TL</mark>" in web.get(f"/admin/runs/{run.pk}/answers/").text
    for path in ["", "add/", "start/", *(f"add/{kind}/" for kind in KINDS)]:
        assert web.get(f"/admin/graders/{path}").status_code == 200


def test_masking_follows_the_products_options(api, product):
    text = "4111111111111111, ayse@example.org, info@example.com"
    assert masker(product)(text) == "••••11, ayse@example.org, info@example.com"
    api.patch(f"{URL}/personal-data", json={"options": {"also": ["email"], "allowed": ["info@example.com"]}})
    assert masker(product)(text) == "••••11, a•••@•••, info@example.com"
