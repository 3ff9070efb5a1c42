"""Each live run against the one before, on the built-in search."""

import pytest

from evaluation.comparison import explain
from evaluation.comparison.models import Explanation
from evaluation.runs.state import trend
from tests.evaluation.comparison.catalogue import CATALOGUE, ITEMS, look_alikes, newest_run

HARMLESS = {
    "kantine.md": "Die Kantine öffnet um zwölf.",
    "katalog-3.md": CATALOGUE["katalog-3.md"] + "\n\nEnde.",
}


@pytest.fixture
def change(catalogue, upload, work):
    def apply(files):
        upload(catalogue, HARMLESS | files)
        work()
        return newest_run(catalogue)

    return apply


def test_a_look_alike_is_named_and_one_click_switches_it_off(catalogue, change, web, work):
    run = change({"preise-2025.md": look_alikes(ITEMS[:7])})
    assert Explanation.objects.filter(run=run).exists()
    sentence = (
        "7 questions broke; in 7 of them the new preise-2025.md pushed the right passage out of the top 5."
    )
    assert str(explain.cause(run)) == sentence

    switch = f"/admin/documents/{catalogue.documents.get(name='preise-2025.md').pk}/switch/"
    page = web.get("/admin/compare/", {"run": run.pk}).text
    assert sentence in page
    assert f'action="{switch}"' in page
    web.post(switch, {"active": "0"})
    work()
    assert newest_run(catalogue).metrics["mrr"] == 1
    assert explain.cause(newest_run(catalogue)) is None
    assert "Switch this document off" not in web.get("/admin/compare/", {"run": run.pk}).text


def test_the_overview_does_not_call_a_documents_harm_chance(change, web):
    run = change({"preise-2025.md": look_alikes(ITEMS[:2])})
    overview = web.get("/admin/").text
    assert "2 questions broke" in overview
    assert "Too few questions to tell" not in overview
    assert "Too few questions to tell" in web.get("/admin/compare/", {"run": run.pk}).text


def test_a_rewritten_document_is_named(change):
    run = change({"katalog-1.md": CATALOGUE["katalog-1.md"].replace("zwölf", "dreizehn", 2)})
    assert str(explain.cause(run)) == (
        "2 questions broke; in 2 of them the right passage was in katalog-1.md, which was rewritten."
    )
    assert [each["document"] for each in explain.explanation(run).culprits] == ["katalog-1.md"]


def test_a_deleted_document_is_named(catalogue, change, api):
    api.delete("/api/v1/products/handbook/documents/katalog-0.md")
    run = change({})
    found = api.get(f"/api/v1/runs/{run.pk}/comparison").json()
    assert found["changed_documents"] == ["kantine.md", "katalog-0.md", "katalog-3.md"]
    assert found["culprits"] == [{"document": "katalog-0.md", "harm": "removed", "broke": 5, "lowered": 5}]
    assert "katalog-0.md, which was deleted or switched off" in found["cause"]


def test_harmless_changes_are_marked_but_not_blamed(catalogue, change, evaluate, api):
    assert explain.cause(change({})) is None
    api.delete("/api/v1/products/handbook/questions/q00")
    evaluate(catalogue)
    evaluate(catalogue)
    runs = trend(catalogue)
    Explanation.objects.filter(run=runs[1]).delete()
    marks = explain.marks(runs)
    assert [marks[run.pk] for run in runs] == [[], ["documents"], ["questions"], []]


def test_a_viewer_sees_the_cause_as_text_and_no_button(change, web_as):
    run = change({"<b>&amp.md": look_alikes(ITEMS[:7])})
    page = web_as("avs-viewer").get("/admin/compare/", {"run": run.pk}).text
    assert "in 7 of them the new &lt;b&gt;&amp;amp.md pushed" in page
    assert "<b>" not in page
    assert "Switch this document off" not in page


def test_good_news_leads_and_blames_nobody(catalogue, change, web):
    change({"katalog-0.md": "Leer."})
    run = change({"neu.md": CATALOGUE["katalog-0.md"] + "\n\nartikelfx artikelfx"})
    found = explain.explanation(run)
    assert (found.fixed_count, found.regressed_count, found.cause, found.culprits) == (5, 1, None, [])
    page = web.get("/admin/").text
    assert "5 questions that were missed are now found." in page
    assert "Switch this document off" not in page


def test_another_language_is_a_change_of_the_built_in_pipeline(catalogue, evaluate):
    catalogue.language = "tr"
    catalogue.save(update_fields=["language"])
    assert explain.explanation(evaluate(catalogue)).marks == ["pipeline"]
