import io
import json
import zipfile

import pytest
from cryptography.fernet import Fernet
from django.core.exceptions import ValidationError
from django.core.management import call_command
from django.db import connection
from django_tenants.utils import schema_context, tenant_context

from accounts.models import AuditEntry
from settings_app.models import TenantSettings
from tenants.backup import export_tenant, restore_tenant
from tenants.errors import Conflict
from tenants.jobs import wake
from tenants.models import Job, ProductState, Tenant, Usage
from tenants.provisioning import set_domains
from tests.fixtures.clients import TenantClient


def exported(tenant):
    file = io.BytesIO()
    with schema_context("public"):
        export_tenant(tenant, file)
    return file


def restored(file, **options):
    with schema_context("public"):
        return restore_tenant(file, **options)


def rewritten(file, change):
    with zipfile.ZipFile(file) as source:
        members = {name: source.read(name) for name in source.namelist()}
    manifest = json.loads(members["manifest.json"])
    change(manifest, members)
    copy = io.BytesIO()
    with zipfile.ZipFile(copy, "w") as target:
        for name, content in (members | {"manifest.json": json.dumps(manifest)}).items():
            target.writestr(name, content)
    return copy


def schemas():
    with connection.cursor() as cursor:
        cursor.execute("SELECT nspname FROM pg_namespace ORDER BY 1")
        return cursor.fetchall()


def test_a_copy_has_the_data_the_jobs_and_the_state_but_not_the_addresses(tenant, api, product, upload):
    upload(product, {"a.md": "Ein Dokument und seine Version verweisen aufeinander."})
    set_domains(tenant, ["eval.acme.example"])
    ProductState.objects.update_or_create(tenant=tenant, product="handbook", defaults={"mrr": 0.25})
    Usage.objects.create(tenant=tenant, documents=3, storage_bytes=0, questions=0)
    wake("later.work", 7)

    copy = restored(exported(tenant), slug="copy")

    client = TenantClient(copy, authorization=api.defaults["HTTP_AUTHORIZATION"])
    assert client.get("/api/v1/products").json() == api.get("/api/v1/products").json()
    documents = "/api/v1/products/handbook/documents"
    assert client.get(documents).json() == api.get(documents).json()
    added = client.post("/api/v1/products", json={"slug": "next", "name": "Next", "language": "tr"})
    assert added.status_code == 201  # its sequences go on where they were
    assert api.get("/api/v1/products").json()["count"] == 1
    assert Job.objects.get(tenant=copy, name="later.work").args == [7]
    assert ProductState.objects.get(tenant=copy, product="handbook").mrr == 0.25
    assert Usage.objects.get(tenant=copy).documents == 3
    assert [domain.domain for domain in copy.domains.all()] == ["copy.localhost"]


def test_a_tenant_is_replaced_only_on_request_and_then_kept(tenant, api, web, product):
    file = exported(tenant)
    api.post("/api/v1/products", json={"slug": "later", "name": "Later", "language": "de"})
    with pytest.raises(Conflict, match="acme exists already"):
        restored(file)

    restored(file, replace=True)

    assert [each["slug"] for each in api.get("/api/v1/products").json()["results"]] == ["handbook"]
    assert web.get("/api/v1/products").status_code == 401  # sessions are not in the file
    tenant.refresh_from_db()
    assert (tenant.slug, tenant.state) == (f"acme-replaced-{tenant.pk}", Tenant.State.SUSPENDED)
    assert type(product).objects.count() == 2


def test_the_commands_are_in_the_audit_log_of_avs_it(tenant, tmp_path):
    file = str(tmp_path / "acme.zip")
    with schema_context("public"):
        call_command("backup", file, tenant="acme")
        call_command("restore", file, slug="copy")
        logged = list(AuditEntry.objects.order_by("-pk").values_list("action", "target")[:2])
    assert logged == [("tenant.restore", "copy"), ("tenant.export", "acme")]


def test_secrets_stay_encrypted_and_need_their_key(tenant, api, settings):
    assert api.patch("/api/v1/settings", json={"anthropic_api_key": "sk-ant-hidden"}).status_code == 200
    file = exported(tenant)
    with zipfile.ZipFile(file) as members:
        assert not any(b"sk-ant-hidden" in members.read(name) for name in members.namelist())
    before = schemas()
    settings.AVS_ENCRYPTION_KEYS = [Fernet.generate_key().decode()]

    with pytest.raises(ValidationError, match="AVS_ENCRYPTION_KEYS"):
        restored(file, slug="copy")
    assert schemas() == before
    with tenant_context(restored(file, slug="copy", drop_secrets=True)):
        assert TenantSettings.objects.get().anthropic_api_key == ""


def cut_a_table(manifest, members):
    name = f"{manifest['contents']['schema']}/documents_product"
    members[name] = members[name][:30]


@pytest.mark.parametrize(
    ("change", "message"),
    [
        (lambda manifest, _: manifest.update(format=2), "newer version"),
        (lambda manifest, _: manifest["contents"]["migrations"].append(["runs", "9999"]), "newer version"),
        (lambda manifest, _: manifest.update(kind="installation"), "whole installation"),
        (lambda manifest, _: manifest.update(tenant=[{"model": "no.model"}]), "damaged"),
        (lambda manifest, _: manifest.clear(), "damaged"),
        (cut_a_table, "damaged"),
    ],
)
def test_a_bad_file_is_refused_and_leaves_nothing(tenant, product, change, message):
    file = rewritten(exported(tenant), change)
    before = schemas()

    with pytest.raises(ValidationError, match=message):
        restored(file, slug="copy")
    assert schemas() == before
    assert not Tenant.objects.filter(slug="copy").exists()


def test_what_is_no_zip_file_is_refused(tenant):
    with pytest.raises(ValidationError, match="not a backup"):
        restored(io.BytesIO(b"id;question\n"))
