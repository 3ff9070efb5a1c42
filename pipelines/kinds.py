"""The kinds of pipeline, and what each accepts as its settings."""

from typing import Any

from django.core.exceptions import ValidationError
from django.db import models
from django.utils.translation import gettext
from django.utils.translation import gettext_lazy as _

from accounts.roles import Role
from pipelines.config import parse_config
from pipelines.outside.config import parse_http_config


class Kind(models.TextChoices):
    BUILTIN = "builtin", _("Built-in search")
    HTTP = "http", _("Your own system")
    SUBMISSION = "submission", _("Results sent in by your own system")


def editor_role(kind: str) -> Role:
    """An outside pipeline holds secrets and makes the service send requests."""
    return Role.EDITOR if kind == Kind.BUILTIN else Role.ADMIN


def checked_config(kind: Kind, config: dict[str, Any]) -> dict[str, Any]:
    """The settings with their defaults filled in. Raises `ValidationError`."""
    match kind:
        case Kind.BUILTIN:
            return parse_config(config).as_json()
        case Kind.SUBMISSION:
            if config:
                raise ValidationError(gettext("A pipeline for submissions has no settings."))
            return {}
        case Kind.HTTP:
            return parse_http_config(config).as_json()
