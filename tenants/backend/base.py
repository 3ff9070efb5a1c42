"""Lists a schema's tables through an index.

Django looks at the tables of all schemas, several times for each tenant that it creates or migrates.
An upgrade would then take time by the square of the tenants' number.
"""

from typing import Any

from django.db.backends.postgresql.introspection import TableInfo
from django_tenants.postgresql_backend import base, introspection

_TABLES = """
    SELECT relname, CASE WHEN relispartition THEN 'p' WHEN relkind IN ('m', 'v') THEN 'v' ELSE 't' END,
        obj_description(pg_class.oid, 'pg_class')
    FROM pg_depend JOIN pg_class ON pg_class.oid = objid
    WHERE refclassid = 'pg_namespace'::regclass AND refobjid = to_regnamespace(quote_ident(%s))
        AND classid = 'pg_class'::regclass AND relkind IN ('f', 'm', 'p', 'r', 'v')
"""


class Introspection(introspection.DatabaseSchemaIntrospection):
    def get_table_list(self, cursor: Any) -> list[TableInfo]:
        cursor.execute(_TABLES, [self.connection.schema_name])
        return [TableInfo(*row) for row in cursor.fetchall()]


class DatabaseWrapper(base.DatabaseWrapper):
    def __init__(self, *args: Any, **kwargs: Any) -> None:
        super().__init__(*args, **kwargs)
        self.introspection = Introspection(self)
