"""The search on real workers, and in a browser."""

import pytest

from tests.fixtures.pipelines import FACTS, SMALL, WORDS_ONLY
from tests.service import wait_for

P = "products/handbook"


@pytest.fixture(scope="module")
def customer(service):
    customer = service.new_tenant()
    customer.api("PATCH", "settings", json={"eval_auto_after_upload": False}).raise_for_status()
    customer.api("POST", "products", json={"slug": "handbook", "name": "Handbook", "language": "en"})
    customer.api("POST", f"{P}/pipelines", json={"slug": "words", **WORDS_ONLY})
    customer.api("POST", f"{P}/pipelines/words/promote", json={"force": True}).raise_for_status()
    files = [("file", each) for each in FACTS.items()]
    upload = customer.api("POST", f"{P}/documents", files=files).json()
    wait_for(lambda: customer.api("GET", f"{P}/uploads/{upload['id']}").json()["finished"])
    # A worker's first task imports its libraries, which can outlast a request on a busy machine.
    wait_for(lambda: customer.api("POST", f"{P}/search", json={"question": "warm"}).ok, 600)
    return customer


def test_marked_text_becomes_the_evidence(customer, page):
    customer.accept_invitation(page)
    page.goto(f"{customer.url}/admin/search/")
    page.get_by_role("searchbox").fill("How much paid holiday is there?")
    page.keyboard.press("Enter")
    page.locator(".search-text").first.evaluate(
        "text => getSelection().setBaseAndExtent(text.firstChild, 0, text.firstChild, 41)"
    )
    page.get_by_role("button", name="The marked text is the answer").click()
    page.get_by_text("is now a test question").wait_for()
    [question] = customer.api("GET", f"{P}/questions").json()["results"]
    assert question["evidence"][0]["quote"] == "Employees get thirty days of paid holiday"

    page.goto(f"{customer.url}/admin/pipelines/add/")
    assert page.get_by_label("Overlapping words").is_hidden()
    page.get_by_label("By a fixed number of words").check()
    assert page.get_by_label("Overlapping words").is_visible()


def test_the_search_answers_while_a_run_is_going_on(customer):
    customer.api("POST", f"{P}/pipelines", json={"slug": "slow", **SMALL})
    questions = [
        {
            "id": str(n),
            "question": f"Question {n}" + " and more" * 100,
            "evidence": [{"document": "leave.txt"}],
        }
        for n in range(2000)
    ]
    run = customer.api("POST", "/admin/evaluation/run", json={"pipeline": "slow", "questions": questions})
    status = f"/admin/evaluation/status/{run.json()['run_id']}"
    try:
        wait_for(lambda: customer.api("GET", status).json()["status"] == "running")
        found = customer.api("POST", f"{P}/search", json={"question": "canteen"}).json()
        assert found["retrieved"][0]["document"] == "office.txt"
        assert customer.api("GET", status).json()["status"] == "running"
    finally:
        customer.api("POST", f"runs/{run.json()['run_id']}/cancel")
