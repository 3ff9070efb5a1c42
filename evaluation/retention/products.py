"""Deleting a product with everything in it."""

from django.db import transaction

from accounts.actors import Actor
from accounts.audit import record
from documents.changing import lock
from documents.models import Product
from tenants.context import current_tenant
from tenants.models import ProductState


@transaction.atomic
def delete_product(actor: Actor, product: Product) -> None:
    lock(product)
    ProductState.objects.filter(tenant=current_tenant(), product=product.slug).delete()
    record(actor, "product.delete", product.slug)
    product.delete()
