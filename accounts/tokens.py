"""API tokens. Only their hash is stored."""

import secrets
from datetime import datetime, timedelta

from django.core.exceptions import ValidationError
from django.db import transaction
from django.utils import timezone
from django.utils.translation import gettext as _

from accounts import audit
from accounts.actors import Actor
from accounts.digests import digest
from accounts.models import Token
from accounts.roles import Role
from tenants.quotas import count_request

# The last use is written at most this often, so that reading stays free of writes.
LAST_USE_PRECISION = timedelta(minutes=5)


@transaction.atomic
def create_token(
    actor: Actor, name: str, role: Role, expires_at: datetime | None = None
) -> tuple[Token, str]:
    """The token, and its secret, which cannot be shown again."""
    secret = f"avs_{secrets.token_urlsafe(32)}"
    token = Token(name=name, role=role, digest=digest(secret), created_by=actor.name, expires_at=expires_at)
    token.clean_fields()
    if token.has_expired:
        raise ValidationError({"expires_at": _("This time has passed already.")})
    token.save()
    audit.record(actor, "token.create", token, role=role, expires_at=expires_at)
    return token, secret


@transaction.atomic
def revoke_token(actor: Actor, token: Token) -> None:
    audit.record(actor, "token.revoke", token)
    token.delete()


def find_token(secret: str) -> Token | None:
    token = Token.objects.filter(digest=digest(secret)).first()
    return None if token is None or token.has_expired else token


def use_token(secret: str) -> Token | None:
    """The valid token with this secret. The request counts towards the tenant's quota."""
    token = find_token(secret)
    if token is None:
        return None
    now = timezone.now()
    if token.last_used_at is None or token.last_used_at < now - LAST_USE_PRECISION:
        Token.objects.filter(pk=token.pk).update(last_used_at=now)
    count_request("tokens")
    return token
