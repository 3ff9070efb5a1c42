from typing import Any

from django.conf import settings
from django.core.management.base import CommandParser

from accounts.actors import SYSTEM, Actor
from accounts.management.base import RefusingCommand
from accounts.tenancy import open_tenant
from settings_app.models import TenantSettings
from tenants.models import Tenant


class Command(RefusingCommand):
    help = "Creates a tenant at SLUG.<base domain> and prints its admin's invitation link."

    def add_arguments(self, parser: CommandParser) -> None:
        parser.add_argument("slug", metavar="SLUG")
        parser.add_argument("--admin", required=True, metavar="EMAIL", help="the first administrator")
        parser.add_argument("--name", help="the customer's name; by default the slug")
        parser.add_argument(
            "--language", choices=dict(settings.LANGUAGES), help="of the admin and of notifications"
        )
        parser.add_argument(
            "--domain", action="append", default=[], help="a further domain; links use the first"
        )
        parser.add_argument(
            "--grant", action="append", default=[], metavar="HOST", help="a private host that it may call"
        )

    def handle(self, *args: Any, slug: str, admin: str, **options: Any) -> str:
        tenant = Tenant(slug=slug, name=options["name"] or slug, granted_hosts=options["grant"])
        language = options["language"] or ""

        def furnish(actor: Actor) -> None:
            if language:
                TenantSettings(language=language).save()

        return open_tenant(
            SYSTEM, tenant, admin, domains=options["domain"], language=language, furnish=furnish
        ).link
