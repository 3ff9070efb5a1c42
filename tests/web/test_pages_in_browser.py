"""Every page that links lead to, on both sites. In German, whose words are the longest."""

from collections import deque
from urllib.parse import urlsplit

import pytest
from axe_playwright_python.sync_playwright import Axe
from django.conf import settings
from django.urls import resolve

from tests.fixtures.identity import PASSWORD, totp_code
from tests.service import wait_for

DESKTOP, PHONE = {"width": 1366, "height": 900}, {"width": 390, "height": 800}
DOWNLOADS = {"question-export", "question-template", "tenant-export"}
FACTS = {
    "Reisekostenabrechnungsrichtlinie_Außendienst_2026.md": "Ein Hotel darf 120 Euro je Nacht kosten.",
    "Preise.md": "Der Basistarif kostet monatlich 49 Euro.",
    "Urlaub.md": "Alle haben 30 Tage Urlaub im Jahr.",
}
QUESTIONS = ["Was darf ein Hotel kosten?", "Was kostet der Basistarif?", "Wie viele Tage Urlaub gibt es?"]
SERIOUS = """async (options) => (await axe.run({...options, resultTypes: ["violations"]})).violations
    .filter(found => ["serious", "critical"].includes(found.impact))
    .map(found => `${found.id} at ${found.nodes[0].target}`)"""
DARKEN = """() => {
    document.documentElement.classList.add("dark");
    document.getAnimations().filter(each => each instanceof CSSTransition).forEach(each => each.finish());
}"""
OVERFLOW = "document.documentElement.scrollWidth - document.documentElement.clientWidth"


def populate(customer):
    """Something for every page to show: a good run, a broken one, graded answers, an experiment."""

    def post(path, **options):
        response = customer.api("POST", path, **options)
        assert response.ok, response.text
        return response.json()

    def upload(files):
        accepted = post("products/faq/documents", files=[("file", each) for each in files.items()])
        wait_for(lambda: customer.api("GET", f"products/faq/uploads/{accepted['id']}").json()["finished"])

    def evaluate():
        customer.wait_for_run(post("/admin/evaluation/run", json={"product": "faq"})["run_id"])

    customer.api("PATCH", "settings", json={"eval_auto_after_upload": False})
    post("products", json={"slug": "faq", "name": "Auskunft", "language": "de"})
    post("products", json={"slug": "shop", "name": "Versand", "language": "tr"})
    post("products/faq/pipelines", json={"slug": "words", "retriever": "bm25", "ranker": None})
    post("products/faq/pipelines/words/promote", json={"force": True})
    upload(FACTS | {"Kantine.md": "Die Kantine öffnet um zwölf.", "Leer.md": " "})
    results = []
    for number, (question, (name, fact)) in enumerate(zip(QUESTIONS, FACTS.items(), strict=True)):
        evidence = [{"document": name, "quote": fact}]
        post("products/faq/questions", json={"id": f"q{number}", "question": question, "evidence": evidence})
        retrieved = [{"document": name, "text": fact}]
        results.append({"question_id": f"q{number}", "retrieved": retrieved, "answer": "Es sind 49 Euro."})
    evaluate()
    upload({"Preise.md": "Den Basistarif nennen wir auf Anfrage."})
    evaluate()
    submission = {"pipeline": "own", "results": results, "include_generation": True}
    customer.wait_for_run(post("products/faq/submissions", json=submission)["run_id"])
    experiment = post("products/faq/experiments", json={"grid": {"words": [50]}})
    post("products/faq/questions", json={"question": "Wann öffnet die Kantine?", "tags": ["essen"]})
    post("products/faq/inbox", json={"question": "Wo parke ich?", "answer": "Nirgends.", "comment": "Falsch"})
    post("channels", json={"name": "Redaktion", "kind": "email", "addresses": [customer.email]})
    path = f"products/faq/experiments/{experiment['id']}"
    wait_for(lambda: customer.api("GET", path).json()["status"] == "completed")


def tour(page, starts, urlconf):
    """Follows links from `starts`, and stops at one page of each route. Yields the route's name."""
    origin, waiting, seen = urlsplit(starts[0]).netloc, deque(starts), set(DOWNLOADS)
    while waiting:
        url = waiting.popleft()
        address = urlsplit(url)
        if address.netloc != origin or not address.path.startswith("/admin/"):
            continue
        name = resolve(address.path, urlconf).url_name
        if name not in seen or url in starts:
            seen.add(name)
            assert page.goto(url).ok, url
            waiting.extend(
                link for link in page.evaluate("[...document.links].map(a => a.href)") if link not in starts
            )
            yield name


class Inspector:
    def __init__(self, page):
        self.page, self.faults, self.visited = page, [], set()
        page.context.add_init_script(Axe().axe_script)
        page.on("pageerror", self.report)
        page.on("console", lambda line: line.type == "error" and self.report(line.text))
        page.on("request", self.check_host)

    def report(self, fault):
        self.faults.append(f"{urlsplit(self.page.url).path}: {fault}")

    def check_host(self, request):
        host = urlsplit(request.url).hostname
        if host and not request.is_navigation_request() and host != urlsplit(self.page.url).hostname:
            self.report(f"loads {request.url}")

    def inspect(self, name):
        self.visited.add(name)
        if name == "api-docs":
            self.page.locator(".opblock").first.wait_for()
        for finding in self.page.evaluate(SERIOUS, {}):
            self.report(finding)
        self.page.evaluate(DARKEN)
        for finding in self.page.evaluate(SERIOUS, {"runOnly": ["color-contrast", "link-in-text-block"]}):
            self.report(f"in the dark, {finding}")
        self.page.set_viewport_size(PHONE)
        if (overflow := self.page.evaluate(OVERFLOW)) > 0:
            self.report(f"{overflow} px too wide for a phone")
        self.page.set_viewport_size(DESKTOP)

    def walk(self, starts, urlconf):
        for name in tour(self.page, starts, urlconf):
            self.inspect(name)


@pytest.fixture
def inspector(browser):
    context = browser.new_context(locale="de-DE", viewport=DESKTOP)
    context.set_default_timeout(60_000)
    yield Inspector(context.new_page())
    context.close()


@pytest.fixture(scope="module")
def customer(service):
    customer = service.new_tenant()
    populate(customer)
    return customer


def test_pages_of_a_tenant(customer, inspector):
    page, admin = inspector.page, f"{customer.url}/admin/"
    inspector.walk([f"{admin}login/", customer.invitation], settings.ROOT_URLCONF)
    customer.accept_invitation(page)
    graded = customer.api("GET", "runs?pipeline=own").json()["results"][0]["run_id"]
    experiment = customer.api("GET", "products/faq/experiments").json()["results"][0]["id"]
    page.goto(f"{admin}pipelines/?product=faq")
    not_live = page.get_by_role("link", name="default").get_attribute("href").removeprefix("/admin/")
    # States that the first link of each kind does not lead to.
    starts = [
        "?product=faq",
        f"runs/{graded}/",
        not_live,
        "search/?question=Hotel",
        f"experiments/{experiment}/answers/",
        "review/queue/faithfulness/",
    ]
    inspector.walk([admin + path for path in starts], settings.ROOT_URLCONF)

    page.goto(f"{admin}questions/question/import/")
    table = {"name": "Fragen.csv", "mimeType": "text/csv", "buffer": b"Frage;Seite;Wer\nWann?;x;ich\n"}
    page.locator("input[type=file]").first.set_input_files(table)
    with page.expect_navigation():
        page.get_by_role("button", name="Vorschau anzeigen").click()
    inspector.inspect("question-preview")

    assert not inspector.faults, "\n".join(inspector.faults)
    far_from_the_menu = {"result", "run-answers", "document", "experiment", "alert", "channel"}
    assert far_from_the_menu <= inspector.visited


def test_pages_of_the_operators(service, customer, inspector):
    page = inspector.page
    page.goto(service.command("add_operator", "pages@example.org").strip())
    for field in page.locator("input[type=password]").all():
        field.fill(PASSWORD)
    with page.expect_navigation():
        field.press("Enter")
    page.fill("[name=code]", totp_code(page.inner_text("#seed")))
    with page.expect_navigation():
        page.press("[name=code]", "Enter")
    inspector.inspect("recovery-codes")
    inspector.walk([f"http://localhost:{service.port}/admin/"], settings.PUBLIC_SCHEMA_URLCONF)

    assert not inspector.faults, "\n".join(inspector.faults)
    assert {"tenant", "tenant-create", "tenant-restore", "users", "audit-log"} <= inspector.visited


def test_the_inspection_notices_faults(customer, inspector):
    inspector.page.goto(f"{customer.url}/admin/login/")
    inspector.page.evaluate("""() => {
        const button = document.createElement("button");
        button.style.cssText = "width: 900px; height: 40px; max-width: none";
        document.querySelector("form").append(button);
    }""")
    inspector.inspect("sign-in")
    assert "button-name" in inspector.faults[0]
    assert "too wide for a phone" in inspector.faults[-1]
