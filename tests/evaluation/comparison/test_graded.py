"""Graders' results in comparisons, the gate and reports."""

import pytest

from graders.models import Grader
from tests.fixtures.grading import use_graders

FINE, LEAK = "Die Miete ist fällig.", "Ihre Karte ist 4111 1111 1111 1111."


@pytest.fixture
def baseline(product, submit_answers):
    use_graders(product, "personal-data")
    return submit_answers(product, [FINE] * 12, live=True)


@pytest.fixture
def fetch(api):
    return lambda run, name: api.get(f"/api/v1/runs/{run.pk}/{name}")


def test_failure_rates_are_paired_and_gate_only_with_a_threshold(
    baseline, product, submit_answers, fetch, web
):
    answers = [LEAK] * 6 + [FINE] * 6
    found = fetch(submit_answers(product, answers), "comparison").json()
    rate = found["graders"]["personal-data"]["failure_rate"]
    assert (found["verdict"], rate["baseline"], rate["candidate"], rate["significant"]) == (
        "pass",
        0,
        0.5,
        True,
    )

    use_graders(product, "personal-data", threshold=0.1)
    run = submit_answers(product, answers)
    found = fetch(run, "comparison").json()
    assert found["verdict"] == "fail"
    assert found["reasons"][0] == "Personal data failed 6 of 12 answers; the allowed share is 0.100."
    assert "6 of 12" in web.get("/admin/compare/", {"run": run.pk}).text
    for name in ("report.json", "report.md", "report.xml"):
        text = fetch(run, name).text
        assert "The answer failed Personal data" in text
        assert "4111 1111" not in text


def test_another_version_of_a_grader_is_not_compared(baseline, product, submit_answers, fetch, web):
    options = Grader.objects.get(slug="personal-data").options
    use_graders(product, "personal-data", options=options | {"also": ["email"]})
    run = submit_answers(product, [FINE] * 12)
    found = fetch(run, "comparison").json()
    grader = found["graders"]["personal-data"]
    assert (grader["version_changed"], grader["failure_rate"]) == (True, None)
    assert "Personal data has changed since the baseline" in found["reasons"][-1]
    assert "this grader has changed" in web.get("/admin/compare/", {"run": run.pk}).text


def test_unfinished_grading_is_no_pass(baseline, product, submit_answers, fetch, api):
    run = submit_answers(product, [FINE] * 12, grade=False)
    assert fetch(run, "comparison").json()["verdict"] == "inconclusive"
    api.post(f"/api/v1/runs/{run.pk}/cancel")
    found = fetch(run, "comparison").json()
    assert found["verdict"] == "inconclusive"
    assert "Grading was cancelled" in found["reasons"][0]
