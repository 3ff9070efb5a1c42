"""Comparisons and the gate through the API, on submitted rankings."""

from uuid import uuid4

import pytest
from django.db import connection
from django.test.utils import CaptureQueriesContext

from evaluation.runs.models import Run
from pipelines.products import create_product
from tests.evaluation.comparison.catalogue import KEYS, rankings

P = "/api/v1/products/handbook"


@pytest.fixture
def compared(api):
    def get(run, baseline=None):
        reply = api.get(f"/api/v1/runs/{run.pk}/comparison", {"baseline": baseline.pk} if baseline else {})
        assert reply.status_code == 200, reply.content
        return reply.json()

    return get


@pytest.fixture
def live(asked, submit_rankings):
    return submit_rankings(asked, rankings(), live=True)


def test_a_significant_drop_fails_and_says_so(live, asked, submit_rankings, compared):
    found = compared(submit_rankings(asked, rankings(missed=6, q10=2)))
    assert (found["verdict"], found["conclusion"], found["compared"]) == ("fail", "worse", 20)
    assert found["baseline_run_id"] == str(live.pk)
    recall = found["metrics"]["recall_at_5"]
    assert (recall["baseline"], recall["candidate"]) == (1, 0.7)
    assert recall["p_value"] == pytest.approx(2 / 2**6)
    assert recall["interval"][0] < -0.3 < recall["interval"][1] < 0
    assert found["reasons"][0] == (
        "Recall@5 fell from 1.000 to 0.700, below the limit of 0.950. The drop is significant (p = 0.031)."
    )
    assert [each["question_id"] for each in found["regressed"]] == [*KEYS[:6], "q10"]
    assert [each["broke"] for each in found["regressed"]] == [True] * 6 + [False]
    assert found["regressed"][0]["displaced_by"] == ["anderes.md"]
    assert found["cause"] == "6 questions broke; in 6 of them anderes.md has moved into the top 5."


def test_the_other_way_round_is_an_improvement(live, asked, submit_rankings, compared):
    found = compared(live, submit_rankings(asked, rankings(missed=6)))
    assert (found["verdict"], found["conclusion"], found["cause"]) == ("pass", "better", None)
    assert (len(found["improved"]), found["regressed"]) == (6, [])


def test_the_settings_decide_about_a_small_drop(live, asked, submit_rankings, compared, api):
    run = submit_rankings(asked, rankings(missed=2))
    found = compared(run)
    assert found["verdict"] == "fail"
    assert "not significant" in found["reasons"][0]
    assert found["summary"].startswith("Too few questions to tell")
    api.patch("/api/v1/settings", json={"eval_gate_require_significance": True})
    assert compared(run)["verdict"] == "pass"
    api.patch("/api/v1/settings", json={"eval_gate_require_significance": False, "eval_gate_ratio": 0.9})
    assert compared(run)["verdict"] == "pass"


@pytest.mark.parametrize(("missed", "verdict"), [(5, "pass"), (7, "fail")])
def test_without_a_baseline_the_thresholds_decide(asked, submit_rankings, compared, missed, verdict):
    found = compared(submit_rankings(asked, rankings(missed)))
    assert (found["verdict"], found["baseline_run_id"], found["metrics"]) == (verdict, None, {})
    assert found["reasons"][-1] == "There is no baseline, so the thresholds alone decide."


def test_a_failed_run_is_inconclusive_and_no_baseline(live, asked, submit_rankings, compared):
    failed = submit_rankings(asked, dict(list(rankings().items())[:15]), live=True)
    found = compared(failed)
    assert (found["verdict"], found["compared"], found["metrics"]) == ("inconclusive", 0, {})
    assert found["reasons"][0].startswith("The run failed: ")
    later = submit_rankings(asked, rankings())
    assert compared(later)["baseline_run_id"] == str(live.pk)
    assert compared(later, failed)["verdict"] == "inconclusive"


def test_edited_and_deleted_questions_are_left_out(live, asked, submit_rankings, compared, api):
    api.patch(f"{P}/questions/q00", json={"question": "Und jetzt?"})
    api.patch(f"{P}/questions/q01", json={"tags": ["harmless"]})
    api.delete(f"{P}/questions/q19")
    found = compared(submit_rankings(asked, {k: v for k, v in rankings(1).items() if k != "q19"}))
    assert (found["compared"], found["left_out"], found["regressed"]) == (18, 2, [])
    assert found["question_changes"] == {"added": 0, "edited": 1, "removed": 1}
    assert (found["changed"], found["conclusion"]) == (["questions"], "identical")


def test_nine_shared_questions_are_too_few(live, asked, submit_rankings, compared, api):
    for key in KEYS[:11]:
        api.patch(f"{P}/questions/{key}", json={"question": f"Anders {key}?"})
    found = compared(submit_rankings(asked, rankings()))
    assert (found["verdict"], found["conclusion"], found["compared"]) == ("inconclusive", "too_few", 9)


def test_a_pinned_baseline_keeps_small_drops_from_adding_up(live, asked, submit_rankings, compared, api):
    runs = [submit_rankings(asked, rankings(**dict.fromkeys(KEYS[:n], 2)), live=True) for n in (1, 2, 3)]
    assert [compared(run)["verdict"] for run in runs] == ["pass"] * 3
    assert api.get(f"{P}/baseline").status_code == 404
    assert api.put(f"{P}/baseline", json={"run_id": str(live.pk)}).status_code == 200
    assert api.get(f"{P}/baseline").json()["run_id"] == str(live.pk)
    assert [compared(run)["verdict"] for run in runs] == ["pass", "pass", "fail"]
    assert compared(live)["baseline_run_id"] is None
    assert api.delete(f"{P}/baseline").status_code == 204
    assert compared(runs[-1])["verdict"] == "pass"


def test_bad_baselines_are_refused(live, asked, submit_rankings, api, actor):
    foreign = Run.objects.create(product=create_product(actor, "other", "Other", "en"))
    path = f"/api/v1/runs/{live.pk}/comparison"
    codes = [api.get(path, {"baseline": each}).status_code for each in ("x", uuid4(), foreign.pk)]
    assert codes == [400, 404, 400]
    failed = submit_rankings(asked, {"q00": []})
    pins = [api.put(f"{P}/baseline", json={"run_id": str(run.pk)}).status_code for run in (foreign, failed)]
    assert pins == [400, 409]


@pytest.mark.parametrize("path", ["/api/v1/runs/{}/comparison", "/api/v1/runs/{}/report.json"])
def test_more_regressions_take_no_more_queries(live, asked, submit_rankings, api, path):
    counts = []
    for missed in (1, 1, 18):
        run = submit_rankings(asked, rankings(missed))
        with CaptureQueriesContext(connection) as queries:
            assert api.get(path.format(run.pk)).status_code == 200
        counts.append(len(queries))
    assert counts[1] == counts[2]


def test_the_page_shows_both_lists_and_pins(live, asked, submit_rankings, web, web_as):
    run = submit_rankings(asked, rankings(missed=6))
    worse = web.get("/admin/compare/", {"run": run.pk}).text
    assert "Fails the gate" in worse
    assert "Was kostet artikelax?" in worse
    better = web.get("/admin/compare/", {"run": live.pk, "baseline": run.pk, "show": "improved"}).text
    assert "Entered the top 5" in better
    web.post(f"/admin/compare/pin/{run.pk}/")
    seen = web_as("avs-viewer").get("/admin/compare/").text
    assert "is pinned as the baseline" in seen
    assert "Unpin" not in seen
    web.post("/admin/compare/unpin/handbook/")
    assert "is pinned" not in web.get("/admin/compare/").text
    assert web.get("/admin/compare/", {"run": "x"}).status_code == 404


def test_the_page_is_calm_before_the_first_run(product, web):
    assert "Nothing to compare yet" in web.get("/admin/compare/").text


def test_a_baseline_whose_details_are_gone_is_called_too_old(live, asked, submit_rankings, compared):
    live.results.all().delete()
    Run.objects.filter(pk=live.pk).update(details_trimmed=True)
    found = compared(submit_rankings(asked, rankings()))
    assert (found["verdict"], found["changed"]) == ("inconclusive", [])
    assert "too old to compare" in found["reasons"][0]
