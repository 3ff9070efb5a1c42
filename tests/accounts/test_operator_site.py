import html
import re
from datetime import timedelta

import pytest
from django.core.files.uploadedfile import SimpleUploadedFile
from django.core.management import CommandError, call_command
from django.db import connection
from django.test.utils import CaptureQueriesContext
from django.utils import timezone
from django_tenants.utils import schema_exists, tenant_context

from accounts import audit, tenancy
from accounts.models import AuditEntry, User
from evaluation.usage import MEASURE, refresh_usage
from pipelines.models import Pipeline
from pipelines.outside.headers import stored_headers
from settings_app.models import TenantSettings
from tenants.context import schema_version
from tenants.models import Domain, Job, ProductState, Tenant, Usage
from tests.fixtures.identity import (
    add_member,
    choose_password,
    client_at,
    follow_link,
    is_signed_in,
    operator_client,
    sign_in,
)

QUOTAS = {"max_documents": 10, "max_storage_mb": 20, "max_questions": 30, "max_requests_per_minute": 400}
NEW = QUOTAS | {"slug": "nord", "name": "Nord AG", "email": "chef@nord.example", "language": "tr"}


def shown_link(page):
    assert 'id="secret"' in page.text, page.context["form"].errors
    return html.unescape(re.search(r'id="secret">([^<]+)<', page.text)[1])


def actions():
    return [entry.action for entry in audit.entries()][::-1]


def schemas():
    with connection.cursor() as cursor:
        cursor.execute("SELECT nspname FROM pg_namespace ORDER BY 1")
        return cursor.fetchall()


def test_one_form_creates_tenant_domains_admin_and_chatbot(operator, mailoutbox):
    form = NEW | {"domains": "https://Eval.Nord.example/\n", "granted_hosts": "Bot.intern:8080"}
    form |= {"url": "http://bot.intern:8080/run", "preset": "hayhooks", "headers": "X-Key: s3cret"}
    link = shown_link(operator.post("/admin/tenants/new/", form))
    assert link.startswith("http://eval.nord.example")
    assert link in mailoutbox[0].body
    client, path = follow_link(link)
    choose_password(client, path)
    assert client.get("/api/v1/me").json() == {"name": "chef@nord.example", "role": "avs-admin"}
    assert client_at("nord.localhost").get("/admin/login/").status_code == 200
    nord = Tenant.objects.get(slug="nord")
    assert (nord.max_questions, nord.granted_hosts) == (30, ["bot.intern:8080"])
    assert actions() == ["tenant.create"]
    assert not User.objects.filter(email="chef@nord.example").exists()
    with tenant_context(nord):
        assert TenantSettings.load().language == "tr"
        live = Pipeline.objects.get(live=True)
        assert (live.config["url"], stored_headers(live)) == (form["url"], {"X-Key": "s3cret"})
        assert "s3cret" not in str(list(AuditEntry.objects.values()))


def test_a_creation_that_fails_half_way_leaves_nothing_and_can_be_repeated(operator):
    before = schemas()
    with pytest.raises(CommandError, match="valid email"):
        call_command("add_tenant", "nord", "--admin", "no address")
    assert schemas() == before
    assert client_at("nord.localhost").get("/admin/login/").status_code == 404

    client, path = follow_link(call_command("add_tenant", "nord", "--admin", "chef@nord.example"))
    choose_password(client, path)
    assert is_signed_in(client)


@pytest.mark.parametrize(
    ("change", "words"),
    [
        ({"slug": "acme"}, "already exists"),
        ({"slug": "Nord_1"}, "small letters"),
        ({"domains": "ACME.localhost"}, "in use already"),
        ({"domains": "localhost"}, "in use already"),
        ({"domains": "two words"}, "not a host name"),
        ({"granted_hosts": "10.0.0.0/8"}, "not a host name"),
        ({"url": "bot.intern"}, "full address"),
        ({"max_documents": 10**12}, "less than or equal"),
    ],
)
def test_a_refused_form_says_why_and_creates_nothing(operator, change, words):
    before = Tenant.objects.count()
    assert words in operator.post("/admin/tenants/new/", NEW | change).text
    assert Tenant.objects.count() == before


def test_changes_are_saved_and_logged(operator, tenant):
    form = QUOTAS | {"name": "Acme", "domains": "eval.acme.example", "granted_hosts": "bot.intern"}
    assert operator.post(f"/admin/tenants/{tenant.pk}/change/", form).status_code == 302
    domains = ["eval.acme.example", "acme.localhost"]
    assert audit.entries().get().details == QUOTAS | {"domains": domains, "granted_hosts": ["bot.intern"]}
    assert client_at("eval.acme.example").get("/admin/login/").status_code == 200
    operator.post(f"/admin/tenants/{tenant.pk}/change/", form | {"domains": ""})
    assert client_at("eval.acme.example").get("/admin/login/").status_code == 404


def test_a_suspended_tenant_answers_nobody_until_it_is_resumed(api, web, operator, tenant):
    operator.post(f"/admin/tenants/{tenant.pk}/suspend/")
    for client in (api, web):
        reply = client.get("/api/v1/me")
        assert (reply.status_code, "suspended" in reply.json()["detail"]) == (403, True)
    assert "active tenant" in operator.post(f"/admin/tenants/{tenant.pk}/enter/", {"reason": "x"}).text
    operator.post(f"/admin/tenants/{tenant.pk}/resume/")
    assert api.get("/api/v1/me").status_code == 200
    assert actions() == ["tenant.suspend", "tenant.resume"]


def test_deletion_needs_the_typed_name_and_waits_for_the_grace_period(operator, tenant, stranger):
    page = f"/admin/tenants/{tenant.pk}/"
    operator.post(f"{page}delete/", {"confirmation": "other"})
    assert stranger.get("/admin/login/").status_code == 200
    operator.post(f"{page}delete/", {"confirmation": "acme"})
    assert stranger.get("/admin/login/").status_code == 403
    assert "will be deleted" in operator.get(page).text
    assert "Tenant: marked for deletion" in operator.get("/admin/audit/").text
    tenancy.purge_due()
    operator.post(f"{page}resume/")
    assert stranger.get("/admin/login/").status_code == 200
    assert Tenant.objects.get(pk=tenant.pk).delete_at is None

    operator.post(f"{page}delete/", {"confirmation": "acme"})
    Tenant.objects.update(delete_at=timezone.now())
    others = Tenant.objects.exclude(pk=tenant.pk).count()
    tenancy.purge_due()
    assert not schema_exists(tenant.schema_name)
    assert Tenant.objects.count() == others
    assert stranger.get("/admin/login/").status_code == 404
    assert actions()[-1] == "tenant.purge"


@pytest.fixture
def enter(operator_as, tenant):
    def visit():
        page = operator_as("avs-editor").post(f"/admin/tenants/{tenant.pk}/enter/", {"reason": "Ticket 7"})
        client, path = follow_link(shown_link(page))
        client.get(path)
        return client, path

    return visit


def test_a_visit_shows_in_the_tenants_log_with_what_was_changed(product, api, web, enter, stranger):
    visitor, path = enter()
    assert stranger.get(path).status_code == 404
    assert visitor.post("/api/v1/products/handbook/questions", json={"question": "Wann?"}).status_code == 201
    log = api.get("/api/v1/audit", {"search": "avs-it:avs-editor@operator.example"}).json()["results"]
    assert [entry["action"] for entry in log] == ["question.create", "visit.start", "visit.request"]
    assert log[2]["details"] == {"reason": "Ticket 7"}
    assert "Visit from AVS-IT until" in web.get("/admin/users/").text
    assert actions() == ["tenant.enter"]


def test_a_visitor_can_make_nothing_that_outlasts_the_visit(enter, tenant):
    visitor, _path = enter()
    for path in ("tokens/new/", "users/invite/", "account/password/", "account/second-factor/"):
        assert visitor.post(f"/admin/{path}").status_code == 403
    with tenant_context(tenant):
        User.objects.update(visit_ends_at=timezone.now())
    assert not is_signed_in(visitor)
    next_visitor, _path = enter()
    assert (is_signed_in(next_visitor), is_signed_in(visitor)) == (True, False)


def test_a_locked_out_customer_is_let_back_in(operator, tenant):
    with tenant_context(tenant):
        add_member(role="avs-viewer", totp_seed="A" * 32)
    form = {"email": "ada@example.org", "lost_device": "on"}
    client, path = follow_link(shown_link(operator.post(f"/admin/tenants/{tenant.pk}/invite/", form)))
    choose_password(client, path, "another fine phrase")
    log = client.get("/api/v1/audit", {"search": "avs-it:"}).json()["results"]
    assert [entry["action"] for entry in log] == ["second_factor.disable", "user.invite", "user.change"]


def add_rows(numbers):
    """Tenants without a schema, so a page that visited one would fail."""
    tenants = Tenant.objects.bulk_create(
        Tenant(
            slug=f"c{n}",
            name=f"Customer {n}",
            schema_name=f"t_{n}",
            state="ready",
            schema_version=schema_version(),
        )
        for n in numbers
    )
    Domain.objects.bulk_create(Domain(tenant=tenant, domain=f"{tenant.slug}.localhost") for tenant in tenants)
    Usage.objects.bulk_create(
        Usage(tenant=tenant, documents=1, storage_bytes=2, questions=3) for tenant in tenants
    )
    ProductState.objects.bulk_create(
        ProductState(tenant=tenant, product=product, alert_level="ok", run_count=5, failure_count=1)
        for tenant in tenants
        for product in "ab"
    )


def test_the_overview_and_its_refresh_make_as_many_queries_for_500_tenants_as_for_2(operator):
    def queries():
        with CaptureQueriesContext(connection) as made:
            assert "Customer 1" in operator.get("/admin/").text
            Job.objects.all().delete()
            refresh_usage()
        return len(made)

    add_rows(range(2))
    queries()
    few = queries()
    add_rows(range(2, 500))
    assert queries() == few


def test_the_overview_puts_the_worst_first(operator):
    add_rows(range(4))
    for slug, change in [
        ("c3", {"alert_level": "critical"}),
        ("c2", {"alert_level": "warning"}),
        ("c1", {"stale": True}),
    ]:
        ProductState.objects.filter(tenant__slug=slug, product="b").update(**change)
    page = operator.get("/admin/", {"search": "customer"})
    rows = [(row.slug, row.alert_level, row.runs, row.failures) for row in page.context["page"]]
    assert rows == [
        ("c3", "critical", 10, 2),
        ("c2", "warning", 10, 2),
        ("c1", "ok", 10, 2),
        ("c0", "ok", 10, 2),
    ]
    assert "Critical (1)" in page.text
    assert [row.slug for row in operator.get("/admin/", {"show": "stale"}).context["page"]] == ["c1"]


def test_usage_is_measured_again_after_a_run(tenant, product, upload, make_question, work):
    def measured():
        refresh_usage()
        refresh_usage()
        jobs = Job.objects.filter(tenant=tenant, name=MEASURE).count()
        work(only=MEASURE)
        return jobs, Usage.objects.values_list("documents", "storage_bytes", "questions").get(tenant=tenant)

    assert measured() == (1, (0, 0, 0))
    upload(product, {"a.txt": "Zwölf Zeichen"})
    make_question(product, "Wann?", "Zeichen")
    assert measured() == (0, (0, 0, 0))
    Usage.objects.update(measured_at=timezone.now() - timedelta(minutes=1))
    ran = {"last_run_at": timezone.now() - timedelta(seconds=30)}
    ProductState.objects.update_or_create(tenant=tenant, product=product.slug, defaults=ran)
    assert measured() == (1, (1, 13, 1))


def test_an_export_is_restored_as_a_copy(race):
    add_member()
    acme = connection.tenant
    connection.set_schema_to_public()
    operator = operator_client("avs-admin")
    try:
        exported = b"".join(operator.post(f"/admin/tenants/{acme.pk}/export/").streaming_content)

        def restore(content, **form):
            return operator.post(
                "/admin/tenants/restore/", {"file": SimpleUploadedFile("a.zip", content), **form}
            )

        assert restore(b"not a backup").context["form"].errors
        assert "exists already" in restore(exported).text
        assert restore(exported, slug="copy").status_code == 302
        assert sign_in(client_at("copy.localhost")).status_code == 302
        assert actions() == ["tenant.export", "tenant.restore"]
    finally:
        connection.set_schema_to_public()
        for copy in Tenant.objects.filter(slug="copy"):
            copy.delete(force_drop=True)
        User.objects.all().delete()
        AuditEntry.objects.all().delete()
        connection.set_tenant(acme)
