"""The one way in which a corpus changes: under the product's lock, by one version."""

from collections.abc import Sequence
from typing import Any

from django.db import connection, transaction
from django.utils import timezone

from accounts.actors import Actor
from accounts.audit import record
from documents.models import Product, ReportedChange
from tenants.jobs import wake

# One look-up per document. As a join, it goes through every entry each time while statistics are old.
_CLOSE_ENTRIES = """
    UPDATE documents_corpusentry SET until = %(version)s WHERE id = ANY(ARRAY(
        SELECT (
            SELECT entry.id FROM documents_corpusentry entry
            WHERE entry.product_id = %(product)s AND entry.name = document.name AND entry.until IS NULL
                AND (entry.text_hash, entry.page_starts) IS DISTINCT FROM (used.text_hash, used.page_starts))
        FROM documents_document document
        LEFT JOIN documents_documentversion used ON used.id = document.current_id AND document.active
        WHERE document.id = ANY(%(documents)s::bigint[])))
"""
_OPEN_ENTRIES = """
    INSERT INTO documents_corpusentry (product_id, name, text_hash, page_starts, since)
    SELECT %(product)s, document.name, version.text_hash, version.page_starts, %(version)s
    FROM documents_document document
    JOIN documents_documentversion version ON version.id = document.current_id AND document.active
    WHERE document.id = ANY(%(documents)s::bigint[])
    ON CONFLICT (product_id, name) WHERE until IS NULL DO NOTHING
"""


def lock(product: Product) -> None:
    """Hold off other changes to this corpus until the transaction ends, and refresh `product`."""
    product.refresh_from_db(from_queryset=Product.objects.select_for_update(no_key=True))


def lock_if_present(product_id: int) -> Product | None:
    """As `lock`, for a worker whose product may have been deleted. Take it before any row but a run's."""
    return Product.objects.select_for_update(no_key=True).filter(pk=product_id).first()


def update_corpus(product: Product, document_ids: Sequence[int]) -> bool:
    """Bring the locked product's corpus into line with these documents. True if that changed it."""
    values: dict[str, Any] = {
        "product": product.pk,
        "version": product.corpus_version + 1,
        "documents": list(document_ids),
    }
    changed = 0
    with connection.cursor() as cursor:
        for statement in (_CLOSE_ENTRIES, _OPEN_ENTRIES):
            cursor.execute(statement, values)
            changed += cursor.rowcount
    if changed:
        raise_version(product)
    return bool(changed)


def raise_version(product: Product) -> None:
    """Make the locked product due for a run."""
    product.corpus_version += 1
    product.changed_at = timezone.now()
    product.save(update_fields=["corpus_version", "changed_at"])
    wake("runs.start_due")
    wake("questions.check_evidence", product.pk)


@transaction.atomic
def record_reported_change(actor: Actor, product: Product, documents: Sequence[str]) -> None:
    """An outside system's upload counts as one here."""
    lock(product)
    raise_version(product)
    ReportedChange.objects.create(
        product=product, corpus_version=product.corpus_version, documents=sorted(set(documents))
    )
    record(actor, "document.report", product.slug, documents=len(documents))
