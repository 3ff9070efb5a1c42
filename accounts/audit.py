"""The record of who changed or started what."""

import re
from datetime import date

from django.db.models import Q, QuerySet

from accounts.actors import Actor
from accounts.models import AuditEntry

HIDDEN = "•••"
_SECRET_NAME = re.compile(r"(^|_)(secret|password|api_key|token|headers|authorization)$", re.IGNORECASE)
_URL = re.compile(r"(https?://)(?:[^/?#]*@)?([^/?#]*).*", re.DOTALL | re.IGNORECASE)


def record(actor: Actor, action: str, target: object = "", **details: object) -> None:
    """`action` is `noun.verb`. Details are JSON values, and never secrets or the text of documents."""
    AuditEntry.objects.create(
        actor=actor.name, action=action, target=str(target), details=_without_secrets(details)
    )


def entries(
    *, search: str = "", action: str = "", since: date | None = None, until: date | None = None
) -> QuerySet[AuditEntry]:
    """Newest first. `action` is a whole action or its noun, and both dates are included."""
    found = AuditEntry.objects.order_by("-pk")
    if search:
        found = found.filter(Q(actor__icontains=search) | Q(target__icontains=search))
    if action:
        found = found.filter(Q(action=action) | Q(action__startswith=f"{action}."))
    if since:
        found = found.filter(at__date__gte=since)
    if until:
        found = found.filter(at__date__lte=until)
    return found


def _without_secrets(value: object, name: str = "") -> object:
    """A second line of defence. The path of a URL goes too, since that of a webhook is its secret."""
    if _SECRET_NAME.search(name) and not isinstance(value, bool | None):
        return HIDDEN
    if isinstance(value, dict):
        return {key: _without_secrets(item, str(key)) for key, item in value.items()}
    if isinstance(value, list | tuple):
        return [_without_secrets(item, name) for item in value]
    if name.endswith(("url", "address")) and isinstance(value, str) and (url := _URL.fullmatch(value)):
        return url[1] + url[2]
    return value
