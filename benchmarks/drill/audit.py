"""What has to hold once the killing has stopped, as seen through the API."""

from collections import Counter
from collections.abc import Iterator
from contextlib import suppress
from datetime import datetime
from typing import Any

import requests

from benchmarks.drill.workload import PRODUCT, QUESTIONS, Workload
from tests.service import ENDED, wait_for

# Longer than the longest interval at which the scheduler sends a job again.
SETTLING_SECONDS = 420


def audit(workload: Workload, seen: Counter[str]) -> Iterator[str]:
    """Yields the faults, and counts in `seen` what was looked at."""
    try:
        wait_for(lambda: _is_settled(workload), SETTLING_SECONDS)
    except TimeoutError:
        yield f"still busy {SETTLING_SECONDS} s after the last kill: {_unfinished(workload)}"
    yield from _uploads(workload, seen)
    runs = workload.listing("runs")
    for run_id in workload.accepted_runs - {run["run_id"] for run in runs}:
        yield f"the accepted run {run_id} is gone"
    for run in runs:
        yield from (f"run {run['run_id']} {fault}" for fault in _run(workload, run, seen))
    yield from _alerts(workload, runs, seen)
    started = workload.tenant.api("POST", "/admin/evaluation/run", json={})
    if not started.ok or workload.tenant.wait_for_run(started.json()["run_id"])["status"] != "completed":
        yield f"a new run does not complete: {started.status_code}"


def _is_settled(workload: Workload) -> bool:
    with suppress(requests.RequestException):  # the database may still be recovering
        return not _unfinished(workload)
    return False


def _unfinished(workload: Workload) -> str | None:
    if any(document["status"] == "pending" for document in workload.listing(f"{PRODUCT}/documents")):
        return "a document is pending"
    runs = workload.listing("runs")
    if active := [run["status"] for run in runs if run["status"] not in ENDED]:
        return f"runs are {active}"
    if workload.call("GET", PRODUCT)["corpus_version"] not in {run["corpus_version"] for run in runs}:
        return "no run has followed the last upload"
    alerts = workload.listing("alerts")
    if len(_quality(alerts)) < len(_changes(runs)):
        return "a change of level has raised no alert"
    if any(delivery["state"] == "pending" for alert in alerts for delivery in alert["deliveries"]):
        return "a delivery is pending"
    return None


def _uploads(workload: Workload, seen: Counter[str]) -> Iterator[str]:
    documents = {document["id"]: document for document in workload.listing(f"{PRODUCT}/documents")}
    seen["accepted uploads"] += len(workload.accepted_documents)
    for name in workload.accepted_documents:
        if documents.get(name, {}).get("status") != "ready":
            yield f"the accepted document {name} is not ready: {documents.get(name)}"


def _run(workload: Workload, run: Any, seen: Counter[str]) -> Iterator[str]:
    seen[f"{run['status']} runs"] += 1
    if run["status"] == "failed" and not run["error"]:
        yield "failed without a reason"
    if run["status"] != "completed":
        return
    results = workload.listing(f"runs/{run['run_id']}/results")
    if not len(results) == len({result["question_id"] for result in results}) == QUESTIONS:
        yield f"has {len(results)} results for {QUESTIONS} questions"
    # Each upload has all the facts or none.
    if run["metrics"]["recall_at_5"] not in (0, 1):
        yield "saw half an upload"
    if run["grading_error"]:
        seen["gradings that ended with an error"] += 1
    elif run["include_generation"]:
        seen["graded runs"] += 1
        graders = {tuple(sorted(grade["grader"] for grade in result["grades"])) for result in results}
        if len(graders) != 1 or any(not slugs or len(slugs) != len(set(slugs)) for slugs in graders):
            yield f"has not one grade for each question and grader: {graders}"


def _alerts(workload: Workload, runs: list[Any], seen: Counter[str]) -> Iterator[str]:
    alerts = workload.listing("alerts")
    seen["alerts"] += len(alerts)
    if _quality(alerts) != _changes(runs):
        yield f"the alerts {_quality(alerts)} are not the changes of level {_changes(runs)}"
    received = Counter(workload.receiver.alerts)
    for alert in alerts:
        times = received[workload.tenant.slug, alert["id"]]
        seen["alerts delivered more than once"] += times > 1
        if not times:
            yield f"alert {alert['id']} never arrived: {alert['deliveries']}"


def _quality(alerts: list[Any]) -> list[tuple[str, str]]:
    return [(alert["run_id"], alert["level"]) for alert in reversed(alerts) if alert["kind"] == "quality"]


def _changes(runs: list[Any]) -> list[tuple[str, str]]:
    """Each run whose level differs from that of the run before it."""
    changes, level = [], "ok"
    published = [run for run in runs if run["live"] and run["alert_level"]]
    for run in sorted(published, key=lambda run: datetime.fromisoformat(run["started_at"])):
        if run["alert_level"] != level:
            level = run["alert_level"]
            changes.append((run["run_id"], level))
    return changes
