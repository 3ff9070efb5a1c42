"""Changing a product. `pipelines.products` creates one, and `evaluation.retention` deletes one."""

from django.db import transaction

from accounts.actors import Actor
from accounts.audit import record
from documents.changing import lock, raise_version
from documents.corpus import ever_had_documents
from documents.models import Product
from tenants.context import current_tenant
from tenants.models import ProductState


@transaction.atomic
def update_product(
    actor: Actor, product: Product, *, name: str | None = None, language: str | None = None
) -> None:
    lock(product)
    language_before = product.language
    product.name, product.language = name or product.name, language or product.language
    product.full_clean()
    product.save(update_fields=["name", "language"])
    ProductState.objects.filter(tenant=current_tenant(), product=product.slug).update(name=product.name)
    # The language decides how words are stemmed, so the same documents are now searched differently.
    if product.language != language_before and ever_had_documents(product):
        raise_version(product)
    record(actor, "product.change", product.slug, name=product.name, language=product.language)
