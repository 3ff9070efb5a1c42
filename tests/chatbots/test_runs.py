import json
import threading
import time

import pytest

from accounts.models import AuditEntry
from evaluation.runs.models import Run
from pipelines.models import Pipeline
from pipelines.outside.config import HttpConfig
from pipelines.outside.replies import read_reply

P = "/api/v1/products/handbook"
SECRET = "Bearer s3cret-value"
RIGHT = {"document": "urlaub.pdf", "text": "Alle haben dreißig Tage Urlaub im Jahr.", "chunk_id": 7}
WRONG = {"document": "kantine.pdf", "text": "Freitags gibt es Fisch."}


@pytest.fixture(autouse=True)
def no_pauses(monkeypatch):
    monkeypatch.setattr("pipelines.outside.search.FIRST_PAUSE", 0)


@pytest.fixture
def connect(product, make_question, api, peer):
    make_question(
        product, 'Wie viel "Urlaub" {{top_k}}?', {"document": "urlaub.pdf", "quote": "dreißig Tage Urlaub"}
    )

    def create(**settings):
        body = {"slug": "bot", "kind": "http", "url": peer.url, "headers": {"Authorization": SECRET}}
        reply = api.post(f"{P}/pipelines", json=body | settings)
        assert reply.status_code == 201, reply.text
        assert api.post(f"{P}/pipelines/bot/promote", json={"force": True}).status_code == 200

    return create


@pytest.fixture
def run(api, work):
    def start(**options):
        run_id = api.post("/admin/evaluation/run", json=options).json()["run_id"]
        work()
        return api.get(f"/admin/evaluation/status/{run_id}").json()

    return start


def test_the_chatbot_is_asked_afresh_and_scored(connect, peer, run):
    connect(request={"q": {"text": "Frage: {{question}}"}, "k": "{{top_k}}"})
    peer.reply = lambda body: {"passages": [WRONG, RIGHT]}
    assert [run()["metrics"]["mrr"] for _ in range(2)] == [0.5, 0.5]
    assert len(peer.received) == 2
    headers, body = peer.received[0]
    assert headers["Authorization"] == SECRET
    assert json.loads(body) == {"q": {"text": 'Frage: Wie viel "Urlaub" {{top_k}}?'}, "k": 10}


def test_the_headers_are_never_shown(connect, peer, run, api, web):
    connect()
    peer.reply = lambda body: {"passages": [], "echo": peer.received[-1][0]}
    run()
    pk = Pipeline.objects.get(slug="bot").pk
    pages = [api.get(f"{P}/pipelines"), api.post(f"{P}/pipelines/bot/test", json={})]
    pages += [web.get(f"/admin/pipelines/{pk}/"), web.get(f"/admin/pipelines/chatbots/{pk}/")]
    assert {page.status_code for page in pages} == {200}
    stored = str([*Run.objects.values(), *AuditEntry.objects.values()])
    assert "s3cret" not in "".join(page.text for page in pages) + stored


def test_expressions_and_names_map_any_shape(connect, peer, run, api):
    connect(
        passages="data.hits",
        text="body",
        document="meta.source",
        answer="data.reply",
        tool_calls="data.calls[].{name: tool, arguments: args}",
        answer_request={"chat": "{{question}}"},
        strip_folders=True,
        document_names={"doc-1.pdf": "urlaub.pdf"},
    )
    hit = {"body": RIGHT["text"], "meta": {"source": "C:\\files\\doc-1.pdf"}}
    peer.reply = lambda body: {"data": {"hits": [hit], "reply": "30", "calls": [{"tool": "t", "args": {}}]}}
    ended = run(include_generation=True)
    (result,) = api.get(f"/api/v1/runs/{ended['run_id']}/results").json()["results"]
    assert (result["rank"], result["answer"]) == (1, "30")
    assert result["tool_calls"] == [{"name": "t", "arguments": {}}]
    assert list(json.loads(peer.received[0][1])) == ["chat"]


@pytest.mark.parametrize(
    ("reply", "calls", "cause"),
    [
        (503, 3, "status 503"),
        (401, 1, "status 401"),
        ({"hits": []}, 1, "no list of passages"),
        ({"passages": [{"content": "x"}]}, 1, "cannot be checked"),
        ({"passages": ["x" * 6 * 2**20]}, 1, "larger than"),
    ],
)
def test_a_broken_chatbot_fails_the_run_and_someone_is_told(
    connect, peer, run, api, web, mailoutbox, reply, calls, cause
):
    connect()
    peer.reply = lambda body: {"passages": [RIGHT]}
    run()
    peer.received.clear()
    peer.reply = lambda body: reply
    failed = run()
    assert (failed["status"], failed["metrics"], len(peer.received)) == ("failed", None, calls)
    assert cause in failed["error"]
    assert api.get("/admin/evaluation/latest").json()["stale"] is True
    assert len(mailoutbox) == 1


def test_nothing_retrieved_is_a_miss(connect, run):
    connect()
    assert run()["metrics"]["recall_at_5"] == 0


def test_concurrency_is_used_and_bounded(connect, peer, run, product, make_question):
    for number in range(11):
        make_question(product, f"Frage {number}?", {"document": f"{number}.pdf"})
    connect(concurrency=3)
    inside, most, together = [], [], threading.Barrier(3)

    def reply(body):
        inside.append(1)
        together.wait(20)
        time.sleep(0.02)
        most.append(len(inside))
        inside.pop()
        return {"passages": [RIGHT, {"document": f"{body['question'][6:-1]}.pdf"}]}

    peer.reply = reply
    assert (run()["metrics"]["recall_at_5"], max(most)) == (1, 3)


def test_a_reported_change_starts_a_run(connect, api, work):
    connect()
    work()
    assert api.post(f"{P}/changes", json={"documents": ["neu.pdf"]}).status_code == 202
    work()
    assert api.get("/admin/evaluation/latest").json()["trigger"] == "upload"


def test_a_reported_document_gets_the_name_that_its_passages_get(connect, peer, run, api, work):
    connect(strip_folders=True, document_names={"doc-9": "kantine.pdf"})
    peer.reply = lambda body: {"passages": [RIGHT]}
    run()
    peer.reply = lambda body: {"passages": [WRONG | {"document": "/data/doc-9"}] * 5 + [RIGHT]}
    api.post(f"{P}/changes", json={"documents": ["/data/doc-9"]})
    work()
    run_id = api.get("/admin/evaluation/latest").json()["run_id"]
    compared = api.get(f"/api/v1/runs/{run_id}/comparison").json()
    assert compared["changed_documents"] == compared["regressed"][0]["displaced_by"] == ["kantine.pdf"]


@pytest.mark.parametrize(
    ("page", "pages"), [(3, (3,)), (3.0, (3,)), (["3", 4], (3, 4)), (True, ()), ("iv", ())]
)
def test_pages_are_read_as_systems_write_them(page, pages):
    assert read_reply(HttpConfig(), {"passages": [{"page": page}]}, answers=False).passages[0].pages == pages


def test_secrets_do_not_follow_a_pipeline_to_another_address(product, api, peer):
    api.post(
        f"{P}/pipelines", json={"slug": "bot", "kind": "http", "url": peer.url, "headers": {"X-Key": "k"}}
    )
    moved = {"url": f"{peer.url}2"}
    assert "headers" in api.patch(f"{P}/pipelines/bot", json=moved).json()["fields"]
    assert (
        api.patch(f"{P}/pipelines/bot", json={"answer_url": "https://elsewhere.example/"}).status_code == 400
    )
    assert api.patch(f"{P}/pipelines/bot", json=moved | {"headers": {}}).status_code == 200
    assert Pipeline.objects.get(slug="bot").secret_headers == ""


def test_the_live_pipelines_headers_can_be_renewed(connect, peer, run, api):
    connect()
    assert api.put(f"{P}/pipelines/bot/headers", json={"headers": {"X-Key": "new"}}).status_code == 204
    run()
    assert peer.received[0][0]["X-Key"] == "new"
    assert "Authorization" not in peer.received[0][0]


@pytest.mark.parametrize(
    "setting",
    [
        {"url": "ftp://chatbot.example"},
        {"request": {"q": "fixed"}},
        {"passages": "a[["},
        {"passages": "|".join(["[@,@][]"] * 30)},
        {"answer": "join(answer, passages)"},
        {"concurrency": 500},
        {"document_names": {"a": 1}},
        {"headers": {"Host": "other"}},
        {"headers": ["a"]},
        {"preset": "unknown"},
    ],
)
def test_a_bad_setting_is_named(product, api, setting):
    body = {"slug": "bot", "kind": "http", "url": "https://chatbot.example/ask"} | setting
    assert list(api.post(f"{P}/pipelines", json=body).json()["fields"]) == list(setting)


def test_the_admin_tests_and_then_connects(product, make_question, web, peer, run):
    make_question(product, "Wie viel Urlaub?", {"document": "urlaub.pdf"})
    peer.reply = lambda body: {"passages": [WRONG, RIGHT | {"document": "u.pdf"}]}
    path = "/admin/pipelines/chatbots/add/"
    form = {field.name: field.value() or "" for field in web.get(path).context["form"]}
    form |= {"url": peer.url, "headers": f"Authorization: {SECRET}", "document_names": "u.pdf -> urlaub.pdf"}
    assert "Found at rank 2" in web.post(path, form | {"test": "passages"}).text
    assert not Pipeline.objects.filter(kind="http").exists()
    assert web.post(path, form).status_code == 302
    assert (run()["pipeline"], peer.received[-1][0]["Authorization"]) == ("chatbot", SECRET)


def test_a_search_that_someone_waits_for_asks_a_failing_chatbot_once(connect, peer, api):
    connect(retries=3)
    peer.reply = lambda body: 502
    reply = api.post(f"{P}/search", json={"question": "Urlaub?"})
    assert (reply.status_code, len(peer.received)) == (503, 1)
    peer.reply = lambda body: {"passages": [RIGHT]}
    assert api.post(f"{P}/search", json={"question": "Urlaub?"}).json()["retrieved"][0]["chunk_id"] == "7"
    assert peer.received[-1][0]["Authorization"] == SECRET
