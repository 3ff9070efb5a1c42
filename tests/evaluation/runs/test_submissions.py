import json
import unicodedata

import pytest
from django.core.files.uploadedfile import SimpleUploadedFile
from django.urls import reverse

from evaluation.runs.models import Run
from pipelines.models import Pipeline
from questions.models import Question
from tests.evaluation.runs.handbook import PRICE, latest, numbered_questions, results, start, status

URL = "/api/v1/products/handbook/submissions"
HIT = {"question_id": "q0", "retrieved": [{"document": "d0"}]}


def send(api, results, **body):
    return api.post(URL, json={"pipeline": "ci", "results": results, **body})


def test_submissions_run_beside_the_slot_and_each_other(handbook, api, work):
    assert start(api).status_code == 202
    sent = [
        {"question_id": "price", "retrieved": [{"text": "Nein."}, {"text": PRICE.upper()}], "answer": "49 €"},
        {"question_id": "returns", "retrieved": []},
    ]
    replies = [send(api, sent, commit="abc123") for _ in range(2)]
    assert [reply.status_code for reply in replies] == [202, 202]
    work()
    run = status(api, replies[0].json()["run_id"])
    assert (run["trigger"], run["live"], run["commit"]) == ("submission", False, "abc123")
    assert (run["metrics"]["recall_at_5"], run["metrics"]["mrr"]) == (0.5, 0.25)
    assert latest(api)["pipeline"] == "default"
    stored = results(api, run["run_id"])
    assert [(each["answer"], each["diagnosis"]) for each in stored] == [
        ("49 €", "ok"),
        (None, "not_retrieved"),
    ]
    again = send(api, stored).json()["run_id"]
    work()
    assert results(api, again) == stored


def test_three_hits_and_one_empty_reply_are_four_rows(product, api, submit_rankings):
    run = submit_rankings(product, numbered_questions(product, 4) | {"q3": []})
    assert (run.metrics["recall_at_5"], run.metrics["mrr"], len(results(api, run.pk))) == (0.75, 0.75, 4)
    report = f"/api/v1/runs/{run.pk}/report"
    assert len(api.get(f"{report}.json").json()["results"]) == 4
    assert api.get(f"{report}.xml").text.count('name="q') == 4


def test_document_names_do_not_pass_for_a_quote(handbook, api, submit_rankings):
    run = submit_rankings(handbook, {"price": ["preise.md"], "returns": ["retouren.md"]})
    assert (run.status, run.metrics) == ("failed", {})
    assert "need one of: text" in status(api, run.pk)["error"]


def test_a_run_fails_when_its_few_errors_leave_nothing_to_score(product, make_question, submit_rankings):
    numbered_questions(product, 1)
    rankings = {make_question(product, f"Ohne Beleg {i}?").key: [] for i in range(19)}
    assert submit_rankings(product, rankings, live=True).status == "failed"


def test_a_question_left_out_is_an_error_and_more_than_five_percent_fail_the_run(
    product, api, submit_rankings
):
    rankings = numbered_questions(product, 20)
    del rankings["q5"]
    run = submit_rankings(product, rankings)
    assert (run.status, run.question_count, run.scored_count, run.error_count) == ("completed", 20, 19, 1)
    assert "no result" in results(api, run.pk, "order=worst")[0]["error"]
    run = submit_rankings(product, rankings | {"q6": [{"text": "A passage without its document."}]})
    assert (run.status, run.metrics, run.error_count) == ("failed", {}, 2)
    assert "2 of 20" in status(api, run.pk)["error"]
    assert "document" in results(api, run.pk)[6]["error"]


def test_live_results_need_the_live_pipeline_once_a_run_is_published(product, api, work):
    numbered_questions(product, 1)
    assert send(api, [HIT], live=True).status_code == 202
    work()
    assert (latest(api)["pipeline"], Pipeline.objects.get(live=True).slug) == ("ci", "ci")
    assert send(api, [HIT], live=True).status_code == 202
    assert send(api, [HIT], live=True, pipeline="other").status_code == 409
    assert send(api, [HIT], pipeline="default").status_code == 409
    assert not Pipeline.objects.filter(slug="other").exists()
    assert start(api).status_code == 400
    api.post("/api/v1/products/handbook/changes", json={})
    work(only="runs.start_due")
    assert (latest(api)["stale"], Run.objects.count()) == (True, 2)


@pytest.mark.parametrize(
    ("body", "cause"),
    [
        ({"results": {}}, "results: Expected a list"),
        ({"results": [HIT, HIT]}, "already a result"),
        ({"results": [HIT | {"question_id": "typo"}]}, "typo"),
        ({"results": [{"retrieved": []}]}, "results.0.question_id"),
        ({"results": [{"question_id": "q0"}]}, "results.0.retrieved"),
        ({"results": [HIT | {"retrieved": ["d0"]}]}, "results.0.retrieved.0"),
        ({"results": [HIT | {"retrieved": [{"score": "high"}]}]}, "retrieved.0.score"),
        ({"results": [HIT | {"retrieved": [{"page": 0}]}]}, "retrieved.0.pages"),
        ({"results": [HIT | {"answer": 5}]}, "results.0.answer"),
        ({"results": [HIT | {"answer": "\0"}]}, "NUL"),
        ({"pipeline": "Not a slug"}, "pipeline"),
        ({"live": True, "questions": [{"id": "q0", "question": "Wie?"}]}, "stored questions"),
    ],
)
def test_a_wrong_submission_names_the_cause_and_leaves_nothing(product, api, body, cause):
    numbered_questions(product, 1)
    reply = send(api, **{"results": [HIT], **body})
    assert reply.status_code == 400
    assert cause in reply.json()["detail"]
    assert (Run.objects.count(), Pipeline.objects.count()) == (0, 1)


def test_numbered_ids_decomposed_names_and_inactive_questions_do_no_harm(product, api, make_question, work):
    make_question(product, "Wie?", {"document": "gebühr.md", "chunk_id": "7"}, id="1")
    make_question(product, "Alt?", id="old", active=False)
    passage = {
        "document": unicodedata.normalize("NFD", "gebühr.md"),
        "chunk_id": 7,
        "score": "0.5",
        "page": 2.0,
    }
    reply = send(api, [{"question_id": 1, "retrieved": [passage]}, {"question_id": "old", "retrieved": []}])
    work()
    assert [each["rank"] for each in results(api, reply.json()["run_id"])] == [1]


def test_a_pull_requests_questions_are_scored_and_not_stored(product, api, work):
    reply = send(api, [HIT], questions=[{"id": "q0", "question": "Neu?", "evidence": [{"document": "d0"}]}])
    work()
    run = status(api, reply.json()["run_id"])
    assert (run["question_source"], run["metrics"]["mrr"], Question.objects.count()) == ("file", 1, 0)


def test_a_chunk_ids_text_is_offered_and_then_outlives_the_id(
    product, api, web, make_question, submit_rankings
):
    for key in "ab":
        make_question(product, f"Frage {key}?", {"chunk_id": key}, id=key)
    run = submit_rankings(product, {key: [{"chunk_id": key, "text": f"{key}: {PRICE}"}] for key in "ab"})
    queue = reverse("question-queue", args=["chunk_text"])
    assert queue in web.get(reverse("run", args=[run.pk])).text
    for question in Question.objects.all():
        assert question.spec().evidence[0].quote is None
        piece = {"chunk_id": question.key, "quote": f"{question.key}: {PRICE}"}
        api.patch(f"/api/v1/products/handbook/questions/{question.key}", json={"evidence": [piece]})
    assert queue not in web.get(reverse("run", args=[run.pk])).text
    renumbered = submit_rankings(
        product, {key: [{"chunk_id": "9", "text": f"{key}: {PRICE}"}] for key in "ab"}
    )
    assert renumbered.metrics["mrr"] == 1


SENT = [
    {"question_id": "q0", "retrieved": [{"document": "größe"}, {"document": "d0"}]},
    HIT | {"question_id": "q1"},
]


@pytest.mark.parametrize(
    "content",
    [
        json.dumps(SENT, indent=2).encode(),
        json.dumps({"results": SENT}, ensure_ascii=False).encode("utf-16"),
        ("\r\n\r\n".join(json.dumps(each, ensure_ascii=False) for each in SENT) + "\r\n").encode("utf-8-sig"),
    ],
)
def test_a_file_in_the_admin_is_scored_the_same_way(product, web, work, content):
    numbered_questions(product, 2)
    reply = web.post(
        reverse("run-submit"), {"pipeline": "Bot", "file": SimpleUploadedFile("r.json", content)}
    )
    work()
    run = Run.objects.get()
    assert (reply.url, run.metrics["mrr"]) == (reverse("run", args=[run.pk]), 0.25)


@pytest.mark.parametrize(
    ("content", "cause"),
    [
        (b'{"question_id": ', "line 1"),
        (b"[" * 5000, "nested"),
        (b'[{"a": "\\u0000"}]', "NUL"),
        (b"7", "an object"),
    ],
)
def test_a_broken_file_is_refused_on_the_form(product, web, content, cause):
    numbered_questions(product, 1)
    reply = web.post(
        reverse("run-submit"), {"pipeline": "bot", "file": SimpleUploadedFile("r.json", content)}
    )
    assert (reply.status_code, cause in reply.text, Run.objects.count()) == (200, True, 0)


def test_a_file_written_by_python_may_hold_nan(product, web, api, work):
    numbered_questions(product, 1)
    content = json.dumps([HIT | {"tool_calls": [{"name": "rechne", "arguments": {"betrag": float("nan")}}]}])
    web.post(
        reverse("run-submit"), {"pipeline": "bot", "file": SimpleUploadedFile("r.json", content.encode())}
    )
    work()
    assert results(api, Run.objects.get().pk)[0]["tool_calls"][0]["arguments"] == {"betrag": None}
