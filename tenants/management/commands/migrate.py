from typing import Any

from django.core.management.base import BaseCommand
from django.db.migrations.autodetector import MigrationAutodetector

from tenants.provisioning import migrate_all


class Command(BaseCommand):
    help = "Migrates the public schema and every tenant that is behind."
    autodetector = MigrationAutodetector

    def handle(self, *args: Any, **options: Any) -> None:
        migrate_all()
