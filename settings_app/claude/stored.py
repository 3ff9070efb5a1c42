"""Replies that have been paid for."""

from collections.abc import Iterable
from datetime import date
from typing import Any

from django.utils import timezone

from settings_app.claude.models import StoredReply
from settings_app.claude.requests import Request


def stored_replies(digests: Iterable[str]) -> dict[str, Any]:
    replies, today = StoredReply.objects.filter(digest__in=list(digests)), timezone.localdate()
    replies.filter(used_on__lt=today).update(used_on=today)
    return dict(replies.values_list("digest", "content"))


def store_reply(request: Request, content: Any) -> None:
    reply = StoredReply(digest=request.digest, content=content, sources=sorted(set(request.sources)))
    StoredReply.objects.bulk_create([reply], ignore_conflicts=True)


def forget_replies(text_hashes: Iterable[str]) -> int:
    """Drop every reply that derives from one of these texts, and say how many there were."""
    return StoredReply.objects.filter(sources__overlap=list(text_hashes)).delete()[0]


def trim_replies(before: date) -> int:
    """Drop the replies that nothing has used since that day."""
    return StoredReply.objects.filter(used_on__lt=before).delete()[0]
