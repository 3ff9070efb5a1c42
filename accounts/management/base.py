"""What our management commands share."""

from typing import Any

from django.core.exceptions import ValidationError
from django.core.management.base import BaseCommand, CommandError

from tenants.errors import Refusal


class RefusingCommand(BaseCommand):
    """Prints a use case's refusal as one line, without a traceback."""

    # Django's checks import every view, which would double the time to start.
    requires_system_checks = []

    def execute(self, *args: Any, **options: Any) -> Any:
        try:
            return super().execute(*args, **options)
        except ValidationError as error:
            raise CommandError(" ".join(error.messages)) from None
        except Refusal as error:
            raise CommandError(error.detail) from None
