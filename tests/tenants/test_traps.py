"""The ways in which django-tenants and Celery can mix up tenants, each with what prevents it here."""

import itertools
import re
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing
from unittest import mock

import pytest
from django.conf import settings
from django.core.cache import cache
from django.db import ProgrammingError, connection
from django.db.models.signals import post_delete
from django.http import StreamingHttpResponse
from django.test import RequestFactory
from django_tenants.utils import schema_context, tenant_context
from gunicorn.app.wsgiapp import WSGIApplication

from accounts.actors import SYSTEM
from accounts.models import AuditEntry, Token, User
from accounts.roles import Role
from accounts.tokens import create_token, find_token
from config import processes
from config.celery import app
from documents.models import Product
from tenants import jobs, queries
from tenants.context import current_tenant, schema_version
from tenants.middleware import TenantMiddleware
from tenants.models import Domain, Job, Tenant
from tenants.pooling import sessions_are_shared
from tenants.provisioning import provision
from tests.fixtures.clients import TenantClient
from tests.fixtures.identity import client_at


@queries.query("trap.ask")
@jobs.job("trap.job")
def write_somewhere():
    AuditEntry.objects.create(action="trap")


@pytest.mark.parametrize(("state", "is_migrated", "status"), [("creating", True, 404), ("ready", False, 503)])
def test_a_tenant_without_its_tables_does_not_accept_the_public_schemas_token(
    tenant, state, is_migrated, status
):
    with schema_context("public"):
        _, secret = create_token(SYSTEM, "operator", Role.ADMIN)
        version = schema_version() if is_migrated else "older"
        bare = Tenant.objects.create(slug="bare", schema_name="t_bare", state=state, schema_version=version)
        Domain.objects.create(tenant=bare, domain="bare.localhost")
    with tenant_context(bare):
        assert find_token(secret), "The trap: a missing table resolves to the public one"
    assert TenantClient(bare, authorization=f"Bearer {secret}").get("/api/v1/me").status_code == status


def test_every_table_of_users_and_sessions_exists_in_the_tenants_own_schema(tenant):
    own = set(connection.introspection.table_names())
    with schema_context("public"):
        public = set(connection.introspection.table_names())
    assert {table for table in public if table.startswith(("accounts_", "django_session"))} <= own


def test_no_foreign_key_crosses_schemas(tenant):
    with connection.cursor() as cursor:
        cursor.execute(
            "SELECT k.conname FROM pg_constraint k JOIN pg_class target ON target.oid = k.confrelid"
            " WHERE k.contype = 'f' AND target.relnamespace <> k.connamespace"
        )
        assert cursor.fetchall() == []


def test_a_task_for_an_unknown_tenant_does_not_run_in_the_public_schema(tenant):
    jobs.wake("trap.job")
    job = Job.objects.get(name="trap.job")
    connection.set_schema_to_public()
    Tenant.objects.filter(pk=tenant.pk).delete()
    app.tasks["trap.job"].run(job.pk)
    with pytest.raises(Tenant.DoesNotExist):
        app.tasks["trap.ask"].run(tenant.pk)
    with pytest.raises(RuntimeError):
        jobs.wake("trap.job")
    assert not AuditEntry.objects.filter(action="trap").exists()


def test_no_connection_is_opened_before_the_web_server_forks(monkeypatch):
    started = []
    monkeypatch.setattr(WSGIApplication, "run", lambda server: started.append(server.cfg))
    processes.run_web("127.0.0.1:0", processes=2, threads=2)
    database = settings.DATABASES["default"]
    assert started[0].preload_app is False
    assert "pool" not in database.get("OPTIONS", {})
    assert database["CONN_MAX_AGE"] > 0


@pytest.mark.parametrize("server_processes", [[7], [7, 8]], ids=["last used", "round robin"])
def test_a_pooler_in_transaction_mode_is_noticed(db, server_processes):
    pooled = mock.MagicMock()
    pooled.cursor().__enter__().fetchone.side_effect = ([pid] for pid in itertools.cycle(server_processes))
    assert sessions_are_shared(lambda: pooled)
    assert not sessions_are_shared()


def test_a_cookie_is_worthless_at_a_tenant_whose_user_has_the_same_key_and_password(web, other_tenant):
    with tenant_context(other_tenant):
        User.objects.bulk_create([web.user])
    elsewhere = TenantClient(other_tenant)
    elsewhere.cookies.update(web.cookies)
    assert web.get("/api/v1/me").status_code == 200
    assert elsewhere.get("/api/v1/me").status_code == 401


def test_each_tenant_has_its_own_cache_keys(tenant, other_tenant):
    cache.set("key", "acme's")
    with tenant_context(other_tenant):
        assert cache.get("key") is None
    assert cache.get("key") == "acme's"


@pytest.mark.parametrize(
    ("read", "error"), [(current_tenant, RuntimeError), (Product.objects.count, ProgrammingError)]
)
def test_a_new_thread_fails_rather_than_reading_another_schema(tenant, read, error):
    def in_thread():
        with closing(connection):
            read()

    read()
    with ThreadPoolExecutor(1) as pool, pytest.raises(error):
        pool.submit(in_thread).result()


def test_a_reply_that_runs_its_queries_late_still_reads_its_tenant(api):
    def view(request):
        return StreamingHttpResponse(token.name for token in Token.objects.iterator())

    connection.set_schema_to_public()
    reply = TenantMiddleware(view)(RequestFactory().get("/", headers={"Host": "acme.localhost"}))
    assert b"".join(reply) == b"test avs-admin"


@pytest.mark.parametrize("host", [settings.AVS_BASE_DOMAIN, "unknown.example"])
def test_a_request_does_not_inherit_the_schema_of_the_one_before(tenant, host):
    TenantMiddleware(lambda request: None)(RequestFactory().get("/", headers={"Host": host}))
    assert connection.schema_name == "public"


def test_content_types_exist_once_so_their_shared_cache_is_right(tenant):
    assert "django_content_type" not in connection.introspection.table_names()


@pytest.mark.parametrize("slug", ["public", "information-schema"])
def test_a_schema_is_never_named_by_a_person(tenant, slug):
    with provision(Tenant(slug=slug, name=slug, schema_name="information_schema"), migrate=False) as new:
        assert re.fullmatch(r"t_[0-9a-f]{16}", new.schema_name)


def test_probes_answer_at_an_ip_address_and_count_our_queries(tenant, settings):
    settings.AVS_METRICS_TOKEN = "scrape"
    client = client_at("127.0.0.1", authorization="Bearer scrape")
    assert client.get("/admin/").status_code == 404
    assert client.get("/healthz").status_code == 200
    assert re.search(r"^django_db_execute_total\S* [1-9]", client.get("/metrics").text, re.MULTILINE)


def test_no_test_empties_the_table_of_tenants(request):
    def flushes(item):
        marker = item.get_closest_marker("django_db")
        return "transactional_db" in item.fixturenames or (marker and marker.kwargs.get("transaction"))

    assert [item.nodeid for item in request.session.items if flushes(item)] == []


def test_deleting_need_not_load_the_rows():
    assert not post_delete.has_listeners(AuditEntry)
