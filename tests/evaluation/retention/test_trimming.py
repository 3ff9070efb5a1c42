from datetime import timedelta
from unittest.mock import patch

from django.db import connection
from django.db.models import F
from django.utils import timezone

from documents.models import Product, Text, UploadItem
from documents.texts import store_texts
from evaluation.comparison.baselines import pin
from evaluation.retention.trimming import schedule_trimming, trim
from evaluation.runs.models import Run
from evaluation.runs.starting import start_run
from pipelines.models import Split
from pipelines.products import create_product
from settings_app.claude.models import Call
from tenants.models import Job, ProductState
from tests.evaluation.runs.handbook import RETURNS, results
from tests.fixtures.grading import use_graders


def let_days_pass(days):
    Run.objects.update(finished_at=F("finished_at") - timedelta(days=days))
    Text.objects.update(stored_on=timezone.localdate() - timedelta(days=days))


def test_old_details_go_and_the_trend_and_baselines_stay(api, web, actor, handbook, evaluate):
    pinned, old, previous, latest = (evaluate(handbook) for _ in range(4))
    pin(actor, handbook, pinned)
    trend = [run["metrics"] for run in api.get("/admin/evaluation/trend").json()["runs"]]
    let_days_pass(179)
    trim()
    assert not Run.objects.filter(details_trimmed=True).exists()

    let_days_pass(2)
    trim()
    assert list(Run.objects.filter(details_trimmed=True)) == [old]
    assert [run.results.count() for run in (pinned, old, previous, latest)] == [2, 0, 2, 2]
    assert [run["metrics"] for run in api.get("/admin/evaluation/trend").json()["runs"]] == trend
    assert api.get(f"/api/v1/runs/{latest.pk}/comparison").json()["compared"] == 2
    assert api.get(f"/api/v1/runs/{latest.pk}/comparison?baseline={old.pk}").json().get("verdict") != "pass"
    assert web.get(f"/admin/runs/{old.pk}/", follow=True).status_code == 200


def test_the_newest_graded_run_stays_also_if_no_question_has_evidence(api, product, make_question, work):
    use_graders(product, "grounded-values")
    make_question(product, "Was kostet es?", id="q")
    result = {"question_id": "q", "retrieved": [{"text": "Es kostet 5 Euro."}], "answer": "6 Euro."}
    body = {"pipeline": "bot", "live": True, "include_generation": True, "results": [result]}
    run_id = api.post("/api/v1/products/handbook/submissions", json=body).json()["run_id"]
    work()
    let_days_pass(200)
    trim()
    assert results(api, run_id)[0]["grades"][0]["outcome"] == "fail"


def test_old_calls_to_claude_become_one_row_and_every_cost_stays(api, product, submit_answers, claude):
    def costs():
        usage = [api.get(f"/api/v1/runs/{run.pk}/grading").json()["usage"] for run in runs]
        return usage, api.get("/api/v1/budget").json()

    use_graders(product, "tone")
    runs = [submit_answers(product, ["a", "b", "c"])]
    Call.objects.update(created_at=F("created_at") - timedelta(days=181), input_tokens=10**9)
    runs.append(submit_answers(product, ["d", "e", "f"]))
    before = costs()
    assert [usage["calls"] for usage in before[0]] == [3, 3]
    for _ in range(2):
        trim()
        assert (Call.objects.count(), costs()) == (4, before)


def test_only_texts_that_nothing_refers_to_go(api, handbook, evaluate, submit_rankings):
    evaluate(handbook)
    run = submit_rankings(handbook, {"price": [{"text": "outside"}], "returns": [{"text": RETURNS}]})
    used = set(Text.objects.values_list("content", flat=True))
    store_texts(["forgotten", "stored again"])
    let_days_pass(3)
    store_texts(["stored again"])
    trim()
    assert set(Text.objects.values_list("content", flat=True)) == used | {"stored again"}
    assert {each["retrieved"][0]["text"] for each in results(api, run.pk)} == {"outside", RETURNS}


def test_each_tenant_is_trimmed_once_a_day(tenant):
    midnight = timezone.now().replace(hour=0)
    for hour in range(24):
        with patch("django.utils.timezone.now", return_value=midnight + timedelta(hours=hour)):
            schedule_trimming()
    assert Job.objects.filter(name="retention.trim", tenant=tenant).count() == 1


def test_deleted_product_leaves_nothing_and_frees_the_slot(api, actor, handbook, evaluate, upload, work):
    other = create_product(actor, "other", "Other", "de")
    upload(other, {"a.md": RETURNS})
    pin(actor, handbook, evaluate(handbook))
    start_run(actor, handbook)

    assert api.delete("/api/v1/products/handbook").status_code == 204
    work()
    assert (list(Product.objects.all()), Run.objects.count()) == ([other], 0)
    assert not ProductState.objects.filter(product="handbook").exists()
    assert UploadItem.objects.count() == 1

    let_days_pass(3)
    trim()
    assert list(Text.objects.values_list("content", flat=True)) == [RETURNS]
    assert Split.objects.count() == 1


def test_a_product_can_be_deleted_after_its_channel_sent_a_test_message(api, product):
    channel = {"name": "Team", "kind": "email", "addresses": ["team@example.com"], "product": "handbook"}
    created = api.post("/api/v1/channels", json=channel).json()
    assert api.post(f"/api/v1/channels/{created['id']}/deliveries").status_code == 202
    assert api.delete("/api/v1/products/handbook").status_code == 204
    connection.check_constraints()
    assert api.get("/api/v1/channels").json()["count"] == 0
