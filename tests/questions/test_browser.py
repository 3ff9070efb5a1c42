"""From a spreadsheet without evidence to scored questions, in a real browser against real workers."""

from axe_playwright_python.sync_playwright import Axe
from playwright.sync_api import expect

from tests.service import wait_for

PRICE = "Der Tarif Basis kostet 49 Euro im Monat."
REPAIR = "Eine Reparatur dauert höchstens 30 Tage."
SHEET = "Anliegen;Antwort\nWas kostet Basis?;49 Euro\nWie lange dauert eine Reparatur?;30 Tage\n"


def check(page):
    violations = Axe().run(page).response["violations"]
    assert [each["id"] for each in violations if each["impact"] in ("serious", "critical")] == []


def test_import_then_accept_by_keyboard_then_edit(service, page):
    customer = service.new_tenant()
    customer.api("POST", "products", json={"slug": "faq", "name": "FAQ", "language": "de"})
    customer.api(
        "POST", "products/faq/pipelines", json={"slug": "words", "retriever": "bm25", "ranker": None}
    )
    customer.api("POST", "products/faq/pipelines/words/promote", json={"force": True}).raise_for_status()
    files = [
        ("file", ("preise.md", f"Unsere Tarife im Überblick. {PRICE}")),
        ("file", ("service.md", REPAIR)),
    ]
    customer.api("POST", "products/faq/documents", files=files)
    wait_for(lambda: customer.api("GET", "products/faq").json()["corpus_version"])
    customer.accept_invitation(page)

    page.goto(f"{customer.url}/admin/questions/question/")
    page.get_by_role("link", name="Import from Excel").click()
    page.set_input_files("[name=file]", {"name": "f.csv", "mimeType": "text/csv", "buffer": SHEET.encode()})
    page.get_by_role("button", name="Show preview").click()
    page.get_by_label("Anliegen").select_option("question")
    page.get_by_role("button", name="Update the preview").click()
    expect(page.get_by_role("button", name="Import now")).to_be_visible(timeout=60_000)
    check(page)
    page.get_by_role("button", name="Import now").click()

    page.get_by_role("link", name="Without evidence (2)").click()
    for sentence in (PRICE, REPAIR):
        expect(page.locator(".question-offer").first).to_contain_text(sentence, timeout=120_000)
        check(page)
        with page.expect_navigation():
            page.keyboard.press("1")
    page.get_by_role("link", name="All questions").last.click()
    page.get_by_label("Select all on this page").check()
    expect(page.get_by_role("button", name="Deactivate")).to_be_visible()
    check(page)

    page.get_by_role("link", name="Was kostet Basis?").click()
    page.get_by_role("button", name="Add evidence").click()
    page.keyboard.type("service")
    page.get_by_label("Question", exact=True).fill("Wie lang dauert eine Reparatur")
    expect(page.get_by_text("A very similar question exists already")).to_be_visible(timeout=60_000)
    check(page)
    with page.expect_navigation():
        page.get_by_role("button", name="Save", exact=True).click()

    stored = customer.api("GET", "products/faq/questions").json()["results"]
    assert [[(piece["document"], piece["quote"]) for piece in each["evidence"]] for each in stored] == [
        [("preise.md", PRICE), ("service.md", None)],
        [("service.md", REPAIR)],
    ]
