"""Creating and migrating tenants' schemas."""

import logging
import secrets
from collections.abc import Iterator, Sequence
from contextlib import contextmanager

from django.conf import settings
from django.core.exceptions import ValidationError
from django.core.management import CommandError, call_command
from django.db import IntegrityError, connection, transaction
from django.utils.translation import gettext as _
from django_tenants.utils import quote_schema_name, schema_context, tenant_context

from tenants.addresses import clean_domain
from tenants.context import schema_version
from tenants.models import Domain, Tenant

logger = logging.getLogger(__name__)


@contextmanager
def provision(tenant: Tenant, domains: Sequence[str] = (), *, migrate: bool = True) -> Iterator[Tenant]:
    """Create a new tenant and run the block in its schema.

    It is all one transaction, tables included, so a failure or a crash leaves nothing behind.
    """
    # Names such as `information_schema` pass django-tenants' check, so the slug has no part in this one.
    tenant.schema_name = f"t_{secrets.token_hex(8)}"
    tenant.state = Tenant.State.CREATING
    with schema_context("public"), transaction.atomic():
        tenant.full_clean(exclude=["delete_at"], validate_unique=False)
        try:
            with transaction.atomic():
                tenant.save()
        except IntegrityError:
            raise ValidationError({"slug": _("A tenant with this short name exists already.")}) from None
        set_domains(tenant, domains)
        if migrate:
            migrate_tenant(tenant)
        with tenant_context(tenant):
            yield tenant
        tenant.state = Tenant.State.READY
        tenant.save(update_fields=["state"])


def domains_of(tenant: Tenant) -> list[str]:
    return list(tenant.domains.order_by("-is_primary", "pk").values_list("domain", flat=True))


@transaction.atomic
def set_domains(tenant: Tenant, domains: Sequence[str]) -> None:
    """Links use the first domain. The tenant always answers at `SLUG.<base domain>` as well."""
    names = dict.fromkeys([*map(clean_domain, domains), f"{tenant.slug}.{settings.AVS_BASE_DOMAIN}"])
    tenant.domains.all().delete()
    for position, name in enumerate(names):
        taken = ValidationError({"domains": _("%(domain)s is in use already.") % {"domain": name}})
        if name == settings.AVS_BASE_DOMAIN:
            raise taken
        try:
            Domain.objects.create(tenant=tenant, domain=name, is_primary=position == 0)
        except IntegrityError:
            raise taken from None


def migrate_tenant(tenant: Tenant) -> None:
    with connection.cursor() as cursor:
        cursor.execute(f"CREATE SCHEMA IF NOT EXISTS {quote_schema_name(tenant.schema_name)}")
    call_command("migrate_schemas", tenant=True, schema_name=tenant.schema_name, verbosity=0)
    tenant.schema_version = schema_version()
    tenant.save(update_fields=["schema_version"])


def migrate_all() -> None:
    """Migrate the public schema, then each tenant that is behind. One that fails holds up no other."""
    call_command("migrate_schemas", shared=True, verbosity=0)
    failed = []
    for tenant in Tenant.objects.exclude(schema_version=schema_version()).order_by("pk"):
        try:
            with schema_context("public"):
                migrate_tenant(tenant)
        except Exception:
            logger.exception("Tenant %s could not be migrated.", tenant.slug)
            failed.append(tenant.slug)
    if failed:
        raise CommandError(f"These tenants could not be migrated, and are not served: {', '.join(failed)}")
