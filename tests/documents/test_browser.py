"""Dropping files and making a question from a selection, in a real browser against real workers."""

import pytest
from axe_playwright_python.sync_playwright import Axe
from playwright.sync_api import expect

from tests.documents import samples

SELECT = """piece => document.getSelection().setBaseAndExtent(piece.firstChild, 8, piece.firstChild, 60)"""


@pytest.fixture
def customer(service, page):
    customer = service.new_tenant()
    customer.accept_invitation(page)
    customer.api("POST", "products", json={"slug": "faq", "name": "FAQ", "language": "de"})
    page.goto(f"{customer.url}/admin/documents/")
    return customer


def serious_findings(page):
    violations = Axe().run(page).response["violations"]
    return [each["id"] for each in violations if each["impact"] in ("serious", "critical")]


def drop(page, paths):
    """As from a file manager. A DataTransfer made by a script cannot hold a folder."""
    devtools = page.context.new_cdp_session(page)
    data = {"items": [], "files": [str(path) for path in paths], "dragOperationsMask": 1}
    for kind in ("dragEnter", "dragOver", "drop"):
        devtools.send("Input.dispatchDragEvent", {"type": kind, "x": 700, "y": 400, "data": data})


def test_drop_is_one_upload_and_a_selection_becomes_a_question(customer, page, tmp_path):
    (tmp_path / "Regeln" / "alt").mkdir(parents=True)
    for name in ("Tabelle.xls", "Regeln/.DS_Store", *(f"Regeln/alt/Größe {n}.md" for n in range(199))):
        (tmp_path / name).write_text(f"Der Text von {name}.", encoding="utf-8")
    drop(page, tmp_path.iterdir())
    report = page.locator("#upload-report")
    expect(report).to_contain_text("199 new documents.", timeout=60_000)
    expect(report).to_contain_text("Tabelle.xls: This file type is not supported.")
    assert customer.api("GET", "products/faq/documents/Regeln/alt/Größe 7.md").status_code == 200
    assert customer.api("GET", "products/faq/documents").json()["count"] == 200
    assert customer.api("GET", "products/faq").json()["corpus_version"] == 1
    assert serious_findings(page) == []

    quote = "Der Basistarif kostet monatlich 49 Euro für Familien"
    file = {
        "name": "A.pdf",
        "mimeType": "application/pdf",
        "buffer": samples.pdf("Eins.", f"Preise. {quote}."),
    }
    page.set_input_files("input[type=file]", file)
    expect(report).to_contain_text("1 new document.", timeout=60_000)
    page.get_by_role("link", name="A.pdf").click()
    page.locator('[data-page="2"]').evaluate(SELECT)
    assert serious_findings(page) == []
    page.get_by_role("button", name="Make a question").click()
    page.locator("[name=question]").fill("Was kostet der Basistarif?")
    with page.expect_navigation():
        page.get_by_role("button", name="Save", exact=True).click()

    (piece,) = customer.api("GET", "products/faq/questions").json()["results"][0]["evidence"]
    assert (piece["document"], piece["quote"], piece["page"]) == ("A.pdf", quote, 2)
