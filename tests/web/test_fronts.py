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


@pytest.mark.parametrize("path", ["/api/v1/products", "/admin/evaluation/latest"])
def test_a_wrong_address_says_what_is_wrong_with_it(api, settings, path):
    slash, base = api.get(f"{path}/"), api.get(path, headers={"host": settings.AVS_BASE_DOMAIN})
    assert (slash.status_code, base.status_code) == (404, 404)
    assert "Leave out the slash" in slash.json()["detail"]
    assert "your tenant's address" in base.json()["detail"]
    assert api.get("/api/v1/nothing/").json()["detail"] == "There is nothing at this address."


def test_a_token_under_another_scheme_is_told_the_right_one(tenant):
    reply = TenantClient(tenant, authorization="Token secret").get("/api/v1/me")
    assert (reply.status_code, reply["WWW-Authenticate"]) == (401, "Bearer")
    assert "Authorization: Bearer" in reply.json()["detail"]


def test_a_body_of_the_wrong_type_is_told_the_right_one(api, product):
    form = api.post("/api/v1/products", "{}", content_type="application/x-www-form-urlencoded")
    upload = api.post(f"/api/v1/products/{product.slug}/documents", json={})
    assert (form.status_code, upload.status_code) == (415, 415)
    assert "application/json" in form.json()["detail"]
    assert "multipart/form-data" in upload.json()["detail"]


def test_a_wrong_choice_is_told_the_right_ones(api):
    assert "status: Choose one of: queued, running" in api.get("/api/v1/runs?status=done").json()["detail"]
