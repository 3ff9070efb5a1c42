"""Creating and migrating tenants' schemas."""

import secrets

from django.conf import settings
from django.core.management import call_command
from django.db import connection, transaction

from tenants.context import schema_version
from tenants.models import Domain, Tenant


def create_tenant(slug: str, name: str) -> Tenant:
    with transaction.atomic():
        tenant = Tenant.objects.create(slug=slug, name=name, schema_name=f"t_{secrets.token_hex(8)}")
        Domain.objects.create(tenant=tenant, domain=f"{slug}.{settings.AVS_BASE_DOMAIN}", is_primary=True)
    migrate_tenant(tenant)
    tenant.state = Tenant.State.READY
    tenant.save(update_fields=["state"])
    return tenant


def migrate_tenant(tenant: Tenant) -> None:
    with connection.cursor() as cursor:
        cursor.execute(f"CREATE SCHEMA IF NOT EXISTS {connection.ops.quote_name(tenant.schema_name)}")
    call_command("migrate_schemas", tenant=True, schema_name=tenant.schema_name, verbosity=0)
    tenant.schema_version = schema_version()
    tenant.save(update_fields=["schema_version"])


def migrate_all() -> None:
    """Migrate the public schema, then each tenant that is behind."""
    call_command("migrate_schemas", shared=True, verbosity=0)
    for tenant in Tenant.objects.exclude(schema_version=schema_version()):
        migrate_tenant(tenant)
