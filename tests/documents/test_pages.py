import random

import pytest
from django.core.files.uploadedfile import SimpleUploadedFile
from django.db import connection
from django.test.utils import CaptureQueriesContext
from selectolax.lexbor import LexborHTMLParser

from documents import layout
from documents.layout import Layout
from documents.models import Document, Product
from tests.documents import samples

QUOTE = "Der Basistarif kostet monatlich 49 Euro <b>netto</b>."


def shown(client, url, selector, **query):
    response = client.get(url, query)
    assert response.status_code == 200
    return [node.text().strip() for node in LexborHTMLParser(response.text).css(selector)]


def viewer(name):
    return f"/admin/documents/{Document.with_deleted.get(name=name).pk}/"


def test_upload_page_reports_each_failure(web, product, work):
    files = [SimpleUploadedFile("a.md", b"Text"), SimpleUploadedFile("b.xls", b"x")]
    url = web.post("/admin/documents/upload/", {"file": files}).url
    assert "0 of 2" in web.get(url).text
    work(only="documents.")
    (failure,) = LexborHTMLParser(web.get(url).text).css("#upload-report li")
    assert failure.text().startswith("b.xls: This file type is not supported.")


def test_list_filters_and_acts_on_several_documents_as_one_change(web, product, upload):
    upload(product, {"a.md": "a", "b.md": "b", "c.md": "c", "d.md": ""})
    ids = list(Document.objects.filter(name__in=["a.md", "b.md"]).values_list("pk", flat=True))
    web.post("/admin/documents/change/", {"action": "off", "document": ids})
    web.post("/admin/documents/change/", {"action": "delete", "document": ids[:1]})

    def names(**query):
        return shown(web, "/admin/documents/", ".avs-name a", **query)

    assert Product.objects.get().corpus_version == 2
    assert len(names(status="off")) == len(names(status="deleted")) == 1
    assert (names(status="in_use"), names(status="failed")) == (["c.md"], ["d.md"])
    assert names(search="C.M", status="nonsense", upload="9" * 30) == ["c.md"]


@pytest.mark.parametrize("url", ["/admin/documents/", "/admin/documents/coverage/", "/admin/products/"])
def test_lists_make_a_constant_number_of_queries(web, product, upload, url):
    def queries(count):
        upload(product, {"corpus.jsonl": samples.corpus({str(n): f"Text {n}" for n in range(count)})})
        web.get(url)
        with CaptureQueriesContext(connection) as captured:
            assert web.get(url).status_code == 200
        return len(captured)

    assert queries(2) == queries(70)


def test_viewer_marks_evidence_and_keeps_markup_as_text(web, product, upload, make_question):
    upload(product, {"preise.md": f"Ein erster Satz steht hier. {QUOTE}\n\nEin zweiter Absatz folgt."})
    make_question(product, "Was kostet es?", QUOTE.upper())
    url = viewer("preise.md")
    assert shown(web, url, ".avs-text mark") == [QUOTE]
    assert len(shown(web, url, ".avs-block")) == 2
    assert shown(web, url, ".avs-found", quote="ZWEITER absatz") == ["zweiter Absatz"]


def test_viewer_opens_a_long_document_at_the_quote_or_the_page(web, product, upload, monkeypatch):
    monkeypatch.setattr(layout, "PART_CHARACTERS", 100)
    upload(product, {"a.pdf": samples.pdf(*(f"Hier steht der Satz Nummer {n}." for n in range(1, 41)))})
    url = viewer("a.pdf")
    assert shown(web, url, ".avs-found", quote="Nummer 33") == ["Nummer 33"]
    assert shown(web, url, '[data-label="Page 20"]', page=20) == ["Hier steht der Satz Nummer 20."]
    assert len(shown(web, url, ".avs-block", part="x", page="-1", copy=9)) < 10


def test_full_lines_of_a_pdf_are_joined_and_short_ones_and_table_rows_are_not():
    prose, row = "Wort " * 12 + "Ende", "Tarif " * 12 + "49"
    assert layout.unwrapped(f"Titel\n{prose}\nweiter\n{row}\nx") == f"Titel\n{prose} weiter\n{row}\nx"


def test_parts_show_every_word_once_with_the_right_marks(monkeypatch):
    monkeypatch.setattr(layout, "PART_CHARACTERS", 40)
    rng = random.Random(3)
    for _ in range(200):
        text = "".join(rng.choices("ab \n", k=rng.randint(20, 300)))
        pages, passages, edges = (sorted(rng.sample(range(len(text)), count)) for count in (3, 5, 2))
        shape = Layout(text, [0, *pages], passages)
        blocks = [block for part in shape.parts() for block in shape.blocks(part, [tuple(edges)], [])]
        pieces = [piece for block in blocks for piece in block.pieces]
        assert "".join("".join(piece.text for piece in pieces).split()) == "".join(text.split())
        marked = "".join(piece.text for piece in pieces if piece.evidence)
        assert "".join(marked.split()) == "".join(text[edges[0] : edges[1]].split())


def test_viewer_puts_back_switches_and_deletes(web, product, upload):
    upload(product, {"a.md": "alt"})
    upload(product, {"a.md": "neu"})
    url = viewer("a.md")
    assert shown(web, url, ".avs-block p", version=1) == ["alt"]
    web.post(f"{url}versions/1/use/")
    assert shown(web, url, ".avs-block p") == ["alt"]
    web.post(f"{url}switch/", {"active": "0"})
    assert not Document.objects.get().active
    web.post(f"{url}delete/")
    assert "not in use" in web.get(url).text
    assert Product.objects.get().corpus_version == 4


def test_coverage_names_the_documents_that_no_active_question_tests(api, web, product, upload, make_question):
    upload(
        product, {"quoted.md": QUOTE, **{f"{n}.md": n for n in ["named", "inactive", "irrelevant", "off"]}}
    )
    api.patch("/api/v1/products/handbook/documents/off.md", json={"active": False})
    make_question(product, "Eins?", QUOTE)
    make_question(product, "Zwei?", {"document": "named.md"}, {"document": "irrelevant.md", "grade": 0})
    make_question(product, "Drei?", {"document": "inactive.md"}, active=False)

    coverage = api.get("/api/v1/products/handbook/coverage").json()
    untested = ["inactive.md", "irrelevant.md"]
    assert (coverage["documents"], coverage["tested"]) == (4, 2)
    assert [document["id"] for document in coverage["results"]] == untested
    assert shown(web, "/admin/documents/coverage/", ".avs-name a") == untested
