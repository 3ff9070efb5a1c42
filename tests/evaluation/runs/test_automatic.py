from unittest.mock import Mock

import pytest
from django.core.files.base import ContentFile
from django.db.models import F

from documents.corpus import corpus_at
from documents.products import update_product
from documents.uploads.accepting import accept_upload
from documents.uploads.reading import read_upload
from evaluation.runs.automatic import GATHERING
from evaluation.runs.models import Run
from evaluation.runs.polling import describe_latest
from evaluation.runs.state import product_state
from pipelines.editing import make_live
from pipelines.models import Pipeline
from pipelines.products import create_product
from settings_app.models import TenantSettings
from tenants.jobs import wake
from tenants.models import ProductState
from tests.evaluation.runs.handbook import (
    DOCUMENTS,
    PRICE,
    add_questions,
    latest,
    newest_run,
    results,
    start,
    status,
)
from tests.fixtures.runs import use_keywords

NOTE = {"notiz.md": "Das Büro ist am Freitag geschlossen."}
LONG = {"lang.md": " ".join(f"w{i}x" for i in range(80))}


def test_an_upload_is_followed_by_one_run(handbook, api, upload, work):
    upload(handbook, NOTE)
    assert work(only="runs.") == ["runs.start_due", "runs.advance", "runs.start_due"]
    run = latest(api)
    assert (run["trigger"], run["corpus_version"], run["stale"]) == ("upload", 2, False)
    assert not run["include_generation"]
    upload(handbook, NOTE)
    work()
    assert Run.objects.count() == 1


def test_thirty_files_uploaded_during_a_run_get_one_further_run(handbook, api, upload, work, monkeypatch):
    start(api)
    with monkeypatch.context() as patch:
        patch.setattr("evaluation.runs.execution.SLICE_SECONDS", 0)
        patch.setattr("evaluation.runs.execution.MOST_QUESTIONS_AT_ONCE", 1)
        work(1, only="runs.advance")
    for files in (range(28), [28], [29]):
        upload(handbook, {f"{i}.md": f"Notiz Nummer {i}." for i in files})
        work(only="runs.start_due")
    work()
    assert list(Run.objects.order_by("created_at").values_list("corpus_version", "status")) == [
        (1, "completed"),
        (4, "completed"),
    ]


def test_a_steady_stream_of_uploads_delays_the_alert_only_for_a_while(handbook, actor, api, evaluate, work):
    def send(name):
        return accept_upload(actor, handbook, [(name, ContentFile(b"Leer."))]).pk

    evaluate(handbook)
    ruinous, second = send("preise.md"), send("2.md")
    read_upload(ruinous)
    work(only="runs.")
    assert Run.objects.count() == 1

    handbook.uploads.update(finished_at=F("finished_at") - GATHERING)
    third = send("3.md")
    read_upload(second)
    work(only="runs.")
    send("4.md")
    read_upload(third)
    work(only="runs.")
    run = latest(api)
    assert (run["corpus_version"], run["alert_level"], Run.objects.count()) == (4, "critical", 2)


def test_each_changed_product_gets_its_run_longest_waiting_first(handbook, actor, upload, work):
    other = use_keywords(create_product(actor, "faq", "FAQ", "de"))
    add_questions(other)
    work()
    upload(handbook, NOTE)
    upload(other, DOCUMENTS)
    upload(handbook, {"noch.md": "Noch eine Notiz."})
    work()
    assert [run.product.slug for run in Run.objects.order_by("created_at")] == ["handbook", "faq"]


def test_a_queued_run_takes_a_new_language_with_its_corpus_version(handbook, actor, api, work):
    start(api)
    update_product(actor, handbook, language="tr")
    work()
    run = Run.objects.get()
    assert (run.corpus_version, run.pipeline_config["language"]) == (2, "tr")


def test_a_run_waits_for_a_pending_upload_and_then_covers_it(handbook, actor, api, work):
    accept_upload(actor, handbook, [("notiz.md", ContentFile(b"Eine Notiz."))])
    run_id = start(api).json()["run_id"]
    work(only="runs.")
    assert (status(api, run_id)["status"], status(api, run_id)["phase"]) == ("queued", "upload")
    work()
    assert (status(api, run_id)["status"], status(api, run_id)["corpus_version"]) == ("completed", 2)
    assert Run.objects.count() == 1


@pytest.mark.parametrize("stored", [True, False])
def test_a_run_that_waited_for_an_upload_looks_for_evidence_as_that_upload_settles_it(
    product, actor, api, work, stored
):
    question = {"id": "q", "question": "Basistarif?", "evidence": [{"document": "preise"}]}
    if stored:
        api.post("/api/v1/products/handbook/questions", json=question)
    accept_upload(actor, use_keywords(product), [("Preise.md", ContentFile(PRICE.encode()))])
    run_id = start(api, questions=None if stored else [question]).json()["run_id"]
    work()
    assert (status(api, run_id)["metrics"]["mrr"], status(api, run_id)["alert_level"]) == (1, "ok")


def test_a_run_that_waited_for_an_unreadable_first_upload_fails_without_an_alert(product, actor, api, work):
    add_questions(use_keywords(product))
    accept_upload(actor, product, [("kaputt.pdf", ContentFile(b"%PDF-1.4 nothing"))])
    run_id = start(api).json()["run_id"]
    work()
    assert status(api, run_id)["status"] == "failed"
    assert ProductState.objects.get(product="handbook").alert_level == ""


def test_deleting_the_last_document_scores_zero_and_alerts(handbook, api, work):
    for name in DOCUMENTS:
        assert api.delete(f"/api/v1/products/handbook/documents/{name}").status_code == 204
    work()
    run = latest(api)
    assert (run["metrics"]["recall_at_5"], run["alert_level"]) == (0, "critical")
    assert run["diagnoses"] == {"missing_evidence": 2}


def test_a_changed_price_is_a_miss_with_missing_evidence(handbook, api, upload, work):
    upload(handbook, {"preise.md": DOCUMENTS["preise.md"].replace("49", "59")})
    work()
    worst = results(api, newest_run().pk, "order=worst")[0]
    assert (worst["question_id"], worst["rank"], worst["diagnosis"]) == ("price", None, "missing_evidence")
    run = api.get(f"/api/v1/runs/{newest_run().pk}").json()
    missed = {"questions": 1, "missed": 1, "diagnoses": {"missing_evidence": 1}}
    assert run["by_tag"] == [{"name": "geld", **missed}]
    assert run["by_document"][0] == {"name": "preise.md", **missed}


def test_with_automatic_runs_off_a_change_shows_as_stale(handbook, api, evaluate, upload, work):
    evaluate(handbook)
    TenantSettings(eval_auto_after_upload=False).save()
    upload(handbook, NOTE)
    assert latest(api)["stale"]
    work()
    assert Run.objects.count() == 1
    assert ProductState.objects.get(product="handbook").stale
    evaluate(handbook)
    assert not latest(api)["stale"]


@pytest.mark.parametrize("text", [DOCUMENTS["preise.md"], "Leer."])
def test_latest_is_stale_from_an_uploads_acceptance_until_it_is_settled(
    handbook, actor, api, evaluate, work, text
):
    evaluate(handbook)
    accept_upload(actor, handbook, [("preise.md", ContentFile(text.encode()))])
    assert latest(api)["stale"]
    work()
    assert not latest(api)["stale"]


def test_an_upload_that_is_published_while_latest_is_read_leaves_it_stale(
    handbook, actor, evaluate, monkeypatch
):
    def state_and_then_publish(product):
        state = product_state(product)
        read_upload(pending.pk)
        return state

    evaluate(handbook)
    pending = accept_upload(actor, handbook, [("preise.md", ContentFile(b"Leer."))])
    monkeypatch.setattr("evaluation.runs.polling.product_state", state_and_then_publish)
    assert describe_latest(handbook)["stale"]


def test_a_cancelled_automatic_run_stays_cancelled(handbook, api, upload, work):
    upload(handbook, NOTE)
    work(only="runs.start_due")
    api.post(f"/api/v1/runs/{newest_run().pk}/cancel")
    work()
    assert Run.objects.get().status == "cancelled"


def test_a_new_live_pipeline_makes_a_run_due(handbook, api, evaluate, work):
    evaluate(handbook)
    make_live(
        Pipeline.objects.create(product=handbook, slug="new", config={"retriever": "bm25", "ranker": None})
    )
    wake("runs.start_due")
    work()
    assert (latest(api)["pipeline"], latest(api)["stale"], Run.objects.count()) == ("new", False, 2)


def test_an_upload_that_came_before_the_questions_is_not_dropped(product, api, upload, work):
    upload(use_keywords(product), DOCUMENTS)
    work()
    add_questions(product)
    assert not Run.objects.exists()
    work(only="runs.", later=True)
    assert (latest(api)["trigger"], latest(api)["corpus_version"]) == ("upload", 1)


@pytest.mark.parametrize("checked_first", [True, False])
def test_a_quote_that_names_no_document_is_followed_through_the_corpus(
    handbook, api, web, upload, make_question, work, checked_first
):
    make_question(handbook, "Xyzzy?", PRICE, id="loose")
    noise = {f"{i}.md": "Xyzzy." for i in range(12)}
    for files, diagnosis, document in [
        (noise, "not_retrieved", "preise.md"),
        ({"preise.md": "Leer."}, "missing_evidence", "preise.md"),
        ({"neu.md": PRICE}, "not_retrieved", "neu.md"),
    ]:
        upload(handbook, files)
        work(only="" if checked_first else "runs.", skip="runs." if checked_first else None)
        work(only="runs.")
        assert results(api, newest_run().pk)[-1]["diagnosis"] == diagnosis
        work()
        if checked_first:
            rows = api.get(f"/api/v1/runs/{newest_run().pk}").json()["by_document"]
            assert diagnosis in next(row for row in rows if row["name"] == document)["diagnoses"]
            page = web.get(f"/admin/runs/{newest_run().pk}/", {"document": document}).context["page"]
            assert "loose" in [result.key for result in page]


def test_the_corpus_is_searched_only_for_quotes_that_no_question_places_and_then_once(
    handbook, api, upload, make_question, work, monkeypatch
):
    upload(use_keywords(handbook, chunking={"strategy": "fixed", "words": 20, "overlap": 0}), NOTE | LONG)
    make_question(handbook, "Xyzzy?", LONG["lang.md"], id="cut")
    work()
    listed = Mock(wraps=corpus_at)
    monkeypatch.setattr("evaluation.runs.held.corpus_at", listed)
    monkeypatch.setattr("evaluation.runs.execution.SLICE_SECONDS", 0)
    monkeypatch.setattr("evaluation.runs.execution.MOST_QUESTIONS_AT_ONCE", 1)
    quotes = [NOTE["notiz.md"], "Dieser Satz steht in keinem einzigen der Dokumente.", PRICE]
    unknown = [{"id": str(i), "question": "Xyzzy?", "evidence": [{"quote": q}]} for i, q in enumerate(quotes)]
    for questions, passes, diagnoses in [
        (None, 0, ["ok", "ok", "cut_apart"]),
        (unknown, 1, ["not_retrieved", "missing_evidence", "not_retrieved"]),
    ]:
        run_id = start(api, questions=questions).json()["run_id"]
        work()
        assert [result["diagnosis"] for result in results(api, run_id)] == diagnoses
        assert [call.args[2] for call in listed.call_args_list].count(None) == passes
