"""API tokens. Only their hash is stored."""

import secrets
from hashlib import sha256

from accounts import audit
from accounts.actors import Actor
from accounts.models import Token
from accounts.roles import Role


def create_token(actor: Actor, name: str, role: Role) -> tuple[Token, str]:
    """The token, and its secret, which cannot be shown again."""
    secret = f"avs_{secrets.token_urlsafe(32)}"
    token = Token.objects.create(name=name, role=role, digest=_digest(secret))
    audit.record(actor, "token.create", name, role=role)
    return token, secret


def find_token(secret: str) -> Token | None:
    return Token.objects.filter(digest=_digest(secret)).first()


def _digest(secret: str) -> str:
    return sha256(secret.encode()).hexdigest()
