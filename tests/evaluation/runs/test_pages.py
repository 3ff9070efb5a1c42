from unittest.mock import Mock

from django.db import connection
from django.test.utils import CaptureQueriesContext
from django.urls import reverse

from evaluation.runs.labels import METRICS
from evaluation.runs.models import Run
from evaluation.scoring import metrics
from pipelines.passages import Passage, Retrieval
from questions.models import Question
from tests.evaluation.runs.handbook import PRICE, numbered_questions


def page_of(web, run, query=""):
    return web.get(f"{reverse('run', args=[run.pk])}?{query}")


def listed(reply):
    return [result.key for result in reply.context["page"]]


def test_an_editor_starts_follows_and_cancels_a_run(handbook, web_as, work):
    web = web_as("avs-editor")
    assert "No runs yet" in web.get(reverse("runs")).text
    reply = web.post(reverse("run-start"), {"product": "handbook"}, follow=True)
    assert "Questions asked: 0 of 2" in reply.text
    run = Run.objects.get()
    assert "Another evaluation is running" in web.post(reverse("run-start"), follow=True).text
    progress = reverse("run-progress", args=[run.pk])
    assert "<progress" in web.get(progress).text
    assert "Cancel run" not in page_of(web_as("avs-viewer"), run).text
    assert "cancelled" in web.post(reverse("run-cancel", args=[run.pk]), follow=True).text
    assert web.get(progress).headers["HX-Refresh"] == "true"
    assert web.post(reverse("run-start"), {"next": "/admin/runs/"}).url == "/admin/runs/"
    work()
    assert "2 of 2" in web.get(reverse("runs")).text


def test_a_runs_page_explains_every_metric_and_lists_the_worst_first(
    product, web, make_question, submit_rankings
):
    make_question(product, "Ohne Beleg?", id="unscored")
    rankings = numbered_questions(product, 4) | {
        "unscored": [],
        "q1": [*"abcdef", "d1"],
        "q2": [],
        "q3": ["a", "d3"],
    }
    run = submit_rankings(product, rankings)
    reply = page_of(web, run)
    assert listed(reply) == ["q2", "q1", "q3", "q0", "unscored"]
    assert METRICS.keys() == metrics.METRICS.keys()
    for text in [
        "4 of 5 scored",
        "fewer than 20",
        "Your own system",
        *(str(m.name) for m in METRICS.values()),
    ]:
        assert text in reply.text
    assert listed(page_of(web, run, "diagnosis=ranked_low")) == ["q1"]
    assert listed(page_of(web, run, "document=d2")) == ["q2"]
    assert listed(page_of(web, run, "tag=none")) == []


def test_a_runs_page_makes_as_many_queries_for_many_questions_as_for_few(product, web, submit_rankings):
    rankings = {key: [] for key in numbered_questions(product, 30)}
    many = submit_rankings(product, rankings)
    Question.objects.exclude(key="q0").update(active=False)
    few = submit_rankings(product, rankings, pipeline="other")
    counts = []
    for run in (few, many):
        page_of(web, run)
        with CaptureQueriesContext(connection) as queries:
            page_of(web, run)
        counts.append(len(queries))
    assert counts[1] <= counts[0]


def test_a_results_page_marks_the_quote_and_keeps_text_as_text(handbook, web, submit_rankings):
    long = "Füllung. " * 2000 + f"<b>{PRICE}</b>" + " Füllung." * 2000
    run = submit_rankings(
        handbook, {"price": [{"text": "<script>x</script>"}, {"text": long}], "returns": []}
    )
    text = web.get(reverse("result", args=[run.pk, run.results.get(key="price").pk])).text
    assert f"&lt;b&gt;<mark>{PRICE}</mark>&lt;/b&gt;" in text
    assert "<script>x" not in text
    assert text.count("Füllung") < 400
    missed = web.get(reverse("result", args=[run.pk, run.results.get(key="returns").pk])).text
    assert "Nothing came back" in missed


def test_a_failed_runs_page_says_why_and_shows_no_figures(product, web, submit_rankings):
    numbered_questions(product, 1)
    reply = page_of(web, submit_rankings(product, {}))
    assert "no result for this question" in reply.text
    assert not reply.context["figures"]


def test_a_figure_just_below_its_threshold_is_not_rounded_up_to_it(product, web, submit_rankings):
    run = submit_rankings(product, numbered_questions(product, 13) | {"q0": [], "q1": []}, live=True)
    assert run.alert_level == "warning"
    assert ">0.846<" in page_of(web, run).text
    assert ">0.846<" in web.get("/admin/").text


def test_a_results_page_gives_the_rank_at_each_stage(handbook, api, web, evaluate, monkeypatch):
    right = Passage("preise.md", text=PRICE)
    others = [Passage("retouren.md", text=f"Anderes {i}.") for i in range(6)]
    reply = Retrieval((*others, right), candidates=(others[0], right, Passage("x.md", text="Weg.")))
    search = Mock(revisions={}, retrieve_some=lambda questions: [reply] * len(questions))
    search.passages.return_value = ()
    monkeypatch.setattr("evaluation.runs.execution.open_search", lambda *args, **options: search)
    run = evaluate(handbook)
    Run.objects.update(pipeline_config={"kind": "builtin", "config": {"ranker": "a ranker"}})
    result = run.results.get(key="price")
    assert [each if isinstance(each, int) else each["document"] for each in result.candidates] == [
        1,
        7,
        "x.md",
    ]
    text = web.get(reverse("result", args=[run.pk, result.pk])).text
    assert "Rank on the shortlist</dt><dd>2<" in text
    assert '<a href="#rank-7">7</a>' in text
