"""What has to hold before a process or a command starts its work."""

import gc
from contextlib import closing, suppress

import django
from django.core import checks
from django.db import DEFAULT_DB_ALIAS, OperationalError, connection, connections
from django.db.migrations.executor import MigrationExecutor

from config.checks import SAFETY
from config.home import StartupError

MIGRATION_LOCK = 0x6176735F6D6967  # "avs_mig"


def load_django() -> None:
    """What it imports lives as long as the process, so looking for garbage in it only costs time."""
    gc.disable()
    try:
        django.setup()
    finally:
        gc.freeze()
        gc.enable()


def refuse_unsafe_settings() -> None:
    if faults := [fault for fault in checks.run_checks(tags=[SAFETY]) if fault.is_serious()]:
        lines = "".join(f"\n- {fault.msg} {fault.hint}" for fault in faults)
        raise StartupError(f"These settings are not safe to run with:{lines}")


def refuse_shared_sessions() -> None:
    from tenants.pooling import sessions_are_shared

    # A worker or web server may start before its database, and waits for it.
    with suppress(OperationalError):
        if sessions_are_shared():
            raise StartupError(
                "A connection pooler in transaction mode would mix up tenants. Use session mode."
            )


def prepare_database(*, migrate: bool) -> None:
    """Bring the database up to date if `migrate` is set or it is empty; otherwise insist that it is."""
    from tenants.provisioning import migrate_all

    refuse_shared_sessions()
    # Several commands may start at once. The lock needs its own connection: migrating closes the usual one.
    with closing(connections.create_connection(DEFAULT_DB_ALIAS)) as guard:
        try:
            guard.cursor().execute("SELECT pg_advisory_lock(%s)", [MIGRATION_LOCK])
        except OperationalError as error:
            raise StartupError(f"The database cannot be reached: {error}") from error
        executor = MigrationExecutor(connection)
        is_behind = executor.migration_plan(executor.loader.graph.leaf_nodes())
        if is_behind and executor.loader.applied_migrations and not migrate:
            raise StartupError("The database is behind this version. Run `avs-eval migrate`.")
        if is_behind or (migrate and _tenants_are_behind()):
            migrate_all()


def _tenants_are_behind() -> bool:
    from tenants.context import schema_version
    from tenants.models import Tenant

    return Tenant.objects.exclude(schema_version=schema_version()).exists()
