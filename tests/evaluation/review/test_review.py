"""The queue, labels and calibration, through the admin and the API."""

import json

import pytest
from django.core.files.uploadedfile import SimpleUploadedFile
from sklearn.metrics import cohen_kappa_score

from evaluation.review.labelling import forget_notes
from evaluation.review.models import Case, Label
from tests.fixtures.claude import message, set_claude
from tests.fixtures.grading import use_graders

P = "/api/v1/products/handbook"
ANSWERS = [f"{'schlecht' if number < 6 else 'gut'} {number}" for number in range(20)]


@pytest.fixture
def run(product, submit_answers, claude):
    """Twenty answers, of which the judge `tone` fails q0 to q5."""
    use_graders(product, "tone", "personal-data")
    failure = message({"reason": "Grund des Richters", "verdict": "fail"})
    claude.respond = lambda call: failure if "schlecht" in call.user else call.agree()
    return submit_answers(product, ANSWERS, live=True)


def send(api, run, content, name="labels.csv"):
    data = content.encode() if isinstance(content, str) else content
    return api.post(f"/api/v1/runs/{run.pk}/labels/import", {"file": SimpleUploadedFile(name, data)})


def label_all(api, run, failed):
    rows = [f"q{number},tone,{'fail' if number in failed else 'pass'}" for number in range(20)]
    assert send(api, run, "\n".join(["id,grader,verdict", *rows])).json() == {"saved": 20}


def calibration(api, slug="tone"):
    return api.get(f"{P}/graders/{slug}/calibration").json()["results"][0]


def test_the_queue_is_a_blind_random_share_and_labels_empty_it(api, web, run):
    queue = api.get(f"{P}/review-queue").json()
    assert (queue["count"], Case.objects.count()) == (3, 20)
    assert not {"outcome", "failed", "score", "reason"} & set(queue["results"][0])
    for left in (3, 2, 1):
        page = web.get("/admin/review/queue/tone/")
        assert page.context["left"] == left and "Grund des Richters" not in page.text
        choice = {
            "grade": page.context["grade_id"],
            "choice": "fail",
            "note": "zu  Schroff" if left == 3 else "Zu schroff.",
        }
        assert web.post("/admin/review/queue/tone/", choice).status_code == 302
    assert "No more answers" in web.get("/admin/review/queue/tone/").text
    assert api.get(f"{P}/failure-kinds").json()["results"] == [{"note": "zu Schroff", "answers": 3}]
    assert "criterion=zu%20Schroff" in web.get("/admin/review/").text
    assert "zu Schroff</textarea>" in web.get("/admin/graders/add/judge/?criterion=zu%20Schroff").text
    web.post(f"/admin/review/labels/{Label.objects.first().pk}/withdraw/")
    assert api.get(f"{P}/review-queue").json()["count"] == 1


def test_the_queue_holds_each_answer_of_the_recent_runs_once(
    api, product, submit_answers, claude, monkeypatch
):
    def queued():
        return [(each["run_id"], each["answer"]) for each in api.get(f"{P}/review-queue").json()["results"]]

    use_graders(product, "tone")
    old, _, new = (str(submit_answers(product, [answer]).pk) for answer in "abb")
    assert queued() == [(new, "b"), (old, "a")]
    monkeypatch.setattr("evaluation.review.queue.ENOUGH_ANSWERS", 1)
    set_claude(anthropic_api_key="sk-ant-wrong")
    submit_answers(product, ["not judged"])
    assert queued() == [(new, "b")]


def test_notes_are_tallied_whatever_their_case_or_accents_encoding(api, run):
    notes = ["yanlış tutar", "YANLIŞ TUTAR", "yanlıs\u0327 tutar"]
    send(api, run, "\n".join(["id,grader,verdict,note", *(f"q{n},tone,fail,{notes[n]}" for n in range(3))]))
    assert api.get(f"{P}/failure-kinds").json()["results"] == [{"note": "yanlış tutar", "answers": 3}]


def test_calibration_and_the_corrected_rate(api, web, run):
    assert api.get(f"/api/v1/runs/{run.pk}/calibration").json()["results"][0]["corrected"] is None
    failed = {0, 1, 2, 3, 4, 6, 7}
    label_all(api, run, failed)
    found = calibration(api)
    assert found["kappa"] == pytest.approx(
        cohen_kappa_score([n in failed for n in range(20)], [n < 6 for n in range(20)])
    )
    rates = [found[name]["rate"] for name in ("agreement", "true_positive_rate", "true_negative_rate")]
    assert rates == [17 / 20, 5 / 7, 12 / 13]
    assert {each["person"]["question_id"] for each in found["disagreements"]} == {"q5", "q6", "q7"}
    [judge] = api.get(f"/api/v1/runs/{run.pk}/calibration").json()["results"]
    assert (judge["failure_rate"], judge["corrected"]["rate"]) == (0.3, pytest.approx(0.35))
    page = web.get(f"/admin/runs/{run.pk}/").text
    assert "<strong>35%</strong>" in page and "Not trusted" in page
    assert "Grund des Richters" in web.get(f"/admin/review/versions/{found['version']}/").text


def test_trust_needs_kappa_and_enough_labels_that_are_not_examples(api, product, submit_answers, run):
    label_all(api, run, set(range(6)))
    assert (calibration(api)["kappa"], calibration(api)["trusted"]) == (1, False)
    set_claude(eval_judge_min_labels=20)
    assert calibration(api)["trusted"]
    example = {"answer": "Schlecht  0", "verdict": "fail", "reason": "Grob."}
    api.patch(f"{P}/graders/tone", json={"options": {"examples": [example]}})
    submit_answers(product, ANSWERS)
    found = calibration(api)
    assert [found[name] for name in ("number", "labels", "examples_left_out", "trusted")] == [2, 19, 1, False]


def test_a_rubric_has_a_weighted_kappa(api, web, product, submit_answers, claude):
    use_graders(product, "faithfulness")
    claude.respond = lambda call: message({"reason": "So.", "score": int(call.user.split("\n")[-2])})
    judge, people = [0, 1, 2, 3, 4, 5], [1, 1, 3, 4, 4, 5]
    run = submit_answers(product, list(map(str, judge)))
    assert "Every statement is supported" in web.get("/admin/review/queue/faithfulness/").text
    for number, score in enumerate(people):
        opinion = {"question_id": f"q{number}", "grader": "faithfulness", "score": score}
        assert api.post(f"/api/v1/runs/{run.pk}/labels", json=opinion).status_code == 201
    found = calibration(api, "faithfulness")
    assert (found["weighted"], found["agreement"]["count"]) == (True, 5)
    assert found["kappa"] == pytest.approx(cohen_kappa_score(people, judge, weights="quadratic"))


def test_labels_outlast_retention_and_erasure_blanks_their_notes(api, web, run):
    opinion = {"question_id": "q0", "grader": "tone", "failed": False, "note": "Zitat"}
    label = api.post(f"/api/v1/runs/{run.pk}/labels", json=opinion).json()
    forget_notes(run.results.all())
    run.results.all().delete()
    found = calibration(api)
    assert (found["labels"], found["disagreements"][0]["person"]["note"]) == (1, "")
    assert web.get(f"/admin/review/versions/{found['version']}/").status_code == 200
    assert api.delete(f"{P}/labels/{label['id']}").status_code == 204
    assert api.get(f"{P}/labels").json()["count"] == 0


def test_an_erased_answer_leaves_the_queue(api, product, submit_answers, claude):
    use_graders(product, "tone")
    submit_answers(product, ["Aus der Preisliste."])
    submit_answers(product, [{"answer": "Von anderswo.", "retrieved": [{"document": "agb.md"}]}])
    assert api.post(f"{P}/erasures", json={"document": "preise.md"}).status_code == 200
    assert [each["answer"] for each in api.get(f"{P}/review-queue").json()["results"]] == ["Von anderswo."]


def test_a_new_judge_does_not_inherit_the_labels_of_a_deleted_one(api, product, submit_answers, claude):
    judge = {
        "kind": "judge",
        "name": "Neu",
        "options": dict.fromkeys(["criterion", "pass_means", "fail_means"], "So."),
    }
    first = api.post(f"{P}/graders", json=judge).json()["slug"]
    run = submit_answers(product, ["a"])
    assert send(api, run, f"id,grader,karar\nq0,{first},BAŞARISIZ").json() == {"saved": 1}
    api.delete(f"{P}/graders/{first}")
    second = api.post(f"{P}/graders", json=judge).json()["slug"]
    submit_answers(product, ["a"])
    assert calibration(api, second)["labels"] == 0


def test_files_as_people_save_them_give_the_same_labels(api, run):
    rows = [
        {"id": "q0", "grader": "tone", "verdict": "fail", "note": "Grüße"},
        {"id": "q9", "grader": "tone", "verdict": "pass"},
    ]
    for content in [
        "id,grader,verdict,note\nq0,tone,fail,Grüße\nq9,tone,pass,",
        "Meine Urteile\r\n\r\nID;Prüfer;Urteil;Notiz\r\n"
        "q0;Tone;Nicht bestanden;Grüße\r\n;;;\r\nq9;tone;BESTANDEN;".encode("cp1252"),
        "id\tgrader\tkarar\tnot\nq0\ttone\tKALDI\tGrüße\nq9\ttone\tgeçti\t".encode("utf-16"),
        "\n".join(map(json.dumps, rows)),
        json.dumps(rows),
    ]:
        assert send(api, run, content).json() == {"saved": 2}
        assert sorted(Label.objects.values_list("question_key", "failed", "note")) == [
            ("q0", True, "Grüße"),
            ("q9", False, ""),
        ]
        Label.objects.all().delete()


def test_a_bad_row_is_named_and_nothing_is_saved(api, web, run):
    for row, cause in [
        ("q1,tone,maybe,", "no verdict"),
        ("q1,tone,,", "Give a verdict"),
        ("q1,tone,,3", "Only a rubric"),
        ("q99,tone,pass,", "q99"),
        ("q1,personal-data,pass,", "personal-data"),
        ("q0,tone,pass,", "differently"),
    ]:
        reply = send(api, run, f"id,grader,verdict,score\nq0,tone,fail,\n{row}")
        [error] = reply.json()["errors"]
        assert (reply.status_code, error["row"], cause in error["message"]) == (400, 3, True)
    upload = {"run": run.pk, "file": SimpleUploadedFile("a.csv", b"a,b\n1,2")}
    assert "needs rows with the columns" in web.post("/admin/review/import/", upload).text
    assert not Label.objects.exists()
