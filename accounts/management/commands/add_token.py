from datetime import timedelta
from typing import Any

from django.core.management.base import CommandError, CommandParser
from django.utils import timezone
from django_tenants.utils import tenant_context

from accounts.actors import SYSTEM
from accounts.management.base import RefusingCommand
from accounts.roles import Role
from accounts.tokens import create_token
from accounts.visits import as_visitor
from tenants.context import served_tenants

MAX_DAYS = 36500


class Command(RefusingCommand):
    help = "Prints a new API token, alone on standard output."

    def add_arguments(self, parser: CommandParser) -> None:
        parser.add_argument("slug", metavar="SLUG")
        parser.add_argument("--role", required=True, choices=Role.values)
        parser.add_argument("--name", default="command line", help="shown in the list and the audit log")
        parser.add_argument("--days", type=int, help="days until it expires; by default it never does")

    def handle(self, *args: Any, slug: str, role: str, name: str, days: int | None, **options: Any) -> str:
        tenant = served_tenants().filter(slug=slug).first()
        if tenant is None:
            raise CommandError(f"There is no active tenant {slug}.")
        if days is not None and not 1 <= days <= MAX_DAYS:
            raise CommandError(f"--days must be between 1 and {MAX_DAYS}.")
        expires_at = timezone.now() + timedelta(days=days) if days else None
        with tenant_context(tenant):
            return create_token(as_visitor(SYSTEM), name, Role(role), expires_at)[1]
