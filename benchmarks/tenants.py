"""How long it takes to create a tenant, and to take all of them through `migrate`.

python -m benchmarks.tenants [--tenants 500]

No migration is pending, so the second figure is what each upgrade costs on top of its own SQL.
"""

import argparse
import os
import statistics
import tempfile
import time
from collections.abc import Callable
from functools import partial
from pathlib import Path

import django
from django.db import connection

from config.runtime import environment
from tests.service import clean_environment


def seconds(work: Callable[[], object]) -> float:
    started = time.perf_counter()
    work()
    return time.perf_counter() - started


def database_bytes() -> int:
    with connection.cursor() as cursor:
        cursor.execute("SELECT pg_database_size(current_database())")
        return int(cursor.fetchone()[0])


def measure(count: int) -> None:
    from accounts.actors import SYSTEM
    from accounts.tenancy import open_tenant
    from tenants.models import Tenant
    from tenants.provisioning import migrate_all

    migrate_all()
    empty = database_bytes()
    tenants = [Tenant(slug=f"t{number}", name="Tenant") for number in range(count)]
    times = [seconds(partial(open_tenant, SYSTEM, tenant, "admin@example.org")) for tenant in tenants]
    first, last = statistics.median(times[:10]), statistics.median(times[-10:])
    print(f"Creating a tenant: {first:.2f} s at first, {last:.2f} s at {count} ({last / first:.2f}x).")
    print(f"An empty tenant takes {(database_bytes() - empty) / count / 1e6:.1f} MB.")
    Tenant.objects.update(schema_version="older")
    total = seconds(migrate_all)
    print(f"Migrating {count} tenants: {total:.1f} s, each {total / count / last:.2f}x a creation.")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("--tenants", type=int, default=500)
    count = parser.parse_args().tenants
    with tempfile.TemporaryDirectory(prefix="avs-tenants-") as home:
        # Run as root, PostgreSQL is another user, who has to reach its folder.
        Path(home).chmod(0o711)
        variables = clean_environment(home, DJANGO_SETTINGS_MODULE="config.settings")
        os.environ.clear()
        os.environ.update(variables)
        with environment():
            django.setup()
            measure(count)


if __name__ == "__main__":
    main()
