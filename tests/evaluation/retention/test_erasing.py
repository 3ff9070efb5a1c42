import pytest
from django.apps import apps
from django.db import connection

from documents.models import Document, Text
from evaluation.grading.models import Grade
from evaluation.runs import prepared
from evaluation.runs.models import Result, Run
from evaluation.runs.starting import start_run
from questions.editing import change_question
from questions.inbox import post_to_inbox
from questions.models import Question
from settings_app.claude.models import StoredReply
from tests.evaluation.runs.handbook import RETURNS, results
from tests.fixtures.claude import message
from tests.fixtures.questions import add_question

URL = "/api/v1/products/handbook/erasures"
OLD = "Das Gehalt der Geschäftsführung beträgt Zwiebelturm Euro im Jahr."
NEW = "Das Gehalt der Geschäftsführung beträgt jetzt Zwiebelturm Franken im Jahr."
SECRET = "Zwiebelturm"


def tables_holding(word):
    """Every table of the tenant is searched, so a new one that copies text cannot be forgotten."""
    with connection.cursor() as cursor:
        present = set(connection.introspection.table_names(cursor))
        found = set()
        for table in present & {model._meta.db_table for model in apps.get_models()}:
            cursor.execute(f'SELECT 1 FROM "{table}" t WHERE t::text ILIKE %s LIMIT 1', [f"%{word}%"])
            found.update([table] * cursor.rowcount)
    return found


def figures():
    runs = Run.objects.order_by("created_at").values_list("pk", "metrics", "intervals", "alert_level")
    return list(runs), list(Result.objects.order_by("pk").values_list("rank", "scores", "diagnosis"))


@pytest.fixture
def salaries(actor, handbook, upload, work):
    """A document in two versions, with runs on both and questions that quote it."""
    upload(handbook, {"gehalt.md": f"{OLD}\n\nDie Auszahlung erfolgt immer am Monatsende."})
    named = {"document": "gehalt.md", "quote": OLD}
    question = add_question(handbook, "Wie hoch ist das Gehalt?", named, id="pay", reference_answer=SECRET)
    add_question(handbook, "Was verdient die Geschäftsführung?", OLD, id="loose")
    work()
    upload(handbook, {"gehalt.md": NEW})
    work(only="questions.")
    question.refresh_from_db()
    change_question(actor, question, {"evidence": [{**named, "quote": NEW}], "reference_answer": NEW})
    work()
    return handbook


def test_erasure_leaves_the_text_nowhere_and_changes_no_score(api, salaries, submit_rankings):
    rankings = {"pay": [{"text": NEW}], "loose": [{"document": "gehalt.md", "text": f"Auszug: {SECRET}"}]}
    submit_rankings(salaries, {**rankings, "price": ["preise.md"], "returns": ["retouren.md"]})
    before = figures()
    assert len(tables_holding(SECRET)) >= 4

    reply = api.post(URL, json={"document": "gehalt.md"})

    assert (reply.json()["versions"], reply.json()["questions"]) == (2, 2)
    assert tables_holding(SECRET) == set()
    assert figures() == before
    assert not Document.with_deleted.filter(name="gehalt.md").exists()
    kept = {each["question_id"]: each for each in results(api, before[0][0][0])}
    assert kept["returns"]["retrieved"][0]["text"] == RETURNS


def test_questions_of_an_erased_document_count_as_missed(api, salaries, work, upload):
    api.post(URL, json={"document": "gehalt.md"})
    work()
    assert Run.objects.latest("created_at").metrics["recall_at_5"] == 0.5
    assert Question.objects.get(key="pay").evidence_missing

    upload(salaries, {"gehalt.md": "Das Gehalt der Geschäftsführung ist geheim."})
    work()
    assert Run.objects.latest("created_at").metrics["recall_at_5"] == 0.5


def test_same_text_and_question_work_again_after_an_erasure(api, salaries, work, upload):
    api.post(URL, json={"document": "gehalt.md"})
    Question.objects.filter(key__in=["pay", "loose"]).delete()
    upload(salaries, {"gehalt.md": OLD})
    add_question(salaries, "Was verdient die Geschäftsführung?", OLD, id="loose")
    work()
    assert Run.objects.latest("created_at").metrics["recall_at_5"] == 1


def test_answers_written_from_the_document_go(api, salaries, work):
    sent = [
        {
            "question_id": key,
            "retrieved": [{"document": name}],
            "answer": answer,
            "tool_calls": [{"x": answer}],
        }
        for key, name, answer in [("pay", "gehalt.md", f"Es sind {SECRET}."), ("price", "preise.md", "49")]
    ]
    run = api.post("/api/v1/products/handbook/submissions", json={"pipeline": "bot", "results": sent}).json()
    work()
    api.post(URL, json={"document": "gehalt.md"})
    assert tables_holding(SECRET) == set()
    assert {each["question_id"]: each["answer"] for each in results(api, run["run_id"])}["price"] == "49"


def test_sentences_copied_without_naming_the_document_go(api, actor, salaries, work):
    copied = f"Laut Handbuch: {NEW.upper()} Noch Fragen?"
    add_question(salaries, "Was steht zum Gehalt?", id="bare", reference_answer=copied)
    edited = add_question(salaries, "Und die Chefin?", id="edited", reference_answer=OLD)
    change_question(actor, edited, {"reference_answer": "Das ist geheim."})
    post_to_inbox(actor, salaries, "Was verdient der Chef?", answer=copied, comment=f"Falsch! {OLD}")
    sent = [
        {"question_id": "bare", "retrieved": [], "answer": copied},
        {"question_id": "edited", "retrieved": [{"text": f"Kapitel 7: {NEW}"}]},
        *({"question_id": key, "retrieved": []} for key in ("pay", "loose", "price", "returns")),
    ]
    api.post("/api/v1/products/handbook/submissions", json={"pipeline": "bot", "results": sent})
    work()
    assert Text.objects.filter(content=copied).exists()

    api.post(URL, json={"document": "gehalt.md"})
    assert tables_holding(SECRET) == set()
    assert Question.objects.get(key="edited").reference_answer == "Das ist geheim."
    assert salaries.inbox.get().question == "Was verdient der Chef?"


def test_a_sentence_that_another_document_has_too_stays_where_it_was_copied(
    api, actor, handbook, upload, work
):
    common = "Bei Fragen wenden Sie sich bitte an die Personalabteilung im Haus."
    upload(handbook, {"gehalt.md": f"{NEW} {common}", "urlaub.md": f"Es gibt 30 Tage. {common}"})
    work()
    post_to_inbox(actor, handbook, "Wen frage ich?", answer=common)
    assert api.post(URL, json={"document": "gehalt.md"}).status_code == 200
    assert handbook.inbox.get().answer == common


def test_generated_answers_and_verdicts_go_and_the_outcomes_stay(api, claude, salaries, evaluate):
    claude.respond = lambda call: (
        message(f"Es sind {SECRET}.") if SECRET in call.user and not call.schema else call.agree()
    )
    run = evaluate(salaries, include_generation=True)
    outcomes = Grade.objects.order_by("pk").values_list("outcome", "score")
    before = list(outcomes)
    assert before
    assert StoredReply._meta.db_table in tables_holding(SECRET)

    api.post(URL, json={"document": "gehalt.md"})
    assert "Es sind" not in str({each["question_id"]: each for each in results(api, run.pk)}["pay"])
    assert (list(outcomes.all()), Run.objects.get(pk=run.pk).grader_metrics) == (before, run.grader_metrics)
    assert tables_holding(SECRET) == set()


def test_a_copy_under_another_name_keeps_its_text_and_is_named(api, handbook, upload, work):
    upload(handbook, {"kopie.md": RETURNS})
    work()
    assert api.post(URL, json={"document": "kopie.md"}).json()["copies"] == ["retouren.md"]
    assert Text.objects.filter(content=RETURNS).exists()


def test_erasure_waits_for_a_run_that_could_write_the_text_back(api, actor, salaries, work):
    start_run(actor, salaries)
    assert api.post(URL, json={"document": "gehalt.md"}).status_code == 409
    work()
    assert api.post(URL, json={"document": "gehalt.md"}).status_code == 200


def test_mistyped_name_is_not_reported_as_erased(api, salaries):
    assert api.post(URL, json={"document": "gehalt"}).status_code == 400


def test_a_deleted_document_is_erased_in_the_admin(api, web, salaries, work):
    api.delete("/api/v1/products/handbook/documents/gehalt.md")
    work()
    assert web.post("/admin/documents/erase/", {"document": "gehalt.md"}).status_code == 200
    assert tables_holding(SECRET)
    web.post("/admin/documents/erase/", {"document": "gehalt.md", "understood": "on"})
    assert tables_holding(SECRET) == set()
    for run in Run.objects.all():
        assert web.get(f"/admin/runs/{run.pk}/", follow=True).status_code == 200


def test_a_worker_drops_an_erased_text_from_its_memory(api, product, upload, work, submit_rankings):
    def kept():
        return OLD in [each.text.strip() for each in prepared._kept.values()]

    product.pipelines.update(kind="submission", config={})
    upload(product, {"gehalt.md": OLD})
    add_question(product, "Wie hoch ist das Gehalt?", {"document": "gehalt.md", "quote": OLD}, id="pay")
    submit_rankings(product, {"pay": []})
    assert kept()
    assert api.post(URL, json={"document": "gehalt.md"}).json()["versions"] == 1
    submit_rankings(product, {"pay": []})
    assert not kept()
