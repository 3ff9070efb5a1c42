"""Deleting a product with everything in it."""

from typing import Any

from django.db import transaction
from django.db.models import CASCADE, ManyToOneRel, QuerySet
from django.utils.translation import gettext as _

from accounts.actors import Actor
from accounts.audit import record
from documents.changing import lock
from documents.corpus import has_pending_upload
from documents.models import Product
from evaluation.alerts.channels import delete_channel
from evaluation.alerts.models import Channel
from evaluation.runs.models import ENDED
from tenants.context import current_tenant
from tenants.errors import Conflict
from tenants.jobs import wake
from tenants.models import ProductState


@transaction.atomic
def delete_product(actor: Actor, product: Product) -> None:
    """Its texts, which other products may share, go with the next trimming."""
    # Runs before the product, as workers lock them. One that is under way then loses its lease.
    list(product.runs.exclude(status__in=ENDED).select_for_update(no_key=True).values_list("pk"))
    lock(product)
    if has_pending_upload(product):
        raise Conflict(_("An upload is being read. Delete the product when that is done."))
    ProductState.objects.filter(tenant=current_tenant(), product=product.slug).delete()
    record(actor, "product.delete", product.slug)
    # Their deliveries may be tests, or date from when they served other products too.
    for channel in Channel.objects.filter(product=product):
        delete_channel(actor, channel)
    _delete_with_dependents(Product.objects.filter(pk=product.pk))
    wake("runs.start_due")


def _delete_with_dependents(rows: QuerySet[Any]) -> None:
    """A statement per table, where `delete()` would first load every document and every result.

    Keys that do not cascade point within the product, and PostgreSQL checks them at the commit.
    """
    for relation in rows.model._meta.get_fields(include_hidden=True):
        if isinstance(relation, ManyToOneRel) and relation.on_delete is CASCADE:
            dependents = relation.field.model._base_manager
            _delete_with_dependents(dependents.filter(**{f"{relation.field.name}__in": rows}))
    rows._raw_delete(rows.db)
