"""Switching documents on and off, putting back an earlier version, and deleting."""

from collections.abc import Sequence

from django.core.exceptions import ValidationError
from django.db import transaction
from django.utils import timezone
from django.utils.translation import gettext as _

from accounts.actors import Actor
from accounts.audit import record
from documents.changing import lock, update_corpus
from documents.models import Document, Product, Status, UploadItem
from tenants.errors import Conflict


def set_active(actor: Actor, document: Document, active: bool) -> None:
    switch_documents(actor, document.product, [document.pk], active)
    document.refresh_from_db()


@transaction.atomic
def switch_documents(actor: Actor, product: Product, ids: Sequence[int], active: bool) -> int:
    """Switch these documents as one change, and return how many were not so already."""
    lock(product)
    names = dict(product.documents.filter(pk__in=ids, active=not active).values_list("pk", "name"))
    Document.objects.filter(pk__in=names).update(active=active, changed_at=timezone.now())
    update_corpus(product, list(names))
    for name in names.values():
        record(actor, "document.switch_on" if active else "document.switch_off", name, product=product.slug)
    return len(names)


@transaction.atomic
def roll_back(actor: Actor, document: Document, number: int) -> None:
    """Put this version in use. For a deleted document, that brings it back."""
    product = document.product
    lock(product)
    document.refresh_from_db()
    version = document.versions.filter(number=number).first()
    if version is None:
        raise ValidationError(_("This document has no version %(number)s.") % {"number": number})
    if document.status == Status.FAILED:
        document.status, document.error = Status.READY, None
    if document.current_id != version.pk:
        document.current, document.deleted, document.changed_at = version, False, timezone.now()
        record(actor, "document.roll_back", document.name, product=product.slug, version=number)
    document.save()
    update_corpus(product, [document.pk])


@transaction.atomic
def delete_documents(actor: Actor, product: Product, ids: Sequence[int]) -> int:
    """Delete these documents as one change, with any upload of them that is still being read."""
    lock(product)
    names = dict(product.documents.filter(pk__in=ids).values_list("pk", "name"))
    coming = UploadItem.objects.filter(
        upload__product=product, upload__finished_at=None, name__in=names.values()
    )
    if unpacked := coming.filter(state=UploadItem.State.UNPACKED).only("name").first():
        raise Conflict(_("%(name)s is being unpacked. Wait until that is done.") % {"name": unpacked.name})
    coming.delete()
    Document.objects.filter(pk__in=names).update(
        deleted=True, current=None, active=True, status=Status.READY, error=None, changed_at=timezone.now()
    )
    update_corpus(product, list(names))
    Document.with_deleted.filter(pk__in=names, version_count=0).delete()
    for name in names.values():
        record(actor, "document.delete", name, product=product.slug)
    return len(names)
