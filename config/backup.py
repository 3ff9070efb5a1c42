"""The whole installation as one file: the public schema and every tenant's."""

from typing import IO

from django.contrib.contenttypes.models import ContentType
from django.core.exceptions import ValidationError
from django.db import connection, transaction

from accounts.models import User
from tenants import archive
from tenants.backup import moved_host
from tenants.errors import Conflict
from tenants.models import Domain, Tenant
from tenants.provisioning import migrate_all

KIND = "installation"


def export_installation(file: IO[bytes]) -> None:
    with archive.writing(file, KIND) as (zipped, manifest):
        manifest["public"] = archive.dump_schema(zipped, "public")
        schemas = Tenant.objects.values_list("schema_name", flat=True)
        manifest["tenants"] = [archive.dump_schema(zipped, schema) for schema in schemas]


def restore_installation(file: IO[bytes], *, drop_secrets: bool = False) -> None:
    """Fill a database that nobody uses yet. After a failure it is still unused, so this can be repeated."""
    with archive.reading(file) as (zipped, manifest):
        if _is_in_use():
            raise Conflict("This database has tenants or users already. Restore into a new one.")
        for contents in manifest["tenants"]:
            if not contents["schema"].startswith("t_"):
                raise ValidationError("This file names a schema that is not a tenant's.")
        archive.require_known_version(manifest["public"])
        # The tables may be of a newer version than the backup.
        _drop_public_tables()
        archive.create_tables(manifest["public"], "public")
        loaded = []
        try:
            for contents in manifest["tenants"]:
                schema = contents["schema"]
                archive.drop_schema(schema)
                loaded.append(schema)
                archive.create_tables(contents, schema)
                archive.load_schema(zipped, contents, schema, drop_secrets=drop_secrets)
            # Last, because these rows are what makes the tenants exist.
            with transaction.atomic():
                archive.load_schema(zipped, manifest["public"], "public", drop_secrets=drop_secrets)
                for pk, host in Domain.objects.values_list("pk", "domain"):
                    Domain.objects.filter(pk=pk).update(domain=moved_host(host, manifest["base_domain"]))
        except BaseException:
            for schema in loaded:
                archive.drop_schema(schema)
            raise
    ContentType.objects.clear_cache()
    migrate_all()


def _is_in_use() -> bool:
    tables = connection.introspection.table_names()
    return any(model._meta.db_table in tables and model._base_manager.exists() for model in (Tenant, User))


def _drop_public_tables() -> None:
    names = map(connection.ops.quote_name, [*archive.model_tables(), "django_migrations"])
    with connection.cursor() as cursor:
        cursor.execute(f"DROP TABLE IF EXISTS {', '.join(f'public.{name}' for name in names)} CASCADE")
