"""Encrypting every stored secret anew under the first of AVS_ENCRYPTION_KEYS."""

from dataclasses import dataclass, field

from cryptography.fernet import InvalidToken
from django.apps import apps
from django.db import connection, transaction
from psycopg import sql

from tenants.encryption import EncryptedTextField, cipher
from tenants.models import Tenant


@dataclass
class Rotation:
    rotated: int = 0
    unreadable: list[str] = field(default_factory=list)


def rotate_secrets() -> Rotation:
    """Covers suspended tenants too. It is safe while the service runs, and safe to repeat."""
    owners = dict(Tenant.objects.values_list("schema_name", "slug")) | {"public": "AVS-IT"}
    rotation = Rotation()
    for schema, table, column in _encrypted_columns(list(owners)):
        names = {"table": sql.Identifier(schema, table), "column": sql.Identifier(column)}
        read = sql.SQL("SELECT {column} FROM {table} WHERE {column} <> '' FOR NO KEY UPDATE").format(**names)
        write = sql.SQL("UPDATE {table} SET {column} = %s WHERE {column} = %s").format(**names)
        with transaction.atomic(), connection.cursor() as cursor:
            cursor.execute(read.as_string())
            for (token,) in cursor.fetchall():
                try:
                    cursor.execute(write.as_string(), [cipher().rotate(token).decode(), token])
                    rotation.rotated += 1
                except InvalidToken:
                    rotation.unreadable.append(f"{owners[schema]}: {table}.{column}")
    return rotation


def _encrypted_columns(schemas: list[str]) -> list[tuple[str, str, str]]:
    """The catalogue says which schema has which table; the search path would fall back to the public one."""
    columns = [
        f"{model._meta.db_table}.{column.column}"
        for model in apps.get_models()
        for column in model._meta.local_fields
        if isinstance(column, EncryptedTextField)
    ]
    with connection.cursor() as cursor:
        cursor.execute(
            "SELECT table_schema, table_name, column_name FROM information_schema.columns"
            " WHERE table_schema = ANY(%s) AND table_name || '.' || column_name = ANY(%s)",
            [schemas, columns],
        )
        return cursor.fetchall()
