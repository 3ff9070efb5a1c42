"""A customer admin's way from the invitation to a trend, in German and without the API."""

import io

import pytest
from playwright.sync_api import expect
from xlsxwriter import Workbook

DOCUMENTS = {
    "Urlaub.md": "Alle Beschäftigten haben 30 Tage Urlaub im Jahr.",
    "Preisliste.txt": "Der Basistarif kostet monatlich 49 Euro.",
    "Kantine.md": "Die Kantine öffnet werktags um halb zwölf.",
}
SPREADSHEET = [
    ("Frage", "Dokument", "Zitat"),
    ("Wie viele Tage Urlaub habe ich?", "urlaub", "30 Tage Urlaub im Jahr"),
    ("Was kostet der Basistarif?", "preisliste", "kostet monatlich 49 Euro"),
    ("Wann öffnet die Kantine?", "Kantine.md", ""),
]
A_RUN = 120_000  # milliseconds; the first one loads the models


@pytest.fixture
def page(browser):
    context = browser.new_context(locale="de-DE")
    context.set_default_timeout(60_000)
    yield context.new_page()
    context.close()


def press(page, label):
    control = page.get_by_role("button", name=label).or_(page.get_by_role("link", name=label))
    with page.expect_navigation():
        control.first.click()


def choose(page, files):
    chosen = [
        {"name": name, "mimeType": "application/octet-stream", "buffer": content}
        for name, content in files.items()
    ]
    page.locator("input[type=file]").first.set_input_files(chosen)


def upload(page, documents):
    choose(page, {name: text.encode() for name, text in documents.items()})
    expect(page.locator("#upload-report")).to_contain_text("Upload abgeschlossen", timeout=A_RUN)


def workbook(rows):
    file = io.BytesIO()
    with Workbook(file) as book:
        sheet = book.add_worksheet()
        for number, row in enumerate(rows):
            sheet.write_row(number, 0, row)
    return file.getvalue()


def test_from_the_invitation_to_a_new_point_on_the_chart(service, page):
    customer = service.new_tenant()
    password = customer.accept_invitation(page)
    press(page, "Abmelden")
    page.get_by_label("E-Mail-Adresse").fill(customer.email)
    page.get_by_label("Passwort").fill(password)
    press(page, "Anmelden")

    steps = page.locator(".avs-steps h3")
    expect(steps).to_have_text(["Dokumente hinzufügen", "Testfragen hinzufügen", "Die Evaluation starten"])
    press(page, "Chatbot benennen und loslegen")
    page.get_by_label("Name").first.fill("Personalbüro")
    expect(page.get_by_label("Sprache der Dokumente")).to_have_value("de")
    press(page, "Produkt anlegen")

    press(page, "Übersicht")
    press(page, "Dokumente hochladen")
    upload(page, DOCUMENTS)
    expect(page.locator("#upload-report")).to_contain_text("3 neue Dokumente.")

    press(page, "Übersicht")
    expect(steps.first).to_contain_text("Erledigt")
    press(page, "Tabelle importieren")
    choose(page, {"Fragen.xlsx": workbook(SPREADSHEET)})
    press(page, "Vorschau anzeigen")
    expect(page.locator(".question-counts dd")).to_have_text(["3", "0", "0", "0"])
    press(page, "Jetzt importieren")

    press(page, "Übersicht")
    press(page, "Evaluation starten")
    overview = page.locator("#overview")
    figures = overview.locator(".avs-figure")
    expect(figures).to_have_text(["1,00", "1,00"], timeout=A_RUN)
    expect(overview.locator(".avs-panels h3")).to_have_text(["Recall@5", "MRR"])
    expect(overview).to_contain_text("3 von 3 Fragen gewertet")
    expect(overview).to_contain_text("Bei weniger als 20 gewerteten Fragen")
    points = overview.locator(".avs-chart").first.locator(".avs-point")
    expect(points).to_have_count(1)

    # This tab stays as it is, while a price list without the price is uploaded in another.
    page.evaluate("window.neverReloaded = true")
    other_tab = page.context.new_page()
    other_tab.goto(f"{customer.url}/admin/documents/")
    upload(other_tab, {"Preisliste.txt": "Unsere Tarife nennen wir auf Anfrage."})
    other_tab.close()
    expect(points).to_have_count(2, timeout=A_RUN)
    expect(figures).to_have_text(["0,67", "0,67"])
    expect(overview).to_contain_text("Kritisch")
    assert page.evaluate("window.neverReloaded")
