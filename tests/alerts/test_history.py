import pytest

from accounts.models import AuditEntry


def history(api):
    return [(alert["kind"], alert["level"]) for alert in api.get("/api/v1/alerts").json()["results"]][::-1]


def test_only_changes_of_level_alert(report, api):
    for hits in (20, 17, 16, 15, 10, 10, 19):
        report(hits)
    assert history(api) == [("quality", "warning"), ("quality", "critical"), ("quality", "ok")]


def test_an_alert_names_the_cause_and_the_figure(report, api):
    report(20)
    run_id = report(13)
    (alert,) = api.get("/api/v1/alerts").json()["results"]
    assert alert["run_id"] == run_id
    assert "7 questions broke" in alert["reasons"][0]
    assert alert["reasons"][1] == "Recall@5 is 0.65, below the threshold of 0.70."


def test_a_dip_between_two_looks_is_not_lost(report, api, work):
    for hits in (20, 5, 20):
        report(hits, skip="alerts.")
    work()
    assert history(api) == [("quality", "critical"), ("quality", "ok")]


def test_failures_alert_once_and_clear_no_quality_alert(report, api):
    report(16)
    report(20, left_out=5)
    report(20, left_out=5)
    assert history(api) == [("quality", "warning"), ("failure", "warning")]
    report(16)
    assert history(api)[2:] == [("failure", "ok")]


def test_a_changed_threshold_applies_at_once_and_past_runs_keep_theirs(report, api, work):
    run_id = report(18)
    assert api.patch("/api/v1/settings", json={"eval_recall_warning_threshold": 0.95}).status_code == 200
    assert api.get("/admin/evaluation/latest").json()["alert_level"] == "warning"
    assert api.get(f"/admin/evaluation/status/{run_id}").json()["alert_level"] == "ok"
    work()
    assert history(api) == [("quality", "warning")]


@pytest.mark.parametrize("front", ["api", "admin"])
def test_acknowledging_keeps_the_level(report, api, web, front):
    report(10)
    (alert,) = api.get("/api/v1/alerts?open=true").json()["results"]
    assert "Search quality is critical" in web.get("/admin/alerts/?open").text
    for _ in range(2):
        if front == "api":
            api.post(f"/api/v1/alerts/{alert['id']}/acknowledge")
        else:
            web.post(f"/admin/alerts/{alert['id']}/")
    assert api.get("/api/v1/alerts?open=true").json()["count"] == 0
    assert "avs-admin" in web.get(f"/admin/alerts/{alert['id']}/").text
    assert AuditEntry.objects.filter(action="alert.acknowledge").count() == 1
    assert api.get("/admin/evaluation/latest").json()["alert_level"] == "critical"
