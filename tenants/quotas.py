"""What AVS-IT allows a tenant to store, and how often it may call."""

import logging
import time
from functools import cache
from typing import Literal

from django.conf import settings
from django.utils.translation import gettext as _
from redis import Redis, RedisError
from redis.backoff import NoBackoff
from redis.retry import Retry

from tenants.context import current_tenant
from tenants.errors import Throttled, TooLarge

logger = logging.getLogger(__name__)


def check_quota(kind: Literal["documents", "storage", "questions"], total: int) -> None:
    """Refuse a change after which the tenant would hold `total` of this kind; storage counts bytes."""
    tenant = current_tenant()
    if kind == "documents" and total > tenant.max_documents:
        raise TooLarge(_("Your quota of %(limit)s documents is used up.") % {"limit": tenant.max_documents})
    if kind == "questions" and total > tenant.max_questions:
        raise TooLarge(_("Your quota of %(limit)s questions is used up.") % {"limit": tenant.max_questions})
    if kind == "storage" and total > tenant.max_storage_mb * 1024 * 1024:
        raise TooLarge(_("Your quota of %(limit)s MB is used up.") % {"limit": tenant.max_storage_mb})


def count_request(callers: Literal["tokens", "users"]) -> None:
    """Tokens and users are counted apart, so that an admin can still revoke a runaway client's token."""
    tenant = current_tenant()
    minute, second = divmod(int(time.time()), 60)
    key = f"{tenant.schema_name}:requests:{callers}:{minute}"
    try:
        count = _counters().incr(key)
        if count == 1:
            _counters().expire(key, 120)
    except RedisError:
        logger.warning("Valkey does not answer, so this request is not counted.")
        return
    if count > tenant.max_requests_per_minute:
        detail = _("Your quota of %(limit)s requests per minute is used up.")
        raise Throttled(detail % {"limit": tenant.max_requests_per_minute}, retry_after=60 - second)


@cache
def _counters() -> Redis:
    # Django's cache would take two round trips and a new client for each request.
    return Redis.from_url(
        settings.REDIS_URL, socket_timeout=0.5, socket_connect_timeout=0.5, retry=Retry(NoBackoff(), 1)
    )
