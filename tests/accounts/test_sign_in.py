import re
from datetime import timedelta

import pytest
from django.core.exceptions import ValidationError
from django.test import RequestFactory
from django.utils import timezone

from accounts.demo import sign_in_link
from accounts.links import Purpose, issue_link, use_link
from accounts.models import Attempts, AuditEntry, Link
from accounts.passwords import check_credentials
from accounts.throttling import client_network
from tenants.errors import Throttled
from tests.fixtures.clients import TenantClient
from tests.fixtures.identity import PASSWORD, add_member, choose_password, follow_link, is_signed_in, sign_in
from tests.service import wait_for


@pytest.fixture
def ada(tenant):
    return add_member()


def test_the_address_may_be_typed_in_any_case(ada, stranger):
    assert sign_in(stranger, " Ada@Example.ORG ")["Location"] == "/admin/"
    assert is_signed_in(stranger)
    assert AuditEntry.objects.get(action="session.start").actor == ada.email
    stranger.post("/admin/logout/")
    assert not is_signed_in(stranger)


@pytest.mark.parametrize("wrong", [{"email": "bob@example.org"}, {"password": "something else"}])
def test_a_wrong_address_and_a_wrong_password_look_the_same(ada, stranger, wrong):
    assert "address or the password is wrong" in sign_in(stranger, **wrong).text
    assert not is_signed_in(stranger)


def test_a_password_works_only_at_its_own_site(ada, other_tenant):
    elsewhere = TenantClient(other_tenant)
    sign_in(elsewhere)
    assert not is_signed_in(elsewhere)


@pytest.mark.parametrize(
    ("wanted", "reached"),
    [
        ("/admin/users/", "/admin/users/"),
        ("https://elsewhere.example/", "/admin/"),
        ("//elsewhere.example/", "/admin/"),
        ("/%5Celsewhere.example/", "/admin/"),
        ("users", "/admin/"),
    ],
)
def test_the_next_page_is_always_one_of_ours(ada, stranger, wanted, reached):
    assert sign_in(stranger, path=f"/admin/login/?next={wanted}")["Location"] == reached


def test_forms_need_their_csrf_token(ada, stranger):
    stranger.handler.enforce_csrf_checks = True
    reply = sign_in(stranger)
    assert reply.status_code == 403
    assert "form has expired" in reply.json()["detail"]


def test_five_wrong_passwords_stop_that_address_for_a_while(ada, stranger, tenant):
    assert [sign_in(stranger, password="guess").status_code for _ in range(5)] == [200] * 5
    refused = sign_in(stranger)
    assert refused.status_code == 429
    assert 0 < int(refused["Retry-After"]) <= 900
    assert sign_in(stranger, headers={"X-Forwarded-For": "192.0.2.9"}).status_code == 429
    assert sign_in(TenantClient(tenant), REMOTE_ADDR="192.0.2.9").status_code == 302
    Attempts.objects.update(ends_at=timezone.now())
    assert sign_in(stranger).status_code == 302


def test_guesses_from_many_addresses_are_limited_per_account(ada):
    for number in range(30):
        with pytest.raises(ValidationError):
            check_credentials(ada.email, "guess", f"192.0.2.{number}")
    with pytest.raises(Throttled):
        check_credentials(ada.email, PASSWORD, "192.0.2.99")


def test_right_passwords_are_not_counted(ada):
    assert [check_credentials(ada.email, PASSWORD, "192.0.2.1") for _ in range(7)] == [ada] * 7


def test_parallel_guesses_get_no_extra_turns(race):
    add_member()
    outcomes = race(*[lambda: check_credentials("ada@example.org", "guess", "192.0.2.1")] * 9)
    assert (
        sorted(type(outcome).__name__ for outcome in outcomes) == ["Throttled"] * 4 + ["ValidationError"] * 5
    )


@pytest.mark.parametrize(
    ("proxies", "forwarded", "network"),
    [
        (0, "192.0.2.1", "127.0.0.1"),
        (1, "198.51.100.1, 192.0.2.1", "192.0.2.1"),
        (1, "", "127.0.0.1"),
        (1, "2001:db8::1:2", "2001:db8::/64"),
        (1, "nonsense", "unknown"),
    ],
)
def test_only_our_own_proxies_are_believed(settings, proxies, forwarded, network):
    settings.AVS_PROXIES = proxies
    assert client_network(RequestFactory().get("/", headers={"X-Forwarded-For": forwarded})) == network


def test_a_sign_in_link_works_once(tenant):
    link = sign_in_link(tenant, "demo@example.org")
    first, path = follow_link(link)
    second, _ = follow_link(link)
    assert first.head(path).status_code == 405
    assert first.get(path)["Location"] == "/admin/"
    assert is_signed_in(first)
    assert second.get(path).status_code == 404
    assert not is_signed_in(second)


def test_the_demo_lets_an_operator_in_without_a_second_factor(tenant, settings):
    settings.AVS_DEMO = True
    client, path = follow_link(sign_in_link(None, "operator@example.org"))
    client.get(path)
    assert "Create a tenant" in client.get("/admin/").text
    settings.AVS_DEMO = False
    assert not is_signed_in(client)


def test_of_racing_requests_one_gets_a_link(race):
    key = issue_link(add_member(), Purpose.SIGN_IN).split("key=")[1]
    outcomes = race(*[lambda: use_link(key, Purpose.SIGN_IN)] * 6)
    assert outcomes.count(None) == 5


def test_a_link_serves_its_own_purpose_and_site_until_it_expires(ada, other_tenant):
    client, path = follow_link(issue_link(ada, Purpose.RESET))
    assert client.get(path).status_code == 200
    assert client.get(path.replace("reset", "sign-in")).status_code == 404
    assert TenantClient(other_tenant).get(path).status_code == 404
    Link.objects.update(expires_at=timezone.now() - timedelta(seconds=1))
    assert choose_password(client, path).status_code == 404


def test_a_reset_sets_the_password_and_ends_other_sessions(ada, stranger, tenant, mailoutbox):
    old_session = TenantClient(tenant)
    sign_in(old_session)
    known = stranger.post("/admin/forgotten/", {"email": "ADA@example.org"}, follow=True)
    unknown = stranger.post("/admin/forgotten/", {"email": "bob@example.org"}, follow=True)
    assert "If we know this address" in known.text
    assert "If we know this address" in unknown.text
    [email] = wait_for(lambda: mailoutbox, 10)
    client, path = follow_link(re.search(r"http\S+", email.body)[0])

    assert "too short" in choose_password(client, path, "short").text
    assert choose_password(client, path, "another fine phrase")["Location"] == "/admin/"
    assert is_signed_in(client)
    assert not is_signed_in(old_session)
    assert choose_password(stranger, path, "a third fine phrase").status_code == 404
    assert sign_in(stranger, password="another fine phrase").status_code == 302


def test_a_reset_email_arrives_although_the_mail_server_refused_it_once(ada, stranger, monkeypatch):
    monkeypatch.setattr("accounts.emails.PAUSES", (0, 0, 0))
    outcomes = [1, 1, ConnectionRefusedError()]

    def send(email):
        if isinstance(outcome := outcomes.pop(), OSError):
            raise outcome
        return outcome

    monkeypatch.setattr("accounts.emails.EmailMessage.send", send)
    stranger.post("/admin/forgotten/", {"email": "ada@example.org"})
    assert wait_for(lambda: outcomes == [1], 10)


def test_nobody_can_flood_a_mailbox(tenant, stranger):
    replies = [stranger.post("/admin/forgotten/", {"email": "bob@example.org"}) for _ in range(4)]
    assert [reply.status_code for reply in replies] == [302, 302, 302, 429]


def test_changing_the_password_needs_the_old_one_and_keeps_this_session(ada, stranger, tenant):
    elsewhere = TenantClient(tenant)
    for client in (stranger, elsewhere):
        sign_in(client)
    new = {"new_password": "another fine phrase", "repeated": "another fine phrase"}
    change = lambda **data: stranger.post("/admin/account/password/", new | data)  # noqa: E731
    assert "password is wrong" in change(password="guess").text
    assert "differ" in change(password=PASSWORD, repeated="a typing error").text
    assert change(password=PASSWORD).status_code == 302
    assert (is_signed_in(stranger), is_signed_in(elsewhere)) == (True, False)


def test_the_users_language_beats_the_browsers(web):
    turkish = {"Accept-Language": "tr"}
    assert web.get("/admin/account/", headers=turkish)["Content-Language"] == "tr"
    web.post("/admin/account/", {"language": "de"})
    del web.cookies["django_language"]
    assert web.get("/admin/account/", headers=turkish)["Content-Language"] == "de"


def test_pages_carry_the_content_security_policy(stranger):
    policy = stranger.get("/admin/login/")["Content-Security-Policy"]
    directives = dict(part.split(" ", 1) for part in policy.split("; "))
    assert directives["default-src"] == "'self'"
    assert directives["frame-ancestors"] == "'none'"
    assert "unsafe-inline" not in directives["script-src"]
