import pytest
from django.db import OperationalError

from tests.fixtures.clients import TenantClient


def test_the_admin_needs_a_sign_in(tenant, web):
    assert TenantClient(tenant).get("/admin/").status_code == 302
    assert "Acme" in web.get("/admin/").text


def test_the_schema_needs_a_token(tenant, api):
    assert TenantClient(tenant).get("/api/v1/openapi.json").status_code == 401
    assert api.get("/api/v1/openapi.json").json()["info"]["title"] == "avs-eval"


@pytest.mark.parametrize(("path", "status"), [("/api/v1/nothing", 404), ("/api/v1/products?q=%00", 400)])
def test_errors_outside_a_view_are_json(api, path, status):
    reply = api.get(path)
    assert (reply.status_code, list(reply.json())) == (status, ["detail"])


def test_a_lost_database_asks_for_a_retry(api, monkeypatch):
    def lost():
        raise OperationalError

    monkeypatch.setattr("settings_app.models.TenantSettings.load", lost)
    api.raise_request_exception = False
    reply = api.get("/api/v1/settings")
    assert (reply.status_code, reply["Retry-After"]) == (503, "5")


def test_times_are_in_utc_whatever_the_zone_of_the_pages(api):
    body = {"name": "CI", "role": "avs-viewer", "expires_at": "2099-01-01T12:00:00+03:00"}
    token = api.post("/api/v1/tokens", json=body).json()
    assert token["expires_at"] == "2099-01-01T09:00:00Z"
    assert token["created_at"].endswith("Z")
