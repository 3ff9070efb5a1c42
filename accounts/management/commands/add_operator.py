from typing import Any

from django.core.management.base import CommandParser
from django_tenants.utils import schema_context

from accounts import second_factor
from accounts.actors import SYSTEM
from accounts.management.base import RefusingCommand
from accounts.users import invite_admin


class Command(RefusingCommand):
    help = "Invites an administrator of the AVS-IT site, new or locked out, and prints the link."

    def add_arguments(self, parser: CommandParser) -> None:
        parser.add_argument("email", metavar="EMAIL")
        parser.add_argument("--lost-device", action="store_true", help="also forget their second factor")

    def handle(self, *args: Any, email: str, lost_device: bool, **options: Any) -> str:
        with schema_context("public"):
            invitation = invite_admin(SYSTEM, email)
            if lost_device:
                second_factor.disable(SYSTEM, invitation.user)
        return invitation.link
