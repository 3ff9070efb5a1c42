from datetime import UTC, datetime, time, timedelta

import pytest
from django.utils import timezone
from hypothesis import given, settings
from hypothesis import strategies as st

from evaluation.alerts.models import Alert, Schedule
from evaluation.alerts.schedules import next_time
from evaluation.runs.models import Run
from pipelines.models import Pipeline
from tenants.models import Job

PATH = "/api/v1/products/handbook/schedule"


@pytest.fixture
def ready(product, upload, make_question, work):
    Pipeline.objects.update(config={"retriever": "bm25", "ranker": None})
    upload(product, {"urlaub.md": "Alle haben dreißig Tage Urlaub im Jahr."})
    work()
    make_question(product, "Wie viel Urlaub gibt es?", {"document": "urlaub.md"})


@pytest.fixture
def arrive(api, work):
    """Lets the planned time come, `minutes` ago."""
    assert api.put(PATH, json={"cadence": "daily", "at": "06:00"}).status_code == 200

    def run(minutes=0):
        Schedule.objects.update(next_at=timezone.now() - timedelta(minutes=minutes))
        work(1, only="alerts.schedule", later=True)

    return run


@pytest.mark.parametrize(
    ("cadence", "at", "after", "expected"),
    [
        ("daily", time(6), "2026-03-28T05:00", "2026-03-29T04:00"),
        ("daily", time(2, 30), "2026-03-28T12:00", "2026-03-29T01:30"),
        ("daily", time(2, 30), "2026-10-25T00:30", "2026-10-26T01:30"),
        ("hourly", time(6, 15), "2026-10-25T00:15", "2026-10-25T01:15"),
        ("weekly", time(6), "2026-06-01T04:00", "2026-06-08T04:00"),
    ],
)
def test_times_follow_the_wall_clock_through_summer_time(cadence, at, after, expected):
    schedule = Schedule(cadence=cadence, at=at, weekday=0, time_zone="Europe/Berlin")
    found = next_time(schedule, datetime.fromisoformat(f"{after}Z"))
    assert found == datetime.fromisoformat(f"{expected}Z")


@settings(max_examples=60, derandomize=True, deadline=None)
@given(
    st.sampled_from([("hourly", 1), ("daily", 25), ("weekly", 169)]),
    st.times(),
    st.integers(0, 6),
    st.sampled_from(["Europe/Berlin", "Europe/Istanbul", "Asia/Kolkata", "America/New_York"]),
    st.integers(1_700_000_000, 1_900_000_000),
)
def test_the_next_time_is_ahead_by_at_most_one_period(period, at, weekday, zone, second):
    after = datetime.fromtimestamp(second, UTC)
    schedule = Schedule(cadence=period[0], at=at, weekday=weekday, time_zone=zone)
    assert timedelta(0) < next_time(schedule, after) - after <= timedelta(hours=period[1])


def test_a_schedule_starts_one_run_and_plans_the_next(ready, arrive, work):
    arrive()
    work(later=True, limit=20, skip="retention.")
    assert list(Run.objects.values_list("trigger", "status")) == [("schedule", "completed")]
    assert Job.objects.get(name="alerts.schedule").due_at == Schedule.objects.get().next_at > timezone.now()
    assert not Alert.objects.exists()


def test_a_schedule_waits_for_the_slot_and_reports_a_miss_in_the_end(ready, arrive, api):
    api.post("/admin/evaluation/run", json={})
    arrive()
    assert Job.objects.get(name="alerts.schedule").due_at < timezone.now() + timedelta(minutes=1)
    assert not Alert.objects.exists()
    arrive(minutes=45)
    assert Alert.objects.values_list("kind", "level").get() == ("schedule", "warning")


def test_after_an_outage_the_run_is_made_up_and_the_miss_reported(ready, arrive):
    arrive(minutes=600)
    assert (Run.objects.count(), Alert.objects.get().kind) == (1, "schedule")


def test_a_schedule_with_nothing_to_evaluate_says_so(product, arrive, api):
    arrive()
    assert "could not start" in api.get("/api/v1/alerts").json()["results"][0]["reasons"][0]


def test_both_fronts_set_and_remove_a_schedule(product, api, web):
    assert api.put(PATH, json={"time_zone": "Mars/Base"}).status_code == 400
    form = {"cadence": "weekly", "at": "07:30", "weekday": 4, "time_zone": "Europe/Istanbul"}
    assert web.post("/admin/schedule/", form).status_code == 302
    assert api.get(PATH).json()["at"] == "07:30:00"
    assert api.put(PATH, json={"cadence": "hourly"}).status_code == 200
    assert Job.objects.filter(name="alerts.schedule").count() == 1
    web.post("/admin/schedule/", {"delete": ""})
    assert api.get(PATH).status_code == 404
    assert not Job.objects.filter(name="alerts.schedule").exists()
