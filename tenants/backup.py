"""One tenant as a file: its schema, and its rows in the public schema."""

import secrets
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
from tenants.provisioning import migrate_tenant

KIND = "tenant"


def export_tenant(tenant: Tenant, file: IO[bytes]) -> None:
    """Call this outside a transaction: it opens one that sees the tenant at a single moment."""
    with archive.writing(file, KIND) as (zipped, manifest):
        tenant = Tenant.objects.get(pk=tenant.pk)
        if tenant.state == Tenant.State.CREATING:
            raise Conflict(_("This tenant has not been fully created."))
        manifest["tenant"] = serializers.serialize("python", [tenant])
        manifest["rows"] = serializers.serialize("python", _public_rows(tenant))
        manifest["contents"] = archive.dump_schema(zipped, tenant.schema_name)


def restore_tenant(
    file: IO[bytes], *, slug: str | None = None, replace: bool = False, drop_secrets: bool = False
) -> Tenant:
    """Make a tenant from a file, under its own slug or another.

    With `replace`, a tenant that has the slug hands over its domains and is kept, suspended, under
    another slug. With `drop_secrets`, stored secrets that no key decrypts are left empty.
    """
    schema = f"t_{secrets.token_hex(8)}"
    with archive.reading(file) as (zipped, manifest):
        if manifest["kind"] != KIND:
            raise ValidationError(_("This file holds a whole installation, not one tenant."))
        [tenant] = _deserialized(manifest["tenant"])
        if not isinstance(tenant, Tenant):
            raise TypeError(tenant)
        old_slug, tenant.slug = tenant.slug, slug or tenant.slug
        tenant.schema_name, tenant.schema_version = schema, ""
        tenant.clean_fields(exclude=[field.name for field in Tenant._meta.fields if field.name != "slug"])
        if not replace and Tenant.objects.filter(slug=tenant.slug).exists():
            raise Conflict(_("A tenant named %(slug)s exists already.") % {"slug": tenant.slug})
        if tenant.state != Tenant.State.READY:
            # An expired grace period must not delete it again.
            tenant.state = Tenant.State.SUSPENDED
        rows = _deserialized(manifest["rows"])
        try:
            archive.create_tables(manifest["contents"], schema)
            # The tenant appears together with its data, or not at all.
            with transaction.atomic():
                archive.load_schema(zipped, manifest["contents"], schema, drop_secrets=drop_secrets)
                replaced = _retire(tenant.slug) if replace else None
                tenant.save_base(raw=True)
                _attach_domains(tenant, replaced, rows, old_slug, manifest["base_domain"])
                _attach_rows(tenant, rows)
        except BaseException:
            archive.drop_schema(schema)
            raise
    migrate_tenant(tenant)
    return tenant


def _public_models() -> dict[type[models.Model], str]:
    """The models whose rows belong to a tenant and refer to nothing else, with the field that says so."""
    found = {}
    for relation in Tenant._meta.related_objects:
        model = relation.field.model
        if sum(field.is_relation for field in model._meta.fields) == 1:
            found[model] = relation.field.name
    return found


def _public_rows(tenant: Tenant) -> Iterator[models.Model]:
    for model, field in _public_models().items():
        yield from model._base_manager.filter(**{field: tenant}).order_by("pk")


def _deserialized(rows: list[dict[str, Any]]) -> list[models.Model]:
    unsaved = [row | {"pk": None} for row in rows]
    return [row.object for row in serializers.deserialize("python", unsaved, ignorenonexistent=True)]


def _retire(slug: str) -> Tenant | None:
    tenant = Tenant.objects.select_for_update().filter(slug=slug).first()
    if tenant:
        tenant.slug = f"{slug[:20]}-replaced-{tenant.pk}"
        if tenant.state == Tenant.State.READY:
            tenant.state = Tenant.State.SUSPENDED
        tenant.save(update_fields=["slug", "state"])
    return tenant


def _attach_domains(
    tenant: Tenant, replaced: Tenant | None, rows: list[models.Model], old_slug: str, old_base: str
) -> None:
    if replaced:
        Domain.objects.filter(tenant=replaced).update(tenant=tenant)
        Domain.objects.create(tenant=replaced, domain=_own_host(replaced), is_primary=True)
        return
    hosts = {_own_host(tenant): True}
    # A copy under another slug must not answer at the original's addresses.
    if tenant.slug == old_slug:
        domains = [row for row in rows if isinstance(row, Domain)]
        hosts = {moved_host(row.domain, old_base): row.is_primary for row in domains} or hosts
    if taken := Domain.objects.filter(domain__in=hosts).first():
        raise Conflict(_("The domain %(domain)s belongs to another tenant.") % {"domain": taken.domain})
    Domain.objects.bulk_create(
        Domain(tenant=tenant, domain=host, is_primary=is_primary) for host, is_primary in hosts.items()
    )


def _attach_rows(tenant: Tenant, rows: list[models.Model]) -> None:
    fields = _public_models()
    for row in rows:
        if not isinstance(row, Domain):
            setattr(row, fields[type(row)], tenant)
            row.save_base(raw=True)


def _own_host(tenant: Tenant) -> str:
    return f"{tenant.slug}.{settings.AVS_BASE_DOMAIN}"


def moved_host(host: str, old_base: str) -> str:
    """A subdomain of the installation that made a backup becomes one of ours."""
    return host.removesuffix(old_base) + settings.AVS_BASE_DOMAIN if host.endswith(f".{old_base}") else host
