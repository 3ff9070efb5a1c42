"""Copies a schema's rows into a ZIP file and back.

The file holds data alone. Tables are rebuilt by this code's own migrations, so restoring executes nothing
from the file, and needs neither PostgreSQL's programs nor the same version of the server.
"""

import json
import logging
import re
import zipfile
import zlib
from collections.abc import Iterator
from contextlib import contextmanager
from typing import IO, Any

import psycopg
from cryptography.fernet import InvalidToken
from django.apps import apps
from django.conf import settings
from django.core.exceptions import ValidationError
from django.core.serializers.base import DeserializationError
from django.db import DataError, IntegrityError, connection, transaction
from django.db.migrations.executor import MigrationExecutor
from django.utils.translation import gettext as _
from django_tenants.utils import schema_context
from psycopg.sql import SQL, Composed, Identifier

from tenants.encryption import EncryptedTextField, cipher

logger = logging.getLogger(__name__)

FORMAT = 1
MANIFEST = "manifest.json"
LARGEST_MANIFEST = 512 * 1024 * 1024
SCHEMA_NAME = re.compile(r"[a-z][a-z0-9_]{0,62}")
# A session's key signs its holder in, so it has no place in a file. Migrations record themselves.
LEFT_OUT = ["django_session", "django_migrations"]
# What a file that is damaged, or not ours, raises on its way in.
DAMAGE = (
    *(zipfile.BadZipFile, zlib.error, EOFError, RuntimeError),
    *(LookupError, ValueError, TypeError, AttributeError, DeserializationError),
    *(DataError, IntegrityError, psycopg.DataError, psycopg.IntegrityError),
)
# Also leaves the constraints deferred, as Django creates them.
CHECK_REFERENCES = "SET CONSTRAINTS ALL IMMEDIATE; SET CONSTRAINTS ALL DEFERRED"


@contextmanager
def writing(file: IO[bytes], kind: str) -> Iterator[tuple[zipfile.ZipFile, dict[str, Any]]]:
    """An archive and its manifest. Whatever is read meanwhile shows the database at one moment."""
    manifest: dict[str, Any] = {"format": FORMAT, "kind": kind, "base_domain": settings.AVS_BASE_DOMAIN}
    is_outermost = not connection.in_atomic_block
    with zipfile.ZipFile(file, "w", zipfile.ZIP_DEFLATED, compresslevel=1) as archive, transaction.atomic():
        if is_outermost:
            connection.connection.execute("SET TRANSACTION ISOLATION LEVEL REPEATABLE READ READ ONLY")
        yield archive, manifest
        archive.writestr(MANIFEST, json.dumps(manifest, default=str))


@contextmanager
def reading(file: IO[bytes]) -> Iterator[tuple[zipfile.ZipFile, dict[str, Any]]]:
    try:
        with zipfile.ZipFile(file) as archive:
            with archive.open(MANIFEST) as member:
                manifest = json.loads(member.read(LARGEST_MANIFEST))
            if manifest["format"] != FORMAT:
                raise _too_new()
            yield archive, manifest
    except DAMAGE as error:
        logger.warning("A backup could not be read: %r", error)
        raise ValidationError(_("This file is damaged, or is not a backup of avs-eval.")) from error


def dump_schema(archive: zipfile.ZipFile, schema: str) -> dict[str, Any]:
    """Write the schema's tables, and return what `create_tables` and `load_schema` need to know."""
    # Rolling back frees the tables' locks, of which the server has too few for hundreds of schemas.
    with transaction.atomic(), connection.connection.cursor() as cursor:
        tables = _tables(schema)
        if schema == "public":  # a managed server may keep tables of its own there
            tables = {table: tables[table] for table in model_tables() & tables.keys()}
        for table, columns in tables.items():
            with (
                archive.open(f"{schema}/{table}", "w", force_zip64=True) as member,
                cursor.copy(_copy(schema, table, columns, "TO STDOUT")) as rows,
            ):
                for block in rows:
                    member.write(block)
        recorded = SQL("SELECT app, name FROM {}").format(Identifier(schema, "django_migrations"))
        contents = {
            "schema": schema,
            "migrations": cursor.execute(recorded).fetchall(),
            "tables": tables,
            "sequences": _sequences(schema),
        }
        transaction.set_rollback(True)
    return contents


def require_known_version(contents: dict[str, Any]) -> None:
    if not _migrations(contents) <= MigrationExecutor(connection).loader.graph.nodes.keys():
        raise _too_new()


def create_tables(contents: dict[str, Any], schema: str) -> None:
    """Give a new or empty schema the tables of the version that wrote the archive."""
    if not SCHEMA_NAME.fullmatch(schema):
        raise ValueError(schema)
    require_known_version(contents)
    if schema != "public":
        connection.connection.execute(SQL("CREATE SCHEMA IF NOT EXISTS {}").format(Identifier(schema)))
    with schema_context(schema):
        executor = MigrationExecutor(connection)
        wanted = _migrations(contents)
        plan = executor.migration_plan(executor.loader.graph.leaf_nodes(), clean_start=True)
        executor.migrate([], [step for step in plan if (step[0].app_label, step[0].name) in wanted])


def load_schema(
    archive: zipfile.ZipFile, contents: dict[str, Any], schema: str, *, drop_secrets: bool
) -> None:
    """Fill the tables that `create_tables` made, wholly or not at all."""
    with transaction.atomic(), connection.connection.cursor() as cursor:
        tables = _tables(schema)
        if any(set(tables.get(table, ())) != set(columns) for table, columns in contents["tables"].items()):
            raise ValidationError(_("The tables in this backup do not fit this version of avs-eval."))
        # A migration earlier in the transaction leaves some foreign keys immediate.
        cursor.execute("SET CONSTRAINTS ALL DEFERRED")
        for table in contents["tables"]:  # migrations may have added rows of their own
            cursor.execute(SQL("DELETE FROM {}").format(Identifier(schema, table)))
        for table, columns in contents["tables"].items():
            with (
                archive.open(f"{contents['schema']}/{table}") as member,
                cursor.copy(_copy(schema, table, columns, "FROM STDIN")) as rows,
            ):
                while block := member.read(1024 * 1024):
                    rows.write(block)
            cursor.execute(SQL("ANALYZE {}").format(Identifier(schema, table)))
        for sequence in _sequences(schema):
            if last := contents["sequences"].get(sequence):
                cursor.execute("SELECT setval(%s, %s)", [Identifier(schema, sequence).as_string(), int(last)])
        cursor.execute(CHECK_REFERENCES)
        _check_secrets(schema, tables, drop=drop_secrets)


def drop_schema(schema: str) -> None:
    with connection.cursor() as cursor:
        cursor.execute(SQL("DROP SCHEMA IF EXISTS {} CASCADE").format(Identifier(schema)).as_string())


def model_tables() -> set[str]:
    return {model._meta.db_table for model in apps.get_models(include_auto_created=True)}


def _check_secrets(schema: str, tables: dict[str, list[str]], *, drop: bool) -> None:
    """A secret that no key decrypts would break every page that loads its row."""
    columns = [
        (Identifier(schema, model._meta.db_table), Identifier(str(field.column)))
        for model in apps.get_models()
        for field in model._meta.fields
        if isinstance(field, EncryptedTextField) and field.column in tables.get(model._meta.db_table, ())
    ]
    execute = connection.connection.execute
    for table, column in columns:
        stored = execute(SQL("SELECT {1} FROM {0} WHERE {1} <> ''").format(table, column))
        unreadable = [token for (token,) in stored if not _is_readable(token)]
        if unreadable and not drop:
            raise ValidationError(
                _(
                    "This backup holds secrets that none of our keys can read. Add the "
                    "keys of the installation that made it to AVS_ENCRYPTION_KEYS."
                )
            )
        execute(SQL("UPDATE {0} SET {1} = '' WHERE {1} = ANY(%s)").format(table, column), [unreadable])


def _is_readable(token: str) -> bool:
    try:
        cipher().decrypt(token)
    except InvalidToken:
        return False
    return True


def _migrations(contents: dict[str, Any]) -> set[tuple[str, str]]:
    return {(app, name) for app, name in contents["migrations"]}


def _tables(schema: str) -> dict[str, list[str]]:
    """The schema's tables, with their stored columns."""
    found = connection.connection.execute(
        """
        SELECT relname, array_agg(attname::text ORDER BY attnum)
        FROM pg_class JOIN pg_attribute ON attrelid = pg_class.oid
        WHERE relnamespace = quote_ident(%(schema)s)::regnamespace AND relkind = 'r'
          AND relname <> ALL(%(left_out)s)
          AND attnum > 0 AND NOT attisdropped AND attgenerated = ''
        GROUP BY relname ORDER BY relname
        """,
        {"schema": schema, "left_out": LEFT_OUT},
    )
    return dict(found)


def _sequences(schema: str) -> dict[str, int | None]:
    found = connection.connection.execute(
        "SELECT sequencename, last_value FROM pg_sequences"
        " WHERE schemaname = %s AND sequencename <> 'django_migrations_id_seq'",
        [schema],
    )
    return dict(found)


def _copy(schema: str, table: str, columns: list[str], direction: str) -> Composed:
    return SQL("COPY {} ({}) {} (FORMAT binary)").format(
        Identifier(schema, table), SQL(", ").join(map(Identifier, columns)), SQL(direction)
    )


def _too_new() -> ValidationError:
    return ValidationError(_("This backup comes from a newer version of avs-eval. Upgrade first."))
