"""Limits on guessing passwords and codes, and on asking for emails.

The counts are in PostgreSQL, so they hold across processes and while Valkey is down.
"""

import math
from collections.abc import Iterator, Mapping
from contextlib import contextmanager, suppress
from datetime import timedelta
from ipaddress import IPv6Network

from django.conf import settings
from django.db import transaction
from django.db.models import F
from django.http import HttpRequest
from django.utils import timezone
from django.utils.translation import ngettext

from accounts.digests import digest
from accounts.models import Attempts
from tenants.addresses import parse_address
from tenants.errors import Throttled

WINDOW = timedelta(minutes=15)


@contextmanager
def guess(limits: Mapping[str, int]) -> Iterator[None]:
    """Count an attempt before the block, so that parallel guesses count too, and take it back on success."""
    count_attempt(limits)
    yield
    for key in sorted(map(digest, limits)):
        Attempts.objects.filter(digest=key, count__gt=0).update(count=F("count") - 1)


@transaction.atomic
def count_attempt(limits: Mapping[str, int]) -> None:
    """Count one attempt under each key. If any is at its limit, refuse and count nothing."""
    now = timezone.now()
    # Every transaction locks its rows in the same order, which rules out a deadlock.
    for key, limit in sorted((digest(name), limit) for name, limit in limits.items()):
        row, _new = Attempts.objects.select_for_update().get_or_create(digest=key, defaults={"ends_at": now})
        if row.ends_at <= now or row.count == 0:
            row.count, row.ends_at = 0, now + WINDOW
        if row.count >= limit:
            raise _too_many(math.ceil((row.ends_at - now).total_seconds()))
        row.count += 1
        row.save()


def forget_old_attempts() -> None:
    with transaction.atomic():
        old = Attempts.objects.select_for_update(skip_locked=True).filter(ends_at__lt=timezone.now())
        Attempts.objects.filter(pk__in=old).delete()


def client_network(request: HttpRequest) -> str:
    """Where a request comes from: an IPv4 address, or the /64 that one IPv6 customer holds."""
    forwarded = request.headers.get("X-Forwarded-For", "").split(",")
    hops = [hop.strip() for hop in [*forwarded, request.META.get("REMOTE_ADDR", "")] if hop.strip()]
    with suppress(ValueError, IndexError):
        address = parse_address(hops[-min(settings.AVS_PROXIES + 1, len(hops))])
        return str(address if address.version == 4 else IPv6Network((int(address), 64), strict=False))
    return "unknown"


def _too_many(seconds: int) -> Throttled:
    minutes = math.ceil(seconds / 60)
    detail = ngettext(
        "Too many attempts. Try again in %(count)s minute.",
        "Too many attempts. Try again in %(count)s minutes.",
        minutes,
    )
    return Throttled(detail % {"count": minutes}, retry_after=seconds)
