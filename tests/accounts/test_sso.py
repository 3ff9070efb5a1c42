"""Single sign-on against a real OpenID provider, which the tests run on loopback."""

import json
from dataclasses import replace
from urllib.parse import parse_qs, urlsplit

import pytest
import requests
from joserfc.jwk import RSAKey
from oidc_provider_mock import run_server_in_thread

from accounts import sso
from accounts.models import AuditEntry, IdentityProvider, Link, User
from tenants import outbound
from tenants.models import Tenant
from tests.fixtures.clients import TenantClient
from tests.fixtures.identity import add_member, follow_link, is_signed_in

EVE = {"email": "Eve@example.org", "email_verified": True, "groups": ["staff", "avs-editor"]}


@pytest.fixture(scope="module")
def issuer():
    with run_server_in_thread(require_client_registration=True, require_nonce=True) as server:
        yield f"http://127.0.0.1:{server.server_port}"


@pytest.fixture
def registration(issuer, tenant, settings):
    settings.AVS_OUTBOUND_ALLOW = ["127.0.0.1/32"]
    Tenant.objects.filter(pk=tenant.pk).update(granted_hosts=[urlsplit(issuer).netloc])
    callback = tenant.url("/admin/login/sso/callback/")
    client = requests.post(f"{issuer}/oauth2/clients", json={"redirect_uris": [callback]}).json()
    return {"issuer": issuer, "client_id": client["client_id"], "client_secret": client["client_secret"]}


@pytest.fixture
def provider(api, registration):
    add_member()
    assert api.patch("/api/v1/sso", json=registration).status_code == 200
    return IdentityProvider.objects.get()


@pytest.fixture
def visit_provider(provider, tenant):
    """Goes as far as the provider's redirect. Returns the browser and the path that it is sent back to."""

    def visit(claims, subject="eve", **form):
        requests.put(f"{provider.issuer}/users/{subject}", json=claims).raise_for_status()
        client = TenantClient(tenant)
        target = client.get("/admin/login/sso/?next=/admin/account/&moved=1")["Location"]
        assert parse_qs(urlsplit(target).query)["code_challenge_method"] == ["S256"]
        reply = requests.post(target, {"sub": subject, **form}, allow_redirects=False)
        return client, follow_link(reply.headers["Location"])[1]

    return visit


@pytest.fixture
def outcome(visit_provider):
    """The role after signing in, or else the page that says why not."""

    def sign_in(*args, **form):
        client, path = visit_provider(*args, **form)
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
    assert "did not sign you in" in outcome(EVE, action="deny")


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


def foreign_keys(document):
    key = RSAKey.generate_key(2048).as_dict(private=False)
    return {"keys": [key | {"kid": document["keys"][0]["kid"]}]}


@pytest.mark.parametrize(
    ("ending", "change"),
    [
        ("/jwks", foreign_keys),
        ("/jwks", lambda document: []),
        ("/token", lambda document: {"access_token": document["access_token"], "token_type": "Bearer"}),
        ("/token", lambda document: document | {"id_token": "a.b.c"}),
        ("/token", lambda document: "text"),
    ],
)
def test_a_reply_that_does_not_verify_signs_nobody_in(outcome, monkeypatch, ending, change):
    real = outbound.Client.request

    def altered(self, method, url, **options):
        reply = real(self, method, url, **options)
        return (
            replace(reply, body=json.dumps(change(reply.json())).encode()) if url.endswith(ending) else reply
        )

    monkeypatch.setattr(outbound.Client, "request", altered)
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
