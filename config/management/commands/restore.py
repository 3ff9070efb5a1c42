import shutil
import sys
import tempfile
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import IO, Any

from django.core.management.base import CommandError, CommandParser

from accounts import audit
from accounts.actors import SYSTEM
from accounts.management.base import RefusingCommand
from config import backup
from config.startup import prepare_database, refuse_shared_sessions
from tenants import archive
from tenants.backup import restore_tenant


class Command(RefusingCommand):
    help = "Restores a backup: an installation into a new database, or one tenant into any."

    def add_arguments(self, parser: CommandParser) -> None:
        parser.add_argument("file", help="what `backup` wrote, or - for standard input")
        parser.add_argument("--slug", help="restore the tenant under this slug")
        parser.add_argument(
            "--replace",
            action="store_true",
            help="take the place of the tenant that has the slug, which is kept, suspended",
        )
        parser.add_argument(
            "--drop-secrets",
            action="store_true",
            help="if the encryption keys are lost: leave the stored secrets empty",
        )

    def handle(
        self, *args: Any, file: str, slug: str | None, replace: bool, drop_secrets: bool, **options: Any
    ) -> None:
        refuse_shared_sessions()
        try:
            with _source(file) as source:
                with archive.reading(source) as (_zipped, manifest):
                    is_installation = manifest["kind"] == backup.KIND
                if is_installation and not slug and not replace:
                    backup.restore_installation(source, drop_secrets=drop_secrets)
                    self.stdout.write("Restored the installation.")
                else:
                    prepare_database(migrate=False)
                    tenant = restore_tenant(source, slug=slug, replace=replace, drop_secrets=drop_secrets)
                    audit.record(SYSTEM, "tenant.restore", tenant.slug, replace=replace)
                    self.stdout.write(f"Restored {tenant.slug} at {tenant.url()}")
        except OSError as error:
            raise CommandError(f"Cannot read {file}: {error.strerror}.") from error


@contextmanager
def _source(name: str) -> Iterator[IO[bytes]]:
    if name != "-":
        with Path(name).open("rb") as file:
            yield file
        return
    with tempfile.TemporaryFile() as copy:  # a ZIP file is read from its end
        shutil.copyfileobj(sys.stdin.buffer, copy)
        yield copy
