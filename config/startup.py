"""What has to hold before a process or a command uses the database."""

from django.core.management import call_command
from django.db import OperationalError, connection
from django.db.migrations.executor import MigrationExecutor

from config.home import StartupError

MIGRATION_LOCK = 0x6176735F6D6967  # "avs_mig"


def prepare(*, migrate: bool) -> None:
    """Bring the database up to date if `migrate` is set or it is empty; else insist that it is."""
    try:
        connection.ensure_connection()
    except OperationalError as error:
        raise StartupError(f"The database cannot be reached: {error}") from error
    with connection.cursor() as cursor:
        # Several commands may start at once on a new installation.
        cursor.execute("SELECT pg_advisory_lock(%s)", [MIGRATION_LOCK])
    try:
        executor = MigrationExecutor(connection)
        if not executor.migration_plan(executor.loader.graph.leaf_nodes()):
            return
        if not migrate and executor.loader.applied_migrations:
            raise StartupError("The database is behind this version. Run `avs-eval migrate`.")
        call_command("migrate_schemas", interactive=False, verbosity=0)
    finally:
        with connection.cursor() as cursor:
            cursor.execute("SELECT pg_advisory_unlock(%s)", [MIGRATION_LOCK])
