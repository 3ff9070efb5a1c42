"""Links that work once: invitations, password resets and signing in."""

import secrets
from datetime import timedelta

from django.db.models import QuerySet
from django.utils import timezone

from accounts.digests import digest
from accounts.models import Link, User
from tenants.context import current_site_url

Purpose = Link.Purpose


def issue_link(user: User, purpose: Purpose, lifetime: timedelta | None = None) -> str:
    """A new link's address. The key is in the query string, which request logs leave out."""
    key = secrets.token_urlsafe(32)
    expires_at = timezone.now() + (lifetime or Link.LIFETIMES[purpose])
    Link.objects.create(user=user, purpose=purpose, digest=digest(key), expires_at=expires_at)
    return current_site_url(f"/admin/{purpose}/?key={key}")


def link_user(key: str, purpose: Purpose) -> User | None:
    """Whom a valid link is for. Looking leaves it valid, as mail scanners open links too."""
    link = _valid(key, purpose).select_related("user").first()
    return link.user if link else None


def use_link(key: str, purpose: Purpose) -> User | None:
    """Use a link up. Of several requests that race, one gets the user."""
    user = link_user(key, purpose)
    deleted, _by_model = _valid(key, purpose).delete()
    return user if deleted else None


def _valid(key: str, purpose: Purpose) -> QuerySet[Link]:
    return Link.objects.filter(digest=digest(key), purpose=purpose, expires_at__gt=timezone.now())
