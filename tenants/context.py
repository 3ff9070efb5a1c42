"""Which tenant this thread works for, and which tenants may be served."""

from functools import cache
from hashlib import sha256

from django.conf import settings
from django.db import connection
from django.db.migrations.loader import MigrationLoader
from django.db.models import QuerySet

from tenants.models import Tenant, site_url


def current_tenant() -> Tenant:
    """The tenant of this thread's connection. A new thread has none."""
    tenant = connection.tenant  # type: ignore[attr-defined]
    if not isinstance(tenant, Tenant):
        raise RuntimeError("This code runs only in a tenant's schema.")
    return tenant


def on_operator_site() -> bool:
    """Whether this thread is in the public schema, whose users are AVS-IT."""
    return connection.schema_name == "public"  # type: ignore[attr-defined]


def current_site_name() -> str:
    return "AVS-IT" if on_operator_site() else current_tenant().name


def current_site_url(path: str) -> str:
    """An address for links and emails. It never depends on the Host header of a request."""
    return site_url(settings.AVS_BASE_DOMAIN, path) if on_operator_site() else current_tenant().url(path)


@cache
def schema_version() -> str:
    """A name for the set of migrations in this code."""
    return sha256(repr(sorted(MigrationLoader(None).graph.nodes)).encode()).hexdigest()


def served_tenants() -> QuerySet[Tenant]:
    """A table missing from a tenant's schema would resolve to the public one, so only whole schemas serve."""
    return Tenant.objects.filter(state=Tenant.State.READY, schema_version=schema_version())
