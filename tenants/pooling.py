"""Noticing a connection pooler in transaction mode, which would hand one tenant's search path to another."""

from collections.abc import Callable
from contextlib import closing
from typing import Any

from django.db import DEFAULT_DB_ALIAS, connections


def sessions_are_shared(connect: Callable[[], Any] | None = None) -> bool:
    """Whether two open connections meet in one server process, or one of them moves to another."""
    connect = connect or (lambda: connections.create_connection(DEFAULT_DB_ALIAS))
    with closing(connect()) as first, closing(connect()) as second:
        ones, others = ({_server_process(each) for _ in range(3)} for each in (first, second))
    return len(ones) > 1 or len(others) > 1 or ones == others


def _server_process(connection: Any) -> int:
    with connection.cursor() as cursor:
        cursor.execute("SELECT pg_backend_pid()")
        return cursor.fetchone()[0]
