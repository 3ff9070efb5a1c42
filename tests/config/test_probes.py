import pytest
from django.db import OperationalError, connection
from django.test import Client, override_settings


@pytest.fixture
def probe(tenant):
    """A client that, like a load balancer, knows no host name."""
    return Client(headers={"host": "127.0.0.1:8000"}).get


def test_a_working_service_is_live_and_ready_on_any_host(probe):
    assert [probe(path).status_code for path in ("/livez", "/healthz", "/admin/")] == [200, 200, 404]


def test_without_its_database_it_is_live_but_not_ready(probe):
    def refuse(*_query):
        raise OperationalError

    with connection.execute_wrapper(refuse):
        assert probe("/livez").status_code == 200
        reply = probe("/healthz")

    assert (reply.status_code, reply.json()["detail"]) == (503, "The database does not answer.")


def test_without_its_broker_it_is_not_ready(probe, settings, tmp_path):
    nowhere = settings.CACHES["default"] | {"LOCATION": f"unix://{tmp_path}/none"}
    with override_settings(CACHES={"default": nowhere}):
        reply = probe("/healthz")

    assert (reply.status_code, reply.json()["detail"]) == (503, "The broker does not answer.")


def test_before_its_migrations_it_is_not_ready(probe):
    with connection.cursor() as cursor:
        cursor.execute("DELETE FROM public.django_migrations WHERE app = 'tenants'")
    reply = probe("/healthz")

    assert reply.status_code == 503
    assert "avs-eval migrate" in reply.json()["detail"]


@pytest.mark.parametrize(
    ("domain", "status"),
    [("localhost", 200), ("ACME.localhost", 200), ("nobody.localhost", 404), ("a\0b", 404), ("", 404)],
)
def test_only_our_domains_get_a_certificate(probe, domain, status):
    assert probe("/known-domain", {"domain": domain}).status_code == status
