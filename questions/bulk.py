"""Writing many rows in one statement.

`bulk_create` prepares every value on its own, which took two thirds of a large import. Here the rows
travel as one JSON parameter, and PostgreSQL casts them to the table's types.
"""

import json
from collections.abc import Mapping, Sequence
from datetime import datetime
from typing import Any

from django.db import connection
from django.db.models import Model

_BATCH = 5_000


def insert_rows(model: type[Model], rows: Sequence[Mapping[str, Any]], ending: str = "") -> list[Any]:
    """Each row gives the same columns. `ending` is SQL, such as RETURNING, whose rows are returned."""
    if not rows:
        return []
    table, columns = model._meta.db_table, ", ".join(map(connection.ops.quote_name, rows[0]))
    source = f"json_populate_recordset(NULL::{table}, %s::json)"
    statement = f"INSERT INTO {table} ({columns}) SELECT {columns} FROM {source} {ending}"
    returned: list[Any] = []
    with connection.cursor() as cursor:
        for start in range(0, len(rows), _BATCH):
            batch = json.dumps(rows[start : start + _BATCH], ensure_ascii=False, default=datetime.isoformat)
            cursor.execute(statement, [batch])
            returned += cursor.fetchall() if cursor.description else []
    return returned
