"""Single sign-on against an OpenID provider that the tests run on loopback."""

from urllib.parse import urlsplit

import pytest
import requests
from joserfc.jwk import RSAKey

from accounts import sso
from accounts.models import AuditEntry, IdentityProvider, Link, User
from tenants.models import Tenant
from tests.accounts.openid_provider import CLIENT_ID, CLIENT_SECRET, Provider
from tests.fixtures.clients import TenantClient
from tests.fixtures.identity import add_member, follow_link, is_signed_in

EVE = {"email": "Eve@example.org", "email_verified": True, "groups": ["staff", "avs-editor"]}


@pytest.fixture
def server(tenant):
    with Provider(tenant.url("/admin/login/sso/callback/")) as server:
        yield server


@pytest.fixture
def registration(server, tenant, settings):
    settings.AVS_OUTBOUND_ALLOW = ["127.0.0.1/32"]
    Tenant.objects.filter(pk=tenant.pk).update(granted_hosts=[urlsplit(server.issuer).netloc])
    return {"issuer": server.issuer, "client_id": CLIENT_ID, "client_secret": CLIENT_SECRET}


@pytest.fixture
def provider(api, registration):
    add_member()
    assert api.patch("/api/v1/sso", json=registration).status_code == 200
    return IdentityProvider.objects.get()


@pytest.fixture
def visit_provider(provider, server, tenant):
    """Goes as far as the provider's redirect. Returns the browser and the path that it is sent back to."""

    def visit(claims, subject="eve"):
        server.person = claims and {"sub": subject} | claims
        client = TenantClient(tenant)
        # The test client names no port, so it is first sent to the address that links use.
        moved = client.get("/admin/login/sso/?next=/admin/account/")["Location"]
        reply = requests.get(client.get(follow_link(moved)[1])["Location"], allow_redirects=False)
        return client, follow_link(reply.headers["Location"])[1]

    return visit


@pytest.fixture
def outcome(visit_provider):
    """The role after signing in, or else the page that says why not."""

    def sign_in(*args):
        client, path = visit_provider(*args)
        page = client.get(path, follow=True)
        return client.get("/api/v1/me").json().get("role") or page.text

    return sign_in


def test_groups_set_the_role_at_each_sign_in(outcome, stranger):
    assert "company account" in stranger.get("/admin/login/").text
    assert outcome(EVE) == "avs-editor"
    assert outcome(EVE | {"groups": ["avs-viewer", "/avs-admin"]}) == "avs-admin"
    assert outcome(EVE | {"groups": [], "realm_access": {"roles": ["avs-viewer"]}}) == "avs-viewer"
    assert "in no group" in outcome(EVE | {"groups": ["staff"]})
    assert User.objects.get(subject="eve").email == "eve@example.org"


@pytest.mark.parametrize(
    ("claim", "claims"),
    [
        ("", {"roles": "Redaktion"}),
        ("https://acme.example/teams", {"https://acme.example/teams": ["Redaktion", 7]}),
        ("access.avs.roles", {"access": {"avs": {"roles": ["Redaktion"]}}, "groups": ["Chefs"]}),
    ],
)
def test_a_tenant_maps_its_own_groups(claim, claims):
    provider = IdentityProvider(groups_claim=claim, editor_groups=["Redaktion"], admin_groups=["Chefs"])
    assert sso.role_from(provider, claims) == "avs-editor"


def test_only_a_verified_address_joins_an_existing_account(outcome):
    eve = add_member("eve@example.org", "avs-viewer")
    assert "no confirmed email" in outcome(EVE | {"email_verified": False})
    assert "Another account" in outcome({"email": eve.email, "groups": ["avs-admin"]})
    assert outcome(EVE) == "avs-editor"
    assert User.objects.get(subject="eve") == eve
    assert "Another account" in outcome(EVE, "someone-else")


def test_the_provider_cannot_demote_the_last_admin(outcome):
    assert "must remain" in outcome(EVE | {"email": "ada@example.org"})
    assert User.objects.get().role == "avs-admin"


def test_a_refusal_at_the_provider(outcome):
    assert "did not sign you in" in outcome(None)


def test_a_wrong_client_secret(outcome, api):
    api.patch("/api/v1/sso", json={"client_secret": "wrong"})
    assert "refuses the client" in outcome(EVE)


def test_the_way_back_works_once_and_only_in_the_browser_that_set_out(visit_provider):
    client, path = visit_provider(EVE)
    other, _path = visit_provider(EVE)
    other.get(path)
    assert not is_signed_in(other)
    assert client.get(path)["Location"] == "/admin/account/"
    client.post("/admin/logout/")
    client.get(path)
    assert not is_signed_in(client)


def test_groups_that_only_the_userinfo_endpoint_tells(outcome, server):
    server.userinfo = EVE
    assert outcome({"name": "Eve"}) == "avs-editor"
    server.userinfo = EVE | {"sub": "someone-else"}
    assert "could not be verified" in outcome({"name": "Eve"})


@pytest.mark.parametrize(
    "claims", [{"iss": "https://other.example"}, {"aud": "other"}, {"exp": 1}, {"nonce": "old"}, {"sub": ""}]
)
def test_a_token_for_someone_else_or_another_time_is_refused(outcome, claims):
    assert "could not be verified" in outcome(EVE | claims)


def test_a_token_with_a_foreign_signature_is_refused(outcome, server):
    server.signing_key = RSAKey.generate_key(2048)
    assert "could not be verified" in outcome(EVE)


@pytest.mark.parametrize(
    "replies",
    [
        {"/keys": []},
        {"/token": {"access_token": "access", "token_type": "Bearer", "userinfo": EVE | {"sub": "eve"}}},
        {"/token": {"access_token": "access", "token_type": "Bearer", "id_token": "a.b.c"}},
        {"/token": "text"},
    ],
)
def test_a_malformed_reply_signs_nobody_in(outcome, server, replies):
    server.replies = replies
    assert "could not be verified" in outcome(EVE)


def test_the_provider_is_reached_through_the_guarded_client(api, registration):
    Tenant.objects.update(granted_hosts=[])
    assert "private network" in api.patch("/api/v1/sso", json=registration).json()["detail"]
    assert api.get("/api/v1/sso").status_code == 404


def test_production_insists_on_https(api, registration, settings):
    settings.AVS_SCHEME = "https"
    assert "must use https" in api.patch("/api/v1/sso", json=registration).json()["detail"]


def test_the_secret_is_never_shown_and_a_new_address_needs_it_again(web, api, registration):
    form = registration | {"scopes": "openid email", "admin_groups": "Chefs\n IT "}
    assert web.post("/admin/users/sso/", form).status_code == 302
    assert web.post("/admin/users/sso/", form | {"client_secret": ""}).status_code == 302
    stored = IdentityProvider.objects.get()
    assert (stored.client_secret, stored.admin_groups) == (registration["client_secret"], ["Chefs", "IT"])
    seen = [web.get("/admin/users/sso/").text, api.get("/api/v1/sso").text, *AuditEntry.objects.values()]
    assert stored.client_secret not in str(seen)

    moved = {"issuer": f"{stored.issuer}/other"}
    assert "secret again" in web.post("/admin/users/sso/", form | moved | {"client_secret": ""}).text
    assert "secret again" in api.patch("/api/v1/sso", json=moved).json()["detail"]


def test_its_users_get_no_password_and_leave_with_it(outcome, stranger, api):
    outcome(EVE)
    stranger.post("/admin/forgotten/", {"email": "eve@example.org"})
    assert not Link.objects.exists()
    assert api.delete("/api/v1/sso").status_code == 204
    assert [user.email for user in User.objects.all()] == ["ada@example.org"]
