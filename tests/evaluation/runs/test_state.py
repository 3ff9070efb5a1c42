from uuid import uuid4

import pytest
from django.db import connection
from django.test.utils import CaptureQueriesContext
from django.utils import timezone

from evaluation.runs.models import Run
from evaluation.runs.state import product_state, publish_state
from graders.editing import graders_of
from pipelines.products import create_product
from settings_app.models import TenantSettings
from tests.evaluation.runs.handbook import latest, numbered_questions, status
from tests.fixtures.clients import api_client


def test_17_of_20_does_not_alert_until_the_threshold_is_raised(product, api, submit_rankings):
    rankings = numbered_questions(product, 20) | {"q0": [], "q1": [], "q2": []}
    run = submit_rankings(product, rankings, live=True)
    assert latest(api)["alert_level"] == "ok"
    assert latest(api)["intervals"]["recall_at_5"] == pytest.approx([0.640, 0.948], abs=5e-4)
    TenantSettings(eval_recall_warning_threshold=0.9).save()
    publish_state(product)
    assert (latest(api)["alert_level"], latest(api)["run_alert_level"]) == ("warning", "ok")
    assert status(api, run.pk)["thresholds"]["recall_at_5"]["warning"] == 0.85


def test_a_failed_run_neither_raises_nor_clears_an_alert(product, api, submit_rankings):
    numbered_questions(product, 1)
    submit_rankings(product, {}, live=True)
    reply = api.get("/admin/evaluation/latest")
    assert (reply.status_code, reply.json()["alert_level"], reply.json()["stale"]) == (404, None, True)
    submit_rankings(product, {"q0": []}, live=True)
    submit_rankings(product, {}, live=True)
    assert (latest(api)["alert_level"], latest(api)["stale"]) == ("critical", True)


def test_grader_alerts_follow_the_newest_graded_run_and_todays_threshold(product, submit_rankings):
    rankings = numbered_questions(product, 1)
    grader = graders_of(product)[0]
    for rate, threshold, level in [(0.2, 0.1, "warning"), (0.1, 0.1, "ok"), (0.2, None, "ok")]:
        graded = submit_rankings(product, rankings, live=True)
        figures = {"alert_rate": rate, "failure_rate": rate, "failed": round(10 * rate), "judged": 10}
        Run.objects.filter(pk=graded.pk).update(grader_metrics={grader.slug: figures})
        submit_rankings(product, rankings, live=True)
        grader.threshold = threshold
        grader.save()
        assert product_state(product).alert_level == level


def test_the_trend_has_the_last_twenty_live_runs_oldest_first(product, api, submit_rankings):
    rankings = numbered_questions(product, 1)
    assert api.get("/admin/evaluation/trend").json() == {"runs": []}
    run = submit_rankings(product, rankings, live=True)
    ids = [str(run.pk)]
    for _ in range(21):
        run.pk, run.published_at = uuid4(), timezone.now()
        run.save(force_insert=True)
        ids.append(str(run.pk))
    submit_rankings(product, rankings)
    for query, expected in [("", ids[2:]), ("limit=3", ids[-3:]), ("limit=50&product=handbook", ids[2:])]:
        assert [
            run["run_id"] for run in api.get(f"/admin/evaluation/trend?{query}").json()["runs"]
        ] == expected
    for limit in ("0", "-1", "many"):
        assert api.get(f"/admin/evaluation/trend?limit={limit}").status_code == 400
    assert api.get("/api/v1/runs?live=false").json()["count"] == 1


@pytest.mark.parametrize("route", ["latest", "trend"])
def test_the_product_must_be_named_once_there_are_several(product, actor, api, submit_rankings, route):
    submit_rankings(product, numbered_questions(product, 1), live=True)
    create_product(actor, "faq", "FAQ", "de")
    for query, code in [("", 400), ("product=nope", 404), ("product=handbook", 200)]:
        assert api.get(f"/admin/evaluation/{route}?{query}").status_code == code


def test_polling_costs_one_query_about_runs(product, api, submit_rankings):
    run = submit_rankings(product, numbered_questions(product, 1), live=True)
    for route in ("latest", "trend", f"status/{run.pk}"):
        api.get(f"/admin/evaluation/{route}")
        with CaptureQueriesContext(connection) as queries:
            assert str(run.pk) in api.get(f"/admin/evaluation/{route}").text
        assert len([each for each in queries if "runs_run" in each["sql"] or "product" in each["sql"]]) == 1


def test_another_tenant_does_not_see_a_run_that_was_just_polled(product, api, other_tenant, submit_rankings):
    run = submit_rankings(product, numbered_questions(product, 1), live=True)
    outsider = api_client(other_tenant, "avs-admin")
    for route in ("latest", "trend", f"status/{run.pk}"):
        assert api.get(f"/admin/evaluation/{route}").status_code == 200
        assert outsider.get(f"/admin/evaluation/{route}").status_code == 404
