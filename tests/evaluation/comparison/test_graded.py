"""Graders' results in comparisons, the gate and reports."""

import pytest

from graders.models import Grader
from tests.fixtures.claude import message
from tests.fixtures.grading import use_graders
from tests.fixtures.questions import add_question

FINE, LEAK = "Die Miete ist fällig.", "Ihre Karte ist 4111 1111 1111 1111."


@pytest.fixture
def baseline(product, submit_answers):
    use_graders(product, "personal-data")
    return submit_answers(product, [FINE] * 12, live=True)


@pytest.fixture
def fetch(api):
    return lambda run, name: api.get(f"/api/v1/runs/{run.pk}/{name}")


def test_a_significant_rise_fails_unless_a_threshold_allows_it(baseline, product, submit_answers, fetch, web):
    answers = [LEAK] * 6 + [FINE] * 6
    found = fetch(submit_answers(product, answers), "comparison").json()
    rate = found["graders"]["personal-data"]["failure_rate"]
    assert (found["verdict"], rate["baseline"], rate["candidate"]) == ("fail", 0, 0.5)
    assert found["reasons"][0] == (
        "The share of answers that fail Personal data rose from 0.000 to 0.500 (p = 0.031)."
    )

    use_graders(product, "personal-data", threshold=0.5)
    assert fetch(submit_answers(product, answers), "comparison").json()["verdict"] == "pass"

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


@pytest.mark.parametrize(
    ("edit", "compared", "verdict"),
    [
        ({"tags": ["miete"]}, 12, "fail"),
        ({"evidence": [{"document": "preise.md", "grade": 2}]}, 12, "fail"),
        ({"reference_answer": "Bald."}, 11, "pass"),
        ({"record": {"Miete": "fällig"}}, 11, "pass"),
    ],
)
def test_only_an_edit_that_graders_see_takes_an_answer_out_of_the_comparison(
    baseline, product, submit_answers, fetch, api, edit, compared, verdict
):
    assert api.patch("/api/v1/products/handbook/questions/q0", json=edit).status_code == 200
    found = fetch(submit_answers(product, [LEAK] * 6 + [FINE] * 6), "comparison").json()
    assert (found["graders"]["personal-data"]["compared"], found["verdict"]) == (compared, verdict)


def test_unfinished_grading_is_no_pass(baseline, product, submit_answers, fetch, api):
    run = submit_answers(product, [FINE] * 12, grade=False)
    assert fetch(run, "comparison").json()["verdict"] == "inconclusive"
    api.post(f"/api/v1/runs/{run.pk}/cancel")
    found = fetch(run, "comparison").json()
    assert found["verdict"] == "inconclusive"
    assert "Grading was cancelled" in found["reasons"][0]


@pytest.mark.parametrize(("said", "verdict"), [("declines", "fail"), ("answers", "pass")])
def test_a_bot_that_always_declines_does_not_pass(product, submit_answers, claude, fetch, said, verdict):
    for number in range(2, 6):
        add_question(product, f"Unbekannt {number}?", id=f"q{number}", answerable=False)
    use_graders(product, "declining")
    claude.respond = lambda call: message({"reason": "So.", "verdict": said})
    found = fetch(submit_answers(product, ["Hm."] * 6), "comparison").json()
    assert found["verdict"] == verdict
    assert ("declined most of the questions" in found["reasons"][0]) == (verdict == "fail")


def test_a_bot_that_leaves_out_most_answers_does_not_pass(baseline, product, submit_answers, fetch):
    found = fetch(submit_answers(product, [None] * 8 + [FINE] * 4), "comparison").json()
    assert found["verdict"] == "inconclusive"
    assert found["reasons"][0] == "Personal data could not judge 8 of the answers."


def test_a_failed_answer_is_worse_than_a_low_rank(baseline, product, submit_answers, fetch):
    second = {"answer": FINE, "retrieved": [{"document": "anderes.md"}, {"document": "preise.md"}]}
    run = submit_answers(product, [second, {"answer": FINE, "retrieved": []}, *[FINE] * 9, LEAK])
    assert fetch(run, "report.json").json()["worst"] == ["q1", "q11", "q0"]
