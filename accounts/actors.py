"""Who is acting: a user, a token or the service itself."""

from dataclasses import dataclass
from typing import Any

from django.core.exceptions import PermissionDenied
from django.utils.translation import gettext as _

from accounts.models import Token, User
from accounts.roles import Role


@dataclass(frozen=True)
class Actor:
    name: str
    role: Role

    def may(self, role: Role) -> bool:
        return self.role.includes(role)

    def require(self, role: Role) -> None:
        if not self.may(role):
            raise PermissionDenied(_("This needs the role %(role)s.") % {"role": role.value})


SYSTEM = Actor("system", Role.ADMIN)


def actor_of(request: Any) -> Actor:
    """The actor of an authenticated request, from the admin or the API."""
    return as_actor(request.user)


def as_actor(who: User | Token) -> Actor:
    return Actor(f"token:{who}" if isinstance(who, Token) else who.email, Role(who.role))
