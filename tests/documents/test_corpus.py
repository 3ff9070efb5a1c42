import random

from documents.corpus import Changes, changes_between, corpus_at, ever_had_documents
from documents.models import Document, Text
from documents.switching import delete_documents, roll_back, set_active
from documents.texts import load_texts, store_texts, text_hash

URL = "/api/v1/products/handbook"


def held(product, version=None):
    product.refresh_from_db()
    corpus = corpus_at(product, product.corpus_version if version is None else version)
    return {document.name: document.text_hash for document in corpus}


def test_every_past_corpus_can_be_rebuilt_after_random_changes(actor, product, upload):
    rng = random.Random(7)
    texts, versions, off, history = {}, {name: [] for name in "abc"}, set(), [{}]
    for _ in range(60):
        name, action = rng.choice("abc"), rng.choice(["upload", "upload", "switch", "delete", "back"])
        document = Document.with_deleted.filter(name=name).first()
        if action == "upload":
            text = rng.choice("xyz")
            upload(product, {name: text})
            versions[name] += [text] * (texts.get(name) != text)
            texts[name] = text
        elif action == "switch" and name in texts:
            set_active(actor, document, name in off)
            off ^= {name}
        elif action == "delete" and name in texts:
            delete_documents(actor, product, [document.pk])
            off.discard(name)
            del texts[name]
        elif action == "back" and versions[name]:
            index = rng.randrange(len(versions[name]))
            roll_back(actor, document, index + 1)
            texts[name] = versions[name][index]
        expected = {name: text_hash(text) for name, text in texts.items() if name not in off}
        history += [expected] * (expected != history[-1])
        assert (held(product), product.corpus_version) == (expected, len(history) - 1)

    assert [held(product, version) for version in range(len(history))] == history
    for _ in range(30):
        old, new = rng.sample(range(len(history)), 2)
        before, after = history[old], history[new]
        assert changes_between(product, old, new) == Changes(
            added=tuple(sorted(after.keys() - before.keys())),
            replaced=tuple(sorted(n for n in before.keys() & after.keys() if before[n] != after[n])),
            removed=tuple(sorted(before.keys() - after.keys())),
        )


def test_switching_rollback_and_deletion_through_the_api(api, product, upload):
    upload(product, {"a.md": "one"})
    upload(product, {"a.md": "two"})
    url = f"{URL}/documents/a.md"

    assert api.patch(url, json={"active": False}).json()["active"] is False
    assert held(product) == {}
    assert api.patch(url, json={"active": True, "version": 1}).json()["version"] == 1
    assert held(product) == {"a.md": text_hash("one")}
    assert api.patch(url, json={"version": 3}).json()["detail"] == "This document has no version 3."

    assert api.delete(url).status_code == 204
    assert (held(product), api.get(url).status_code, ever_had_documents(product)) == ({}, 404, True)
    assert api.get(f"{URL}/documents?status=deleted").json()["count"] == 1
    api.patch(url, json={"version": 2})
    assert api.get(url).json()["text"] == "two"


def test_failed_upload_does_not_bring_a_deleted_document_back(api, product, upload):
    upload(product, {"a.md": "one"})
    api.delete(f"{URL}/documents/a.md")
    upload(product, {"a.md": ""})
    assert held(product) == {}


def test_reported_change_counts_as_an_upload(api, product):
    assert api.post(f"{URL}/changes", json={"documents": ["new.pdf", " "], "event": "x"}).status_code == 202
    assert api.generic("POST", f"{URL}/changes").json()["corpus_version"] == 2
    assert changes_between(product, 0, 2).names == ["new.pdf"]
    assert changes_between(product, 1, 2).names == []
    assert not ever_had_documents(product)


def test_search_ignores_case_in_german_and_turkish(api, product, upload):
    upload(product, {"Übersicht (1).md": "a", "IŞIK.md": "b", "İzin.md": "c"})
    for search, name in [("(1) ÜBER", "Übersicht (1).md"), ("ışık", "IŞIK.md"), ("izin", "İzin.md")]:
        found = api.get(f"{URL}/documents", {"search": search}).json()["results"]
        assert [document["id"] for document in found] == [name]


def test_texts_are_stored_once_and_come_back_after_an_erasure(tenant):
    first, second, again = store_texts(['a "b" \\ ü', "nul \0 half \ud800", 'a "b" \\ ü'])
    assert first == again
    assert load_texts([first, second, "unknown"]) == {first: 'a "b" \\ ü', second: "nul   half ?"}
    Text.objects.update(content="")
    store_texts(['a "b" \\ ü'])
    assert load_texts([first, second]) == {first: 'a "b" \\ ü', second: ""}
