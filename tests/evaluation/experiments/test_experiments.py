import pytest

from evaluation.comparison.promotion import promote
from evaluation.experiments.models import Experiment
from evaluation.runs.models import RETRIEVING, Run
from pipelines.products import create_product
from tenants.errors import Conflict
from tests.evaluation.comparison.catalogue import ITEMS, newest_run, price_of
from tests.fixtures.claude import message
from tests.fixtures.grading import use_graders
from tests.fixtures.runs import use_keywords

P = "/api/v1/products/handbook"


@pytest.fixture
def start(api):
    def post(**grid):
        reply = api.post(f"{P}/experiments", json={"grid": grid})
        assert reply.status_code == 202, reply.content
        return f"{P}/experiments/{reply.json()['id']}"

    return post


@pytest.fixture
def cut_too_fine(catalogue):
    return use_keywords(catalogue, chunking={"strategy": "fixed", "words": 2})


def test_the_better_chunking_is_recommended_and_promoted(cut_too_fine, start, api, work):
    live_run = newest_run(cut_too_fine)
    path = start(strategy=["fixed", "paragraph", "none"], words=[2, 13])
    assert api.get(path).json()["progress"] == {"done": 0, "total": 5}
    work()
    found = api.get(path).json()
    assert (found["status"], found["progress"]["done"]) == ("completed", 5)
    assert newest_run(cut_too_fine) == live_run
    assert cut_too_fine.pipelines.count() == 1

    by_number = {variant["number"]: variant for variant in found["variants"]}
    best = by_number[found["recommended"]]
    [whole] = [each for each in found["variants"] if each["config"]["chunking"]["strategy"] == "none"]
    assert best["config"]["chunking"]["words"] == 13
    assert whole["quality"] == best["quality"] == 1
    assert whole["characters"] > best["characters"]
    assert (best["efficient"], whole["efficient"]) == (True, False)
    assert best["leads"]["search"]["p_value"] < best["leads"]["search"]["corrected_p_value"] < 0.05
    assert best["seconds"] > 0
    assert "times as much text" in found["advice"]

    for _double_click in range(2):
        assert api.post(f"{path}/variants/{best['number']}/promote", json={}).status_code == 200
    work()
    assert cut_too_fine.pipelines.count() == 2
    assert newest_run(cut_too_fine).pipeline_config["config"] == best["config"]


def test_a_worse_variant_is_neither_recommended_nor_promoted(catalogue, start, api, work):
    path = start(strategy=["fixed"], words=[2])
    work()
    found = api.get(path).json()
    assert found["recommended"] is None
    assert found["advice"].startswith("Keep the live pipeline")
    assert api.post(f"{path}/variants/1/promote", json={}).status_code == 409
    assert catalogue.pipelines.count() == 1


def test_variants_run_one_at_a_time_and_leave_the_slot_free(catalogue, start, api, work, upload):
    first, second = start(words=[30, 60]), start(words=[90])
    work(limit=3)
    assert api.post("/admin/evaluation/run", json={}).status_code == 202
    upload(catalogue, {"katalog-0.md": "Leer."})
    while work(limit=1):
        assert Run.objects.filter(variant=True, status__in=RETRIEVING).count() <= 1
    variants = [variant for path in (first, second) for variant in api.get(path).json()["variants"]]
    assert [variant["metrics"]["recall_at_5"] for variant in variants] == [1] * 5
    assert newest_run(catalogue).metrics["recall_at_5"] == 0.75
    assert api.post(f"{first}/variants/1/promote", json={}).status_code == 409


@pytest.mark.parametrize("ending", ["cancel", "delete"])
def test_ending_one_experiment_lets_the_next_begin(catalogue, start, api, work, ending):
    first, second = start(words=[30, 60]), start(words=[90])
    work(only="experiments.")
    if ending == "cancel":
        assert api.post(f"{first}/cancel").json()["status"] == "cancelled"
        assert api.post(f"{first}/cancel").status_code == 409
    else:
        assert api.delete(first).status_code == 204
    work()
    assert api.get(second).json()["status"] == "completed"
    assert Run.objects.filter(variant=True, status="cancelled").count() == 1


def test_a_cancelled_reference_gives_no_recommendation(cut_too_fine, start, api, work):
    path = start(words=[13])
    work(only="experiments.")
    api.post(f"/api/v1/runs/{Run.objects.get(variant=True).pk}/cancel")
    work()
    found = api.get(path).json()
    assert (found["status"], found["recommended"]) == ("completed", None)
    assert "The reference has no figures" in found["advice"]


@pytest.mark.parametrize(
    ("body", "said"),
    [
        ({}, "at least one setting"),
        ({"grid": {"fusion": ["ranks"], "overlap": [1, 2]}}, "at least one setting"),
        ({"grid": {"colour": ["red"]}}, "colour cannot be varied"),
        ({"grid": {"words": 100}}, "grid.words"),
        ({"grid": {"words": [[1]]}}, "words: Enter a whole number"),
        ({"grid": {"ranker": ["stranger/model"]}}, "ranker: Choose one of"),
        ({"grid": {"words": list(range(100, 149))}}, "at most 48"),
        ({"grid": {"words": [*range(1, 100)], "candidates": [*range(1, 100)]}}, "at most 48"),
        ({"grid": {"prompt": ["Be brief."]}}, "Have the answers graded"),
        ({"pipelines": ["absent"]}, "no pipeline absent"),
    ],
)
def test_a_bad_grid_is_refused_with_its_cause(product, api, body, said):
    use_keywords(product)
    reply = api.post(f"{P}/experiments", json=body)
    assert reply.status_code == 400
    assert said in reply.json()["detail"]


def test_an_experiment_needs_documents(asked, api):
    assert "Upload documents" in api.post(f"{P}/experiments", json={"grid": {"words": [9]}}).json()["detail"]


def test_experiments_are_listed_and_renamed(catalogue, start, api):
    assert api.patch(start(words=[30]), json={"name": "Sizes"}).status_code == 200
    [listed] = api.get(f"{P}/experiments").json()["results"]
    assert (listed["name"], listed["progress"]) == ("Sizes", {"done": 0, "total": 2})


def test_the_admin_goes_from_the_form_to_a_new_live_pipeline(cut_too_fine, web, web_as, work):
    assert 'value="fixed"' in web.get("/admin/experiments/add/").text
    typed = {"name": "<i>Größen</i>", "strategy": ["fixed"], "ranker": ["none"]}
    assert "Enter whole numbers" in web.post("/admin/experiments/add/", typed | {"words": "1,000"}).text
    running = web.post("/admin/experiments/add/", typed | {"words": "2; 13 "}, follow=True).text
    assert "hx-trigger" in running
    work()
    path = f"/admin/experiments/{Experiment.objects.get().pk}/"
    finished = web.get(path).text
    assert "Recommended" in finished
    assert "every 2s" not in finished
    assert "<i>" not in finished + web.get("/admin/experiments/").text
    assert "Make live" not in web_as("avs-editor").get(path).text
    web.post(f"{path}variants/1/promote/")
    assert cut_too_fine.pipelines.get(live=True).config["chunking"]["words"] == 13


def test_deleting_a_product_does_not_hold_up_another(
    catalogue, start, api, actor, upload, work, make_question
):
    other = use_keywords(create_product(actor, "other", "Other", "de"))
    make_question(other, "Wo ist die Kantine?", {"document": "a.md"})
    upload(other, {"a.md": "Die Kantine ist oben."})
    work()
    api.put(f"{P}/baseline", json={"run_id": str(newest_run(catalogue).pk)})
    start(words=[30])
    waiting = api.post("/api/v1/products/other/experiments", json={"grid": {"words": [30]}}).json()["id"]
    work(only="experiments.")
    assert api.delete(P).status_code == 204
    work(later=True)
    assert Experiment.objects.get(pk=waiting).status == "completed"


@pytest.fixture
def chatbots(asked, peer, api, work):
    """The live chatbot finds six of the prices, and the saved one all."""

    def reply(body):
        item = body["question"].rstrip("?").split()[-1]
        return {"passages": [{"text": price_of(item)}] if item in ITEMS[: body["knows"]] else []}

    peer.reply = reply
    for slug, knows in (("bot", 6), ("better", 20)):
        request = {"question": "{{question}}", "knows": knows}
        made = api.post(
            f"{P}/pipelines", json={"slug": slug, "kind": "http", "url": peer.url, "request": request}
        )
        assert made.status_code == 201, made.content
    assert api.post(f"{P}/pipelines/bot/promote", json={"force": True}).status_code == 200
    work()
    return asked


def test_two_chatbots_are_compared_without_any_document(chatbots, web, api, work):
    form = web.get("/admin/experiments/add/").context["form"]
    untouched = {field.name: field.value() for field in form if field.value()}
    better = chatbots.pipelines.get(slug="better")
    page = web.post("/admin/experiments/add/", untouched | {"pipelines": [better.pk]})
    assert page.status_code == 302, page.context["form"].errors
    work()
    assert "Recommended" in web.get(page.url).text
    path = f"{P}/experiments/{Experiment.objects.get().pk}"
    found = api.get(path).json()
    assert [(each["label"], each["quality"]) for each in found["variants"]] == [("better", 1), ("bot", 0.3)]
    assert api.post(f"{path}/variants/1/promote", json={}).json()["slug"] == "better"
    assert api.post(f"{P}/rollback").json()["slug"] == "bot"


def test_the_built_in_search_is_tried_against_a_live_chatbot(chatbots, upload, start, api, work):
    upload(chatbots, {"katalog.md": "\n\n".join(map(price_of, ITEMS))})
    work()
    path = start(retriever=["bm25"], ranker=[None], strategy=["paragraph"], words=[13])
    work()
    found = api.get(path).json()
    assert (found["recommended"], [each["kind"] for each in found["variants"]]) == (1, ["builtin", "http"])
    assert api.post(f"{path}/variants/1/promote", json={}).json()["kind"] == "builtin"


def test_a_later_run_without_answers_does_not_let_bad_answers_go_live(catalogue, claude, api, work, evaluate):
    use_graders(catalogue, "grounded-values")
    claude.respond = lambda call: message("99 Euro" if "Rate frei" in call.system else "Laut Liste.")
    body = {"grid": {"prompt": ["Rate frei."]}, "include_generation": True}
    pk = api.post(f"{P}/experiments", json=body).json()["id"]
    work()
    evaluate(catalogue)
    refused = api.post(f"{P}/experiments/{pk}/variants/1/promote", json={})
    assert refused.status_code == 409
    assert "rose from 0.000 to 1.000" in refused.json()["detail"]


def test_a_promotion_sees_what_happened_while_it_waited(chatbots, actor, api):
    first, second = (chatbots.pipelines.get(slug="better") for _click in range(2))
    deleted = chatbots.pipelines.get(slug="default")
    promote(actor, first, force=True)
    promote(actor, second, force=True)
    assert second.live
    api.delete(f"{P}/pipelines/default")
    with pytest.raises(Conflict, match="has been deleted"):
        promote(actor, deleted, force=True)
