"""The steps from a first proof (password, link or identity provider) to a session.

Nobody is signed in until their second factor is settled, so no page has to check for it.
"""

import time

from django.contrib.auth import login, logout
from django.http import HttpRequest
from django.utils import timezone

from accounts import audit, second_factor
from accounts.actors import as_actor
from accounts.models import Link, User

WAITING = "waiting_for_second_factor"
WAITING_SECONDS = 15 * 60


def begin_session(request: HttpRequest, user: User, method: str) -> bool:
    """True if the user is signed in now, False if their second factor has to follow."""
    logout(request)
    if not (user.has_second_factor or second_factor.is_required()):
        _sign_in(request, user, method)
        return True
    request.session[WAITING] = {
        "user": user.pk,
        "password": user.get_session_auth_hash(),
        "method": method,
        "until": time.time() + WAITING_SECONDS,
    }
    return False


def waiting_user(request: HttpRequest) -> User | None:
    """The user whose second factor is still missing."""
    waiting = request.session.get(WAITING)
    if not waiting or waiting["until"] < time.time():
        return None
    user = User.objects.filter(pk=waiting["user"]).first()
    return user if user and user.get_session_auth_hash() == waiting["password"] else None


def complete_session(request: HttpRequest, user: User) -> None:
    _sign_in(request, user, request.session.pop(WAITING)["method"])


def _sign_in(request: HttpRequest, user: User, method: str) -> None:
    login(request, user)
    if user.visit_ends_at:
        audit.record(as_actor(user), "visit.start", until=user.visit_ends_at)
    else:
        audit.record(as_actor(user), "session.start", user.email, method=method)
    # Tidying here spares the scheduler a visit to every schema.
    request.session.clear_expired()
    Link.objects.filter(expires_at__lt=timezone.now()).delete()
