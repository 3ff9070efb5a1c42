"""An operator's first day, on the running service and in a real browser."""

import secrets

from axe_playwright_python.sync_playwright import Axe

from tests.fixtures.identity import PASSWORD, totp_code


def test_from_the_invitation_into_a_new_tenant(service, page):
    def press(label):
        findings = Axe().run(page).response["violations"]
        assert [found["id"] for found in findings if found["impact"] in ("serious", "critical")] == []
        with page.expect_navigation():
            page.locator(".avs-button", has_text=label).click()

    page.goto(service.command("add_operator", "kim@example.org").strip())
    for field in page.locator("input[type=password]").all():
        field.fill(PASSWORD)
    press("Save and sign in")
    page.fill("[name=code]", totp_code(page.inner_text("#seed")))
    press("Switch on")
    press("Continue")
    press("Create a tenant")
    slug = f"nord{secrets.token_hex(3)}"
    for name, value in {"name": "Nord AG", "slug": slug, "email": "chef@nord.example"}.items():
        page.fill(f"[name={name}]", value)
    press("Create a tenant")
    press("Continue")
    press("Enter the tenant")
    page.fill("[name=reason]", "Ticket 7")
    press("Create the link")
    press("Open the tenant")
    assert page.url == f"http://{slug}.localhost:{service.port}/admin/"
    assert "Your visit ends at" in page.inner_text("#sidebar")
