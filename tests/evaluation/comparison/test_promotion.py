import pytest

from accounts.models import AuditEntry
from evaluation.comparison import explain
from evaluation.comparison.models import Promotion
from tests.evaluation.comparison.catalogue import CHUNKING, newest_run, rankings

P = "/api/v1/products/handbook"
SOUND = {"chunking": CHUNKING, "retriever": "bm25", "ranker": None, "candidates": 20}
BROKEN = SOUND | {"chunking": {"strategy": "fixed", "words": 2, "overlap": 0}}


def live_slug(product):
    return product.pipelines.get(live=True).slug


@pytest.fixture
def candidate(catalogue, api, evaluate):
    def make(config, *, evaluated=True):
        assert (
            api.post(f"{P}/pipelines", json={"slug": "new", "kind": "builtin", **config}).status_code == 201
        )
        pipeline = catalogue.pipelines.get(slug="new")
        if evaluated:
            evaluate(catalogue, pipeline=pipeline)
        return pipeline

    return make


def test_a_sound_pipeline_goes_live_and_back_and_each_makes_a_run_due(catalogue, candidate, api, work):
    candidate(SOUND)
    assert api.post(f"{P}/rollback").status_code == 409
    assert api.post(f"{P}/pipelines/new/promote", json={}).json() == {
        "slug": "new",
        "kind": "builtin",
        "live": True,
    }
    assert api.get("/admin/evaluation/latest").json()["stale"]
    work()
    run = newest_run(catalogue)
    assert (run.pipeline_slug, explain.marks([run])[run.pk]) == ("new", ["pipeline"])
    assert api.post(f"{P}/pipelines/new/promote", json={}).status_code == 200
    assert api.post(f"{P}/rollback").json()["slug"] == "default"
    work()
    assert newest_run(catalogue).pipeline_slug == "default"


def test_a_broken_pipeline_needs_force(catalogue, candidate, api, work):
    candidate(BROKEN)
    refused = api.post(f"{P}/pipelines/new/promote", json={})
    assert (refused.status_code, refused.json()["verdict"]) == (409, "fail")
    assert "Recall@5 fell" in refused.json()["detail"]
    assert live_slug(catalogue) == "default"
    assert api.post(f"{P}/pipelines/new/promote", json={"force": True}).status_code == 200
    assert AuditEntry.objects.get(action="pipeline.promote").details["forced"]
    work()
    assert str(explain.cause(newest_run(catalogue))) == "20 questions broke with the different pipeline."


@pytest.mark.parametrize("outdated_by", ["upload", "question", "settings"])
def test_yesterdays_run_does_not_open_the_gate(catalogue, candidate, api, upload, work, outdated_by):
    candidate(SOUND)
    if outdated_by == "upload":
        upload(catalogue, {"neu.md": "Neu."})
        work()
    elif outdated_by == "question":
        api.patch(f"{P}/questions/q00", json={"question": "Preis von artikelax?"})
    else:
        assert api.patch(f"{P}/pipelines/new", json=BROKEN).status_code == 200
    refused = api.post(f"{P}/pipelines/new/promote", json={})
    assert refused.status_code == 409
    assert "new has not been evaluated on today's" in refused.json()["detail"]


def test_the_live_pipeline_needs_a_run_of_today_too(catalogue, candidate, api):
    api.patch(f"{P}/questions/q00", json={"question": "Preis von artikelax?"})
    candidate(SOUND)
    assert (
        "default has not been evaluated" in api.post(f"{P}/pipelines/new/promote", json={}).json()["detail"]
    )


def test_one_submitted_pipeline_does_not_vouch_for_another(asked, submit_rankings, api):
    submit_rankings(asked, rankings(), pipeline="production", live=True)
    submit_rankings(asked, rankings(missed=6), pipeline="bad")
    submit_rankings(asked, rankings(), pipeline="good")
    assert api.post(f"{P}/pipelines/bad/promote", json={}).status_code == 409
    assert api.post(f"{P}/pipelines/good/promote", json={}).status_code == 200


@pytest.mark.parametrize("method", ["patch", "delete"])
def test_a_rollback_restores_settings_that_were_edited_or_deleted(catalogue, candidate, api, method):
    before = catalogue.pipelines.get(live=True).frozen()
    candidate(SOUND)
    api.post(f"{P}/pipelines/new/promote", json={})
    assert getattr(api, method)(f"{P}/pipelines/default", json=BROKEN).status_code in (200, 204)
    assert api.post(f"{P}/rollback").status_code == 200
    assert catalogue.pipelines.get(live=True).frozen() == before


def test_the_admin_offers_the_missing_run_then_promotes_and_rolls_back(catalogue, candidate, web, work):
    path = f"/admin/pipelines/{candidate(SOUND, evaluated=False).pk}/promote/"
    assert "Evaluate it beside the live pipeline" in web.post(path, follow=True).text
    web.post(path, {"evaluate": ""})
    work()
    assert "new is now the live pipeline" in web.post(path, follow=True).text

    undo = f"/admin/pipelines/promotions/{Promotion.objects.get().pk}/undo/"
    for _double_click in range(2):
        web.post(undo)
        assert live_slug(catalogue) == "default"


def test_the_admin_explains_a_refusal_and_can_force(catalogue, candidate, web):
    path = f"/admin/pipelines/{candidate(BROKEN).pk}/promote/"
    assert "Fails the gate" in web.post(path, follow=True).text
    assert live_slug(catalogue) == "default"
    web.post(path, {"force": ""})
    assert live_slug(catalogue) == "new"
