"""Questions and the inbox through the API."""

import pytest

from accounts.models import AuditEntry
from questions.models import Question

QUESTIONS = "/api/v1/products/handbook/questions"
INBOX = "/api/v1/products/handbook/inbox"


def ids(api, query=""):
    return [each["id"] for each in api.get(f"{QUESTIONS}?{query}").json()["results"]]


def test_a_question_is_created_read_changed_and_deleted(api, product):
    created = api.post(QUESTIONS, json={"id": "2026/01", "question": " Was? ", "evidence": [{"quote": "x"}]})
    assert created.status_code == 201
    url = f"{QUESTIONS}/2026/01"
    read = api.get(url).json()
    assert read["question"] == "Was?"
    assert read["evidence"] == [{"document": None, "quote": "x", "chunk_id": None, "page": None, "grade": 1}]
    assert api.patch(url, json=read | {"tags": ["a"]}).json()["revision"] == 2
    assert [each["changes"] for each in api.get(f"{url}/history").json()["results"]] == [
        {"tags": [[], ["a"]]},
        {},
    ]
    assert (api.delete(url).status_code, api.get(url).status_code) == (204, 404)
    actions = AuditEntry.objects.filter(action__startswith="question").order_by("pk")
    assert [each.action for each in actions] == ["question.create", "question.change", "question.delete"]


@pytest.mark.parametrize(
    ("body", "cause"),
    [
        ({}, "missing"),
        ({"question": " "}, "missing"),
        ({"question": ["a"]}, "text"),
        ({"question": "x" * 4001}, "at most 4000"),
        ({"question": "a", "evidense": []}, "Unknown field"),
        ({"question": "a", "id": "import"}, "cannot be used"),
        ({"question": "a", "evidence": {"quote": "x"}}, "list"),
        ({"question": "a", "evidence": [{"grade": 2}]}, "needs a document"),
        ({"question": "a", "evidence": [{"quote": "x", "grade": -1}]}, "whole number"),
        ({"question": "a", "evidence": [{"quote": "x", "page": True}]}, "whole number"),
        ({"question": "a", "active": None}, "yes or no"),
        ({"question": "a", "record": [1]}, "object"),
    ],
)
def test_bad_fields_are_named(api, product, body, cause):
    reply = api.post(QUESTIONS, json=body)
    assert reply.status_code == 400
    assert cause in reply.json()["detail"]


def test_ids_are_unique_and_a_near_duplicate_is_pointed_out(api, product, make_question):
    first = make_question(product, "Wie lange dauert der Versand?")
    assert api.post(QUESTIONS, json={"id": first.key, "question": "Anders?"}).status_code == 409
    again = api.post(QUESTIONS, json={"question": first.question}).json()
    assert again["id"] != first.key
    assert [each["id"] for each in again["similar"]] == [first.key]
    assert api.get(f"{QUESTIONS}/similar", {"question": "wie lang dauert der versand"}).json()["count"] == 2
    assert api.get(f"{QUESTIONS}/similar", {"question": "Was kostet der Versand?"}).json()["count"] == 0


def test_a_stale_revision_overwrites_nothing(api, product, make_question):
    make_question(product, "Was?", id="1")
    assert api.patch(f"{QUESTIONS}/1", json={"question": "Meins?", "revision": 1}).status_code == 200
    reply = api.patch(f"{QUESTIONS}/1", json={"question": "Deins?", "revision": 1})
    assert (reply.status_code, reply.json()["revision"]) == (409, 2)
    assert Question.objects.get().question == "Meins?"


def test_search_and_filters(api, product, make_question, submit_rankings):
    make_question(product, "İade süresi?", {"document": "iade.md"}, id="a", tags=["tr"])
    make_question(product, "Welche Größe?", "Die Straße ist lang.", id="b")
    make_question(product, "Ohne?", id="c", active=False)
    for rankings in (["x.md", "iade.md"], ["iade.md"]):
        submit_rankings(product, {"a": rankings, "b": [{"text": "Anderes."}]}, live=True)
    found = {
        "search=iade+SÜRESI": ["a"],
        "search=strasse": ["b"],
        "search=document": [],
        "search=%25": [],
        "tag=tr": ["a"],
        "active=false": ["c"],
        "without_evidence=true": ["c"],
        "failing=true": ["b"],
        "failing=false&active=true": ["a"],
    }
    assert {query: ids(api, query) for query in found} == found
    assert [each["rank"] for each in api.get(f"{QUESTIONS}/a").json()["ranks"]] == [2, 1]


def test_bulk_actions_are_all_or_nothing(api, product, make_question):
    for key in "abc":
        make_question(product, f"{key}?", id=key, tags=["alt"])

    def bulk(keys, action, **more):
        return api.post(f"{QUESTIONS}/bulk", json={"ids": list(keys), "action": action, **more})

    assert bulk("ax", "delete").status_code == 400
    assert bulk("a", "add_tag").status_code == 400
    assert bulk("ab", "add_tag", tag="neu").json() == {"changed": 2}
    assert bulk("bc", "remove_tag", tag="neu").json() == {"changed": 1}
    bulk("b", "deactivate"), bulk("c", "delete")
    assert (ids(api, "tag=neu"), ids(api, "active=false"), ids(api)) == (["a"], ["b"], ["a", "b"])


def test_an_inbox_entry_becomes_a_test_question_once(api, product):
    posted = api.post(INBOX, json={"question": "wo paket", "answer": "Weiß nicht.", "comment": "Nutzlos"})
    assert posted.status_code == 201
    entry = f"{INBOX}/{posted.json()['id']}"
    assert api.patch(entry, json={"dismissed": True}).json()["status"] == "dismissed"
    assert api.get(f"{INBOX}?status=open").json()["count"] == 0
    assert api.post(f"{entry}/question", json={"evidence": [{}]}).status_code == 400
    made = api.post(f"{entry}/question", json={"tags": ["echt"]}).json()
    assert (made["question"], made["tags"]) == ("wo paket", ["echt"])
    assert api.get(entry).json()["question_id"] == made["id"]
    assert api.post(f"{entry}/question", json={}).status_code == 409
    assert api.delete(entry).status_code == 204
    assert ids(api) == [made["id"]]
