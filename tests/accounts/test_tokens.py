import re
from datetime import timedelta

import pytest
from django.core.management import CommandError, call_command
from django.db import connection
from django.test.utils import CaptureQueriesContext
from django.utils import timezone
from redis import Redis

from accounts.models import AuditEntry, Token
from tenants import quotas
from tenants.models import Tenant
from tests.fixtures.clients import TenantClient, api_client


def me(tenant, secret):
    return TenantClient(tenant, authorization=f"Bearer {secret}").get("/api/v1/me")


def test_the_command_prints_the_token_alone(tenant, capsys):
    call_command("add_token", "acme", "--role", "avs-editor")
    [secret] = capsys.readouterr().out.splitlines()
    assert me(tenant, secret).json()["role"] == "avs-editor"
    with pytest.raises(CommandError, match="no active tenant nobody"):
        call_command("add_token", "nobody", "--role", "avs-editor")


def test_a_token_is_shown_once_and_works_until_it_is_revoked(tenant, api):
    created = api.post("/api/v1/tokens", json={"name": "CI", "role": "avs-viewer"}).json()
    secret = created["token"]
    assert me(tenant, secret).json() == {"name": f"token:CI #{created['id']}", "role": "avs-viewer"}
    stored = [api.get("/api/v1/tokens").text, *Token.objects.values(), *AuditEntry.objects.values()]
    assert secret not in str(stored)
    assert api.delete(f"/api/v1/tokens/{created['id']}").status_code == 204
    assert me(tenant, secret).status_code == 401


def test_the_pages_create_and_revoke(tenant, web):
    page = web.post("/admin/tokens/new/", {"name": "CI", "role": "avs-editor", "days": 30})
    secret = re.search(r"avs_[\w-]{43}", page.text)[0]
    token = Token.objects.get()
    assert (token.expires_at - timezone.now()).days == 29
    assert me(tenant, secret).status_code == 200
    assert web.user.email in web.get("/admin/tokens/").text
    web.post(f"/admin/tokens/{token.pk}/revoke/")
    assert me(tenant, secret).status_code == 401


def test_a_token_expires(api, web):
    past = timezone.now() - timedelta(seconds=1)
    body = {"name": "CI", "role": "avs-viewer", "expires_at": past.isoformat()}
    assert "has passed" in api.post("/api/v1/tokens", json=body).json()["detail"]
    Token.objects.update(expires_at=past)
    assert api.get("/api/v1/me").status_code == 401
    assert "Expired" in web.get("/admin/tokens/").text


def test_the_last_use_is_kept_without_a_write_per_request(api):
    def writes():
        with CaptureQueriesContext(connection) as queries:
            api.get("/api/v1/me")
        return sum(query["sql"].startswith("UPDATE") for query in queries)

    assert [writes(), writes()] == [1, 0]
    Token.objects.update(last_used_at=timezone.now() - timedelta(minutes=6))
    assert writes() == 1
    assert timezone.now() - Token.objects.get().last_used_at < timedelta(minutes=1)


@pytest.fixture
def two_a_minute(tenant, monkeypatch):
    Tenant.objects.update(max_requests_per_minute=2)
    monkeypatch.setattr(quotas, "time", type("Clock", (), {"time": staticmethod(lambda: 6020)}))


def test_the_request_rate_is_limited_per_tenant_and_strangers_do_not_count(
    two_a_minute, api, web, stranger, other_tenant
):
    assert [stranger.get("/api/v1/me").status_code for _ in range(3)] == [401] * 3
    for client in (api, web, api_client(other_tenant, "avs-viewer")):
        replies = [client.get("/api/v1/me") for _ in range(3)]
        assert [reply.status_code for reply in replies] == [200, 200, 429]
        assert replies[2]["Retry-After"] == "40"
        assert "2 requests per minute" in replies[2].json()["detail"]


def test_requests_are_served_while_valkey_is_down(two_a_minute, api, monkeypatch, tmp_path):
    monkeypatch.setattr(quotas, "_counters", lambda: Redis.from_url(f"unix://{tmp_path}/gone"))
    assert [api.get("/api/v1/me").status_code for _ in range(3)] == [200] * 3
