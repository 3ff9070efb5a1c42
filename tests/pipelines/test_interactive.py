"""The search page, its API route, and what else the web process asks of the models."""

import pytest
from django.urls import reverse

from pipelines import interactive, tasks
from pipelines.models import Embedding, Pipeline
from questions.models import Question
from tests.fixtures.pipelines import FACTS, SMALL, SMALL_EMBEDDER, WORDS_ONLY

URL = "/api/v1/products/handbook/search"
ASKED = {"question": "When does the canteen open?"}


@pytest.fixture(autouse=True)
def handbook(product, upload):
    Pipeline.objects.update(config=WORDS_ONLY)
    upload(product, FACTS)
    return product


def test_a_viewer_searches_through_the_api(api_as):
    api = api_as("avs-viewer")
    first = api.post(URL, json=ASKED).json()["retrieved"][0]
    assert (first["document"], first["text"]) == ("office.txt", "The canteen opens at noon.")
    assert api.post(URL, json={"question": " "}).status_code == 400


def test_a_long_indexing_moves_to_the_background(api, work, monkeypatch):
    Pipeline.objects.update(config=SMALL)
    monkeypatch.setattr(tasks, "PATIENCE", 0)
    assert [api.post(URL, json=ASKED).status_code for _ in range(2)] == [503, 503]
    assert work(only="pipelines.") == ["pipelines.index"]
    assert Embedding.objects.count() == 6
    assert api.post(URL, json=ASKED).status_code == 200


def test_a_withdrawn_model_is_named(api, web):
    Pipeline.objects.update(config={"embedder": "gone/model"})
    reply = api.post(URL, json=ASKED)
    assert reply.status_code == 409
    assert "gone/model" in reply.json()["detail"]
    assert "gone/model" in web.get(reverse("search"), ASKED).text


def test_a_chosen_passage_becomes_one_test_question(web_as):
    web = web_as("avs-editor")
    assert reverse("search-keep") not in web_as("avs-viewer").get(reverse("search"), ASKED).text
    passage, _ = web.get(reverse("search"), ASKED).context["hits"][0]
    for _ in range(2):
        web.post(reverse("search-keep"), ASKED | {"document": passage.document, "quote": passage.text})
    [evidence] = Question.objects.get().evidence
    assert (evidence["document"], evidence["quote"]) == ("office.txt", "The canteen opens at noon.")
    assert "nearly the same" in web.get(reverse("search"), ASKED).text


def test_markup_in_documents_and_questions_stays_text(web, handbook, upload):
    upload(handbook, {"x.txt": 'Danger "><script>alert(1)</script>'})
    html = web.get(reverse("search"), {"question": 'danger "><script>alert(2)'}).text
    assert "&lt;script&gt;alert(1)" in html
    assert "<script>alert" not in html


@pytest.mark.parametrize("strategy", ["paragraph", "semantic"])
def test_spans_follow_the_live_pipeline(handbook, strategy):
    Pipeline.objects.update(config=SMALL | {"chunking": {"strategy": strategy, "words": 6}})
    assert interactive.passage_spans(handbook, FACTS["office.txt"]) == [(0, 26), (28, 64)]


def test_similarities(settings):
    settings.AVS_EMBEDDERS = [SMALL_EMBEDDER]
    same, near, far = interactive.similarities([("a car", "a car"), ("a car", "an auto"), ("a car", "soup")])
    assert same == pytest.approx(1)
    assert same > near > far
