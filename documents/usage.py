"""How much the tenant holds, as its quotas count it."""

from collections.abc import Collection

from django.db.models import QuerySet, Sum
from django.db.models.functions import Length

from documents.lookups import among
from documents.models import Document, DocumentVersion, Product, Status, UploadItem
from tenants.quotas import check_quota


def document_count() -> int:
    return _held().count()


def stored_bytes() -> int:
    """The text of all versions, at a byte per character, and the files that wait to be read."""
    texts = DocumentVersion.objects.aggregate(size=Sum("characters", default=0))
    waiting = UploadItem.objects.filter(upload__finished_at=None, state__in=UploadItem.UNREAD)
    return int(texts["size"] + waiting.aggregate(size=Sum(Length("data"), default=0))["size"])


def check_room(product: Product, names: Collection[str], size: int, *, in_place_of: str = "") -> None:
    """Refuse documents with these names and this size if they would pass a quota."""
    held = _held().exclude(product=product, name=in_place_of)
    if new := len(names) - held.filter(product=product, name__in=among(names)).count():
        check_quota("documents", held.count() + new)
    check_quota("storage", stored_bytes() + size)


def _held() -> QuerySet[Document]:
    return Document.objects.exclude(current=None, status=Status.FAILED)
