"""One tenant as a file: its schema, and its rows in the public schema."""

from collections.abc import Iterator
from typing import IO, Any

from django.conf import settings
from django.core import serializers
from django.core.exceptions import ValidationError
from django.db import models, transaction
from django.utils.translation import gettext as _

from tenants import archive
from tenants.errors import Conflict
from tenants.models import Domain, Tenant
from tenants.provisioning import domains_of, migrate_tenant, provision, set_domains

KIND = "tenant"


def export_tenant(tenant: Tenant, file: IO[bytes]) -> None:
    """Call this outside a transaction: it opens one that sees the tenant at a single moment."""
    with archive.writing(file, KIND) as (zipped, manifest):
        tenant = Tenant.objects.get(pk=tenant.pk)
        manifest["tenant"] = serializers.serialize("python", [tenant])
        manifest["domains"] = domains_of(tenant)
        manifest["rows"] = serializers.serialize("python", _public_rows(tenant))
        manifest["contents"] = archive.dump_schema(zipped, tenant.schema_name)


def restore_tenant(
    file: IO[bytes], *, slug: str | None = None, replace: bool = False, drop_secrets: bool = False
) -> Tenant:
    """Make a tenant from a file, under its own slug or another.

    With `replace`, a tenant that has the slug hands over its domains and is kept, suspended, under
    another slug. With `drop_secrets`, stored secrets that no key decrypts are left empty.
    """
    with archive.reading(file) as (zipped, manifest), transaction.atomic():
        if manifest["kind"] != KIND:
            raise ValidationError(_("This file holds a whole installation, not one tenant."))
        [tenant] = _deserialized(manifest["tenant"])
        if not isinstance(tenant, Tenant):
            raise TypeError(tenant)
        # A copy under another slug must not answer at the original's addresses.
        hosts = manifest["domains"] if slug in (None, "", tenant.slug) else []
        hosts = [moved_host(host, manifest["base_domain"]) for host in hosts]
        was_served = tenant.state == Tenant.State.READY
        # An expired grace period must not delete it again.
        tenant.slug, tenant.schema_version, tenant.delete_at = slug or tenant.slug, "", None
        if existing := Tenant.objects.select_for_update().filter(slug=tenant.slug).first():
            if not replace:
                raise Conflict(
                    _("A tenant named %(slug)s exists already. Give another short name, or replace it.")
                    % {"slug": tenant.slug}
                )
            hosts = domains_of(existing)
            _retire(existing)
        with provision(tenant, hosts, migrate=False):
            archive.create_tables(manifest["contents"], tenant.schema_name)
            archive.load_schema(zipped, manifest["contents"], tenant.schema_name, drop_secrets=drop_secrets)
        fields = _public_models()
        for row in _deserialized(manifest["rows"]):
            setattr(row, fields[type(row)], tenant)
            row.save_base(raw=True)
        if not was_served:
            tenant.state = Tenant.State.SUSPENDED
            tenant.save(update_fields=["state"])
    migrate_tenant(tenant)
    return tenant


def moved_host(host: str, old_base: str) -> str:
    """A subdomain of the installation that made a backup becomes one of ours."""
    return host.removesuffix(old_base) + settings.AVS_BASE_DOMAIN if host.endswith(f".{old_base}") else host


def _public_models() -> dict[type[models.Model], str]:
    """The models whose rows belong to a tenant and refer to nothing else, with the field that says so."""
    found = {}
    for relation in Tenant._meta.related_objects:
        model = relation.field.model
        if model is not Domain and sum(field.is_relation for field in model._meta.fields) == 1:
            found[model] = relation.field.name
    return found


def _public_rows(tenant: Tenant) -> Iterator[models.Model]:
    for model, field in _public_models().items():
        yield from model._base_manager.filter(**{field: tenant}).order_by("pk")


def _deserialized(rows: list[dict[str, Any]]) -> list[models.Model]:
    unsaved = [row | {"pk": None} for row in rows]
    return [row.object for row in serializers.deserialize("python", unsaved, ignorenonexistent=True)]


def _retire(tenant: Tenant) -> None:
    tenant.slug = f"{tenant.slug[:20]}-replaced-{tenant.pk}"
    if tenant.state == Tenant.State.READY:
        tenant.state = Tenant.State.SUSPENDED
    tenant.save(update_fields=["slug", "state"])
    set_domains(tenant, [])
