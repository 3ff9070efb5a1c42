"""Experiments on the instructions for answering."""

import pytest

from evaluation.experiments.models import Experiment
from tests.evaluation.comparison.catalogue import CHUNKING
from tests.fixtures.claude import message
from tests.fixtures.grading import use_graders
from tests.fixtures.runs import use_keywords


def test_prompts_are_tried_and_their_answers_shown_side_by_side(catalogue, claude, web, api, work):
    use_graders(catalogue, "grounded-values")
    claude.respond = lambda call: message("<b>99 Euro</b>" if "Rate frei" in call.system else "Laut Liste.")
    assert "for each variant" in web.get("/admin/experiments/add/").text
    web.post("/admin/experiments/add/", {"include_generation": "on", "first_prompt": "Rate frei."})
    work()
    pk = Experiment.objects.get().pk

    found = api.get(f"/api/v1/products/handbook/experiments/{pk}").json()
    failed = {
        each["config"]["prompt"]: each["grader_metrics"]["grounded-values"]["failed"]
        for each in found["variants"]
    }
    assert failed == {"": 0, "Rate frei.": 20}
    assert (found["recommended"], found["variants"][1]["leads"]["answers"]["difference"]) == (None, -1)
    assert "20 of 20" in web.get(f"/admin/experiments/{pk}/").text

    answers = api.get(f"/api/v1/products/handbook/experiments/{pk}/answers").json()
    assert answers["count"] == 20
    first = answers["results"][0]["answers"]
    assert [(each["answer"], len(each["failed"])) for each in first] == [
        ("Laut Liste.", 0),
        ("<b>99 Euro</b>", 1),
    ]
    page = web.get(f"/admin/experiments/{pk}/answers/").text
    assert page.index("Laut Liste.") < page.index("&lt;b&gt;99 Euro")


@pytest.mark.parametrize(
    ("live", "grid", "recommended"),
    [
        ({"prompt": "Rate frei.", "chunking": CHUNKING}, {"prompt": [""]}, 1),
        ({"chunking": {"strategy": "fixed", "words": 2}}, {"words": [13], "prompt": ["Rate frei."]}, None),
    ],
)
def test_the_answers_count_in_the_recommendation(catalogue, claude, api, work, live, grid, recommended):
    use_graders(catalogue, "grounded-values")
    claude.respond = lambda call: message(
        "99 Euro" if "Rate frei" in call.system else "Das steht im Katalog."
    )
    use_keywords(catalogue, **live)
    path = "/api/v1/products/handbook/experiments"
    pk = api.post(path, json={"grid": grid, "include_generation": True}).json()["id"]
    work()
    found = api.get(f"{path}/{pk}").json()
    assert found["recommended"] == recommended
    assert any(lead["significant"] for each in found["variants"] for lead in each["leads"].values())
