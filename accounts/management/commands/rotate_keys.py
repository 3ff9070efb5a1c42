from typing import Any

from cryptography.fernet import Fernet
from django.core.management.base import CommandError, CommandParser
from django_tenants.utils import schema_context

from accounts import audit
from accounts.actors import SYSTEM
from accounts.management.base import RefusingCommand
from tenants.rotation import rotate_secrets


class Command(RefusingCommand):
    help = "Encrypts all stored secrets anew under the first of AVS_ENCRYPTION_KEYS."

    def add_arguments(self, parser: CommandParser) -> None:
        parser.add_argument("--new-key", action="store_true", help="only print a new key")

    def handle(self, *args: Any, new_key: bool, **options: Any) -> str:
        if new_key:
            return Fernet.generate_key().decode()
        with schema_context("public"):
            rotation = rotate_secrets()
            audit.record(SYSTEM, "keys.rotate", rotated=rotation.rotated, unreadable=len(rotation.unreadable))
        if rotation.unreadable:
            raise CommandError("\n".join(["No key decrypts these secrets:", *rotation.unreadable]))
        return f"Secrets encrypted anew: {rotation.rotated}. Only old backups still need the other keys."
