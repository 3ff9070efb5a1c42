from django.db import connection
from django_tenants.postgresql_backend.introspection import DatabaseSchemaIntrospection
from django_tenants.utils import schema_context


def test_a_schemas_tables_are_those_that_the_library_lists(tenant, other_tenant):
    sizes = []
    for schema in (tenant.schema_name, "public", "absent"):
        with schema_context(schema), connection.cursor() as cursor:
            ours = connection.introspection.get_table_list(cursor)
            assert sorted(ours) == sorted(DatabaseSchemaIntrospection(connection).get_table_list(cursor))
        sizes.append(len(ours))
    assert sizes[0] > sizes[1] > sizes[2] == 0
