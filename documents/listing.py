"""Finding documents in a product's list."""

import re
import unicodedata

from django.db import models
from django.db.models import Q, QuerySet
from django.utils.translation import gettext_lazy as _

from documents.models import Document, Product, Status


class Shown(models.TextChoices):
    IN_USE = "in_use", _("In use")
    PENDING = "pending", _("Being read")
    FAILED = "failed", _("Failed")
    READY = "ready", _("Ready")
    OFF = "off", _("Switched off")
    DELETED = "deleted", _("Deleted")


IN_USE = Q(active=True, current__isnull=False)
_CONDITIONS: dict[str, Q] = {
    Shown.IN_USE: IN_USE,
    Shown.OFF: Q(active=False),
    **{status: Q(status=status) for status in Status},
}


def find_documents(product: Product, *, search: str = "", status: str = "") -> QuerySet[Document]:
    """The documents whose name holds every word of `search`, by name."""
    documents = Document.with_deleted.filter(
        _CONDITIONS.get(status, Q()), product=product, deleted=status == Shown.DELETED
    )
    for word in unicodedata.normalize("NFC", search).split():
        # PostgreSQL folds case without knowing Turkish, where I is the capital of another letter.
        documents = documents.filter(name__iregex=re.sub("[iıIİ]", "[iıIİ]", re.escape(word)))
    return documents.select_related("current").order_by("name")
