import json

import pytest
from django.db import IntegrityError, transaction

from evaluation.runs.models import Run
from evaluation.runs.starting import start_variant
from pipelines.models import Pipeline
from pipelines.products import create_product
from questions.models import Question
from questions.sources import questions_for_run
from tenants.models import Job, ProductState
from tests.evaluation.runs.handbook import DOCUMENTS, PRICE, add_questions, latest, results, start, status
from tests.fixtures.runs import use_keywords
from web.api import run_shapes


def test_a_run_goes_from_queued_to_published(handbook, api, work):
    assert api.get("/admin/evaluation/latest").status_code == 404
    reply = start(api)
    assert reply.status_code == 202
    run_id = reply.json()["run_id"]
    assert status(api, run_id) == reply.json()
    assert reply.json()["status"] == "queued"
    work()
    run = status(api, run_id)
    assert run["status"] == "completed"
    assert run["progress"] == {"done": 2, "total": 2}
    assert (run["metrics"]["recall_at_5"], run["metrics"]["mrr"], run["alert_level"]) == (1, 1, "ok")
    assert (run["live"], run["trigger"], run["question_source"]) == (True, "manual", "database")
    assert run["intervals"].keys() == run["metrics"].keys()
    assert latest(api) == run | {"stale": False, "last_failure": None, "run_alert_level": "ok"}
    assert api.get("/admin/evaluation/trend").json() == {"runs": [run]}
    first = results(api, run_id)[0]
    assert (first["question_id"], first["rank"], first["diagnosis"]) == ("price", 1, "ok")
    assert PRICE in first["retrieved"][0]["text"]
    assert ProductState.objects.get(product="handbook").recall_at_5 == 1


def test_replies_have_the_fields_that_the_schema_promises(handbook, api, evaluate):
    run = evaluate(handbook)
    first = results(api, run.pk)[0]
    for reply, shape in [
        (latest(api), run_shapes.LatestRunSerializer),
        (api.get(f"/api/v1/runs/{run.pk}").json(), run_shapes.RunDetailSerializer),
        (first, run_shapes.ResultSerializer),
        (first["evidence"][0], run_shapes.FoundEvidenceSerializer),
        (first["retrieved"][0], run_shapes.RetrievedPassageSerializer),
    ]:
        assert reply.keys() == set(shape().fields)


def test_the_slot_is_one_per_tenant_until_its_run_ends(handbook, actor, api, upload, work):
    other = use_keywords(create_product(actor, "faq", "FAQ", "de"))
    upload(other, DOCUMENTS)
    add_questions(other)
    first = start(api, product="handbook").json()["run_id"]
    refused = start(api, product="faq")
    assert (refused.status_code, refused.json()["run_id"]) == (409, first)
    with pytest.raises(IntegrityError), transaction.atomic():
        Run.objects.create(product=other, holds_slot=True)
    work()
    assert start(api, product="faq").status_code == 202


def test_nothing_to_evaluate_is_refused_and_takes_no_slot(api, actor, upload, make_question, work):
    assert start(api).status_code == 400
    product = use_keywords(create_product(actor, "handbook", "Handbook", "de"))
    assert "no documents" in start(api).json()["detail"]
    upload(product, DOCUMENTS)
    work()
    assert "no active questions" in start(api).json()["detail"]
    make_question(product, "Ohne Beleg?")
    make_question(product, "Nur eine fremde Kennung?", {"chunk_id": "7"})
    refused = start(api)
    assert (refused.status_code, "evidence" in refused.json()["detail"]) == (400, True)
    assert not Run.objects.exists()
    assert not ProductState.objects.exclude(alert_level="").exists()
    add_questions(product)
    run_id = start(api).json()["run_id"]
    work()
    run = status(api, run_id)
    assert (run["question_count"], run["scored_count"], run["metrics"]["mrr"]) == (4, 2, 1)
    assert [result["scored"] for result in results(api, run_id)] == [False, False, True, True]


@pytest.mark.parametrize(
    ("body", "code"),
    [
        ({"product": "nope"}, 404),
        ({"pipeline": "nope"}, 404),
        ({"include_generation": "maybe"}, 400),
        ({"questions": "all"}, 400),
        ({"questions": []}, 400),
        ({"questions": [{"id": "a"}]}, 400),
        ({"questions": [{"id": "a", "question": "?x", "evidence": [{"document": "d"}]}] * 2}, 400),
    ],
)
def test_a_wrong_request_starts_nothing(handbook, api, body, code):
    reply = start(api, **body)
    assert (reply.status_code, bool(reply.json()["detail"])) == (code, True)
    assert not Run.objects.exists()


def test_a_product_without_questions_falls_back_to_its_entries_in_the_file(
    handbook, evaluate, settings, tmp_path
):
    entry = {"question": "Was kostet der Basistarif?", "evidence": [{"quote": PRICE}]}
    owners = [("acme", "handbook"), ("acme", "faq"), ("other", "handbook")]
    settings.FALLBACK_QUESTIONS_FILE = tmp_path / "questions.json"
    settings.FALLBACK_QUESTIONS_FILE.write_text(
        json.dumps([{**entry, "id": f"{t}-{p}", "tenant": t, "product": p} for t, p in owners])
    )
    assert evaluate(handbook).question_source == "database"
    Question.objects.update(active=False)
    run = evaluate(handbook)
    assert (run.question_source, run.live) == ("file", True)
    assert [result.key for result in run.results.all()] == ["acme-handbook"]


def test_other_pipelines_and_a_pull_requests_questions_do_not_speak_for_the_product(handbook, api, work):
    Pipeline.objects.create(product=handbook, slug="trial", config={"retriever": "bm25", "ranker": None})
    questions = [{"id": "new", "question": "Basistarif?", "evidence": [{"document": "retouren.md"}]}]
    for body, scored in [({"pipeline": "trial"}, 2), ({"questions": questions}, 1)]:
        run_id = start(api, **body).json()["run_id"]
        work(only="runs.advance")
        run = status(api, run_id)
        assert (run["status"], run["live"], run["scored_count"]) == ("completed", False, scored)
    assert api.get("/admin/evaluation/latest").status_code == 404
    assert not Question.objects.filter(key="new").exists()


def test_a_variant_takes_no_slot_and_measures_the_corpus_version_it_was_given(handbook, api, upload, work):
    pipeline = Pipeline(product=handbook, slug="grid-1", config={"retriever": "bm25", "ranker": None})
    run = start_variant(handbook, pipeline, questions_for_run(handbook)[1], handbook.corpus_version)
    assert Job.objects.get(name="runs.advance").queue == "bulk"
    upload(handbook, {"preise.md": "Es gibt keine Tarife mehr."})
    assert start(api).status_code == 202
    work(only="runs.")
    run.refresh_from_db()
    assert (run.metrics["recall_at_5"], run.live, run.pipeline) == (1, False, None)
    assert latest(api)["metrics"]["recall_at_5"] == 0.5
    assert Job.objects.filter(name="experiments.advance", args=[str(run.pk)]).exists()
