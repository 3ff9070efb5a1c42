import unicodedata

import pytest
from django.core.files.uploadedfile import SimpleUploadedFile
from django.db import connection
from django.test.utils import CaptureQueriesContext

from documents import limits
from documents.corpus import corpus_at, has_pending_upload
from documents.models import UploadItem
from documents.texts import load_texts
from documents.uploads import reading
from tenants.jobs import ATTEMPTS
from tenants.models import Job
from tests.documents import samples

URL = "/api/v1/products/handbook/documents"


@pytest.fixture
def send(api, product):
    def post(*files, **fields):
        return api.post(URL, {"file": [SimpleUploadedFile(*file) for file in files], **fields})

    return post


@pytest.fixture
def listed(api):
    return lambda field="status": {each["id"]: each[field] for each in api.get(URL).json()["results"]}


def texts(product):
    product.refresh_from_db()
    corpus = corpus_at(product, product.corpus_version)
    stored = load_texts(document.text_hash for document in corpus)
    return {document.name: stored[document.text_hash] for document in corpus}


def runs_woken():
    return Job.objects.filter(name="runs.start_due").count()


def test_upload_enters_the_corpus_whole_and_as_one_version(send, listed, product, work, monkeypatch):
    monkeypatch.setattr(reading, "SLICE_SECONDS", 0)
    assert send(("a.md", b"A"), ("b.txt", b"B")).status_code == 202
    work(1)
    assert listed() == {"a.md": "pending", "b.txt": "pending"}
    assert has_pending_upload(product)
    assert texts(product) == {}

    work(only="documents.")
    assert listed() == {"a.md": "ready", "b.txt": "ready"}
    assert texts(product) == {"a.md": "A", "b.txt": "B"}
    assert (product.corpus_version, runs_woken()) == (1, 1)
    assert not UploadItem.objects.exclude(data=None).exists()


def test_scanned_and_encrypted_files_fail_and_the_rest_goes_on(api, send, listed, product, work):
    files = ("scan.pdf", samples.pdf("")), ("locked.pdf", samples.encrypted_pdf())
    upload = send(*files, ("good.pdf", samples.pdf("Eins", "", "Drei"))).json()
    work(only="documents.")

    errors = listed("error")
    assert "scan" in errors["scan.pdf"]
    assert "encrypted" in errors["locked.pdf"]
    assert list(texts(product)) == ["good.pdf"]
    assert (listed("pages")["good.pdf"], listed("empty_pages")["good.pdf"]) == (3, [2])
    report = api.get(f"/api/v1/products/handbook/uploads/{upload['id']}").json()
    assert (report["finished"], report["added"], report["failed"]) == (True, 1, 2)


def test_same_content_changes_nothing(product, upload, listed):
    upload(product, {"a.md": "Größe\nzwei"})
    again = upload(product, {"a.md": "Größe\r\nzwei\r\n".encode("cp1252")})
    assert (product.corpus_version, again.corpus_version) == (1, None)
    assert listed("version") == {"a.md": 1}


def test_failed_version_leaves_the_last_one_in_use(product, upload, listed):
    upload(product, {"a.md": "one"})
    upload(product, {"a.md": ""})
    assert (listed(), texts(product), product.corpus_version) == ({"a.md": "failed"}, {"a.md": "one"}, 1)
    assert runs_woken() == 2, "a run that waited for the upload must be let go"

    upload(product, {"a.md": "two"})
    assert (listed(), listed("error"), listed("version")) == ({"a.md": "ready"}, {"a.md": None}, {"a.md": 2})


def test_later_upload_wins_though_it_was_read_first(send, listed, product, work):
    first = send(("a.md", b"old")).json()["id"]
    second = send(("a.md", b"new")).json()["id"]
    reading.read_upload(second)
    assert texts(product) == {}
    reading.read_upload(first)
    assert listed() == {"a.md": "pending"}
    work(only="documents.")
    assert (texts(product), listed()) == ({"a.md": "new"}, {"a.md": "ready"})


def test_archive_and_corpus_give_way_to_their_documents(send, listed, product, work, monkeypatch):
    monkeypatch.setattr(reading, "BATCH_DOCUMENTS", 2)
    corpus = samples.corpus({"1": "one", "2": "two", "3": "three", "4": " "})
    files = {"set/corpus.jsonl": corpus, "set/queries.jsonl": corpus, "hr/leave.md": "Leave"}
    send(("all.zip", samples.archive(files)))
    assert listed() == {"all.zip": "pending"}
    work(only="documents.")
    assert texts(product) == {"1": "one", "2": "two", "3": "three", "hr/leave.md": "Leave"}
    assert [name for name, status in listed().items() if status != "ready"] == ["4", "set/queries.jsonl"]
    assert product.corpus_version == 1


def test_corpus_with_a_bad_line_adds_nothing(product, upload, listed, monkeypatch):
    monkeypatch.setattr(reading, "BATCH_DOCUMENTS", 1)
    upload(product, {"corpus.jsonl": samples.corpus({"1": "a", "2": "b"}) + b"\n{"})
    assert listed("error") == {
        "corpus.jsonl": "Line 3 is not valid JSON. Each line must hold one whole document."
    }
    upload(product, {"corpus.jsonl": samples.corpus({"1": "a"})})
    assert listed() == {"1": "ready"}


def test_one_name_twice_is_ambiguous_only_with_different_content(send, listed, work):
    send(("a.md", b"1"), ("a.md", b"2"), ("b.md", b"1"), ("b.md", b"1"))
    work(only="documents.")
    assert listed() == {"a.md": "failed", "b.md": "ready"}


def test_ids_may_hold_slashes_dots_and_umlauts(api, send, work):
    name = "Verträge/v1.2/50% & mehr?.md"
    send(("x", b"Text"), path=unicodedata.normalize("NFD", name))
    work(only="documents.")
    found = api.get(f"{URL}/Vertr%C3%A4ge/v1.2/50%25%20%26%20mehr%3F.md").json()
    assert (found["id"], found["text"]) == (name, "Text")
    assert api.get(f"{URL}/other.md").status_code == 404


def test_file_that_keeps_killing_the_worker_fails_alone(send, listed, work):
    send(("killer.md", b"x"), ("fine.md", b"y"))
    Job.objects.update(attempts=ATTEMPTS)
    work(only="documents.")
    assert listed() == {"killer.md": "failed", "fine.md": "ready"}


def test_document_deleted_while_pending_stays_deleted(api, send, listed, work):
    send(("a.md", b"x"), ("b.md", b"y"))
    assert api.delete(f"{URL}/a.md").status_code == 204
    work(only="documents.")
    assert listed() == {"b.md": "ready"}


@pytest.mark.parametrize(
    ("limit", "value"),
    [
        ("MAX_FILES", 1),
        ("MAX_FILE_BYTES", 50),
        ("MAX_UPLOAD_BYTES", 50),
        ("MAX_ARCHIVE_FILES", 1),
        ("MAX_UNPACKED_BYTES", 5000),
    ],
)
def test_passing_a_limit_is_refused_at_once(send, listed, monkeypatch, limit, value):
    files = ("a.md", b"a"), ("b.zip", samples.archive({"1.md": "x" * 9000, "2.md": "y"}))
    with monkeypatch.context() as patch:
        patch.setattr(limits, limit, value)
        assert send(*files).status_code == 413
    assert listed() == {}
    assert send(*files).status_code == 202


def test_upload_without_files_is_refused(send):
    assert "a part named “file”" in send().json()["detail"]


def test_quota_counts_new_documents_but_not_new_versions(tenant, send, listed, product, upload):
    tenant.max_documents = 2
    tenant.save()
    upload(product, {"corpus.jsonl": samples.corpus({"a.md": "1", "b.md": "2"})})
    assert send(("c.md", b"3")).status_code == 413
    upload(product, {"a.md": "new", "more.zip": samples.archive({"c.md": "3"})})
    assert texts(product) == {"a.md": "new", "b.md": "2"}
    assert "quota" in listed("error")["more.zip"]


def test_storage_quota(tenant, send):
    tenant.max_storage_mb = 1
    tenant.save()
    assert send(("a.md", b"x" * 600_000)).status_code == 202
    assert send(("b.md", b"x" * 600_000)).status_code == 413


def test_queries_do_not_grow_with_a_corpus_file(product, upload):
    def queries(size):
        with CaptureQueriesContext(connection) as captured:
            upload(product, {"c.jsonl": samples.corpus({f"{size}-{n}": f"t {n}" for n in range(size)})})
        return sum("ANALYZE" not in query["sql"] and "search_path" not in query["sql"] for query in captured)

    assert queries(2) == queries(600)
    assert len(texts(product)) == 602
