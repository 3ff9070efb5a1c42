import os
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
from config.backup import export_installation
from tenants.backup import export_tenant
from tenants.models import Tenant


class Command(RefusingCommand):
    help = "Writes the installation, or one tenant, to a ZIP file. The service may keep running."

    def add_arguments(self, parser: CommandParser) -> None:
        parser.add_argument("file", help="where to write, or - for standard output")
        parser.add_argument("--tenant", metavar="SLUG", help="only this tenant")

    def handle(self, *args: Any, file: str, tenant: str | None, **options: Any) -> None:
        try:
            with _destination(file) as target:
                if tenant:
                    export_tenant(Tenant.objects.get(slug=tenant), target)
                    audit.record(SYSTEM, "tenant.export", tenant)
                else:
                    export_installation(target)
        except Tenant.DoesNotExist:
            raise CommandError(f"There is no tenant {tenant}.") from None
        except OSError as error:
            raise CommandError(f"Cannot write {file}: {error.strerror}.") from error
        self.stderr.write(
            "Backup written. The keys to its stored secrets are not in it: keep a copy of "
            "AVS_ENCRYPTION_KEYS, or of the file encryption_keys in AVS_HOME.",
            style_func=str,
        )


@contextmanager
def _destination(name: str) -> Iterator[IO[bytes]]:
    """A private file that takes its name only once it is whole, so a failure spares the last backup."""
    if name == "-":
        yield sys.stdout.buffer
        return
    path = Path(name)
    if path.exists() and not path.is_file():
        raise CommandError(f"{name} is not a regular file.")
    with tempfile.NamedTemporaryFile(dir=path.parent, prefix=f".{path.name}.", delete=False) as draft:
        try:
            yield draft
            draft.flush()
            os.fsync(draft.fileno())
            Path(draft.name).replace(path)
        finally:
            Path(draft.name).unlink(missing_ok=True)
