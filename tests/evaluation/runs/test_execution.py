import pytest
from django.db import connection
from django.test.utils import CaptureQueriesContext

from evaluation.runs import ending, execution, leases
from evaluation.runs.models import Result, Run, Workload
from pipelines.passages import Passage, Retrieval
from pipelines.searching import Progress, Search, SearchError
from questions.editing import change_question, delete_question
from questions.models import Question
from tenants.messages import message
from tenants.models import Job
from tests.evaluation.runs.handbook import PRICE, latest, numbered_questions, results, start, status
from tests.fixtures.runs import use_keywords


class Outside(Search):
    """Stands for a system on another machine."""

    revisions = {}

    def __init__(self, reply):
        self.reply = reply

    def retrieve_some(self, questions):
        return [self.reply(question) for question in questions]


@pytest.fixture
def answer_with(monkeypatch):
    return lambda search: monkeypatch.setattr(execution, "open_search", lambda *a, **k: search)


@pytest.fixture
def one_question_per_slice(monkeypatch):
    monkeypatch.setattr(execution, "SLICE_SECONDS", 0)
    monkeypatch.setattr(execution, "MOST_QUESTIONS_AT_ONCE", 1)


def test_a_run_shows_progress_between_slices(handbook, api, work, one_question_per_slice):
    run_id = start(api).json()["run_id"]
    while not status(api, run_id)["progress"]["done"]:
        assert work(1, only="runs.advance")
    run = status(api, run_id)
    assert (run["status"], run["progress"], run["metrics"]) == ("running", {"done": 1, "total": 2}, None)
    work()
    assert status(api, run_id)["status"] == "completed"
    assert (Result.objects.count(), Workload.objects.count()) == (2, 0)


def test_indexing_is_done_in_slices_too(handbook, api, work, answer_with):
    search, steps = Outside(lambda question: Retrieval()), iter([1, 4])
    search.prepare = lambda seconds: Progress(next(steps), 4)
    answer_with(search)
    run_id = start(api).json()["run_id"]
    work(1, only="runs.advance")
    assert (status(api, run_id)["phase"], Run.objects.get().indexing_percent) == ("indexing", 25)
    work()
    assert status(api, run_id)["status"] == "completed"


def test_cancelling_frees_the_slot_and_the_worker_can_write_no_more(handbook, api, work, answer_with):
    run_id = start(api).json()["run_id"]

    def cancel_meanwhile(question):
        api.post(f"/api/v1/runs/{run_id}/cancel")
        return Retrieval()

    answer_with(Outside(cancel_meanwhile))
    work(only="runs.advance")
    assert (status(api, run_id)["status"], Result.objects.count()) == ("cancelled", 0)
    assert api.post(f"/api/v1/runs/{run_id}/cancel").status_code == 409
    assert start(api).status_code == 202


def test_a_worker_that_was_taken_for_dead_cannot_write(handbook, api, work):
    late = leases.claim(start(api).json()["run_id"])
    leases.claim(str(late.pk))
    with pytest.raises(leases.LeaseLostError):
        leases.write(late, progress_done=1)
    work()
    execution.advance(str(late.pk))
    execution.give_up(str(late.pk))
    assert (Run.objects.get().status, Result.objects.count()) == ("completed", 2)


def test_a_run_that_keeps_killing_its_worker_fails_and_frees_the_slot(handbook, api, work):
    run_id = start(api).json()["run_id"]
    Job.objects.filter(name="runs.advance").update(attempts=5)
    work()
    assert "interrupted" in status(api, run_id)["error"]
    assert start(api).status_code == 202


def refuse(question):
    raise SearchError(message("The connection was refused."))


@pytest.mark.parametrize(
    "reply", [refuse, lambda question: Retrieval(error=message("The connection was refused."))]
)
def test_when_the_system_is_down_the_run_fails_and_the_product_is_stale(
    handbook, api, evaluate, answer_with, monkeypatch, reply
):
    good = evaluate(handbook)
    answer_with(Outside(reply))
    failed = evaluate(handbook)
    assert (failed.status, failed.metrics, failed.alert_level) == ("failed", {}, "")
    state = latest(api)
    assert (state["run_id"], state["stale"]) == (str(good.pk), True)
    assert state["last_failure"]["run_id"] == str(failed.pk)
    assert "connection was refused" in state["last_failure"]["error"]
    assert len(api.get("/admin/evaluation/trend").json()["runs"]) == 1
    answer_with(Outside(lambda question: Retrieval()))
    evaluate(handbook)
    assert (latest(api)["stale"], latest(api)["last_failure"]) == (False, None)


def test_a_reply_that_postgresql_would_refuse_is_still_scored(product, api, evaluate, answer_with):
    product.pipelines.update(kind="http")
    numbered_questions(product, 1)
    passages = (Passage("a\0", "\ud800", "b\0", float("nan")), Passage("d0"))
    answer_with(Outside(lambda question: Retrieval(passages, answer="\0", tool_calls=({"\0": [1e999]},))))
    assert results(api, evaluate(product).pk)[0]["rank"] == 2


def test_an_old_run_keeps_its_questions_and_scores(handbook, actor, api, evaluate):
    run = evaluate(handbook)
    before = results(api, run.pk)
    change_question(actor, Question.objects.get(key="price"), {"question": "Anders?", "evidence": []})
    delete_question(actor, Question.objects.get(key="returns"))
    assert results(api, run.pk) == before


def test_a_marked_sentence_is_still_a_hit_after_the_chunk_size_changes(
    product, upload, make_question, evaluate, work
):
    filler = " ".join(f"wort{i}" for i in range(700))
    upload(product, {"lang.md": f"{filler}. {PRICE} {filler}"})
    work()
    make_question(product, "Was kostet der Basistarif?", {"document": "lang.md", "quote": PRICE}, id="hit")
    make_question(product, "wort300 wort301?", {"document": "lang.md", "quote": PRICE}, id="elsewhere")
    for words in (200, 500):
        use_keywords(product, chunking={"strategy": "fixed", "words": words, "overlap": 0})
        ranks = dict(evaluate(product).results.values_list("key", "rank"))
        assert ranks["hit"] == 1
        assert ranks["elsewhere"] != 1


def test_a_runs_storage_grows_with_its_questions_and_not_with_its_passages(product, submit_rankings):
    def stored():
        tables = connection.introspection.table_names()
        with connection.cursor() as cursor:
            rows = (f"SELECT length(t::text) FROM {name} t" for name in tables if name.startswith(ours))
            cursor.execute(f"SELECT sum(length) FROM ({' UNION ALL '.join(rows)}) AS rows")
            return cursor.fetchone()[0]

    def another_run(questions, words):
        Question.objects.update(active=False)
        Question.objects.filter(key__in=keys[:questions]).update(active=True)
        rankings = {key: [{"document": "a", "text": f"{key} " * words}] for key in keys[:questions]}
        submit_rankings(product, rankings)
        before = stored()
        submit_rankings(product, rankings)
        return stored() - before

    ours = ("runs_", "comparison_", "documents_", "questions_")
    keys = list(numbered_questions(product, 20))
    few, long, many = another_run(2, 5), another_run(2, 50_000), another_run(20, 5)
    assert long == pytest.approx(few, rel=0.05)
    assert 2 * few < many < 10 * few


def test_the_number_of_queries_does_not_grow_with_the_questions(product, submit_rankings):
    rankings = numbered_questions(product, 40)
    submit_rankings(product, rankings)
    counts = []
    for active in (40, 4):
        Question.objects.exclude(key__in=list(rankings)[:active]).update(active=False)
        with CaptureQueriesContext(connection) as queries:
            submit_rankings(product, dict(list(rankings.items())[:active]))
        counts.append(len(queries))
    assert counts[0] == counts[1]


def test_grading_frees_the_slot_and_cancelling_it_keeps_the_figures(handbook, api, work):
    run_id = start(api, include_generation=True).json()["run_id"]
    work(only="runs.")
    assert (latest(api)["run_id"], latest(api)["status"]) == (run_id, "grading")
    assert Job.objects.filter(name="grading.advance", args=[run_id]).exists()
    assert start(api).status_code == 202
    run = api.post(f"/api/v1/runs/{run_id}/cancel").json()
    assert (run["status"], run["grading_error"], run["metrics"]["mrr"]) == (
        "completed",
        "Grading was cancelled.",
        1,
    )
    assert not ending.end_grading(Run.objects.get(pk=run_id))
    assert status(api, run_id) == run
