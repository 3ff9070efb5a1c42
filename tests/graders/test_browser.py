"""From a new judge to its verdicts, with real workers and a real browser."""

from playwright.sync_api import expect

from tests.fixtures.claude import KEY, ClaudeServer, message
from tests.fixtures.grading import PASSAGE
from tests.service import wait_for


def test_an_editors_judge_is_tried_used_by_a_worker_and_checked_by_keyboard(service, page):
    tenant = service.new_tenant()
    tenant.api("POST", "products", json={"slug": "shop", "name": "Shop", "language": "de"})
    tenant.api("PATCH", "settings", json={"anthropic_api_key": KEY})
    question = {"id": "q1", "question": "Miete?", "evidence": [{"document": "preise.md"}]}
    tenant.api("POST", "products/shop/questions", json=question)
    tenant.accept_invitation(page)

    with ClaudeServer(port=service.claude_port) as claude:
        failure = message({"reason": "Das ist eine Zusage.", "verdict": "fail"})
        claude.respond = lambda call: failure if "Geld zurück" in call.system else call.agree()
        page.goto(f"{tenant.url}/admin/graders/add/judge/")
        page.get_by_role("button", name="Another example").click()
        for name, text in {
            "name": "Zusagen",
            "options-criterion": "Verspricht die Antwort etwas?",
            "options-pass_means": "Nein.",
            "options-fail_means": "Ja.",
            "examples-1-answer": "Geld zurück",
            "examples-1-reason": "Eine Zusage.",
            "trial-answer": "Das Porto ist frei.",
        }.items():
            page.fill(f"[name={name}]", text)
        page.select_option("[name=examples-1-verdict]", "fail")
        page.locator("[name=try]").click()
        expect(page.locator("#trial")).to_contain_text("Das ist eine Zusage.", timeout=60_000)
        page.get_by_role("button", name="Save").click()
        page.wait_for_url("**/admin/graders/")

        results = [{"question_id": "q1", "retrieved": [PASSAGE], "answer": "14.500 TL"}]
        body = {"pipeline": "bot", "results": results, "include_generation": True}
        run = tenant.wait_for_run(tenant.api("POST", "products/shop/submissions", json=body).json()["run_id"])

    assert (run["grading_error"], run["grader_metrics"]["zusagen"]["failed"]) == (None, 1)
    page.goto(f"{tenant.url}/admin/runs/{run['run_id']}/")
    page.get_by_role("link", name="Read the answers").click()
    expect(page.locator("mark")).to_have_text("14.500 TL")

    wait_for(lambda: tenant.api("GET", "products/shop/review-queue").json()["count"])
    page.goto(f"{tenant.url}/admin/review/queue/zusagen/")
    page.keyboard.type("nFalscher Betrag 1\n")
    with page.expect_navigation():
        page.keyboard.press("1")
    [label] = tenant.api("GET", "products/shop/labels").json()["results"]
    assert (label["failed"], label["note"]) == (False, "Falscher Betrag 1")
