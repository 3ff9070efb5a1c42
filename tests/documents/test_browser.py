"""Dropping files and making a question from a selection, in a real browser against real workers."""

import pytest
from axe_playwright_python.sync_playwright import Axe
from playwright.sync_api import expect

from tests.documents import samples

DROP = """() => {
    const dataTransfer = new DataTransfer();
    for (let n = 0; n < 199; n++) dataTransfer.items.add(new File([`Regel Nummer ${n}.`], `Größe ${n}.md`));
    dataTransfer.items.add(new File(["x"], "Tabelle.xls"));
    document.body.dispatchEvent(new DragEvent("drop", { dataTransfer, bubbles: true, cancelable: true }));
}"""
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


def test_drop_is_one_upload_and_a_selection_becomes_a_question(customer, page):
    page.evaluate(DROP)
    report = page.locator("#upload-report")
    expect(report).to_contain_text("199 new documents.", timeout=60_000)
    expect(report).to_contain_text("Tabelle.xls: This file type is not supported.")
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
