"""Putting a fully read upload into the corpus, in one transaction and as one version.

This is SQL over whole sets, because an upload can hold a quarter of a million documents.
"""

import json
from typing import Any

from django.db import connection, transaction
from django.utils import timezone

from documents.changing import lock, update_corpus
from documents.extraction.extracted import UnreadableError
from documents.models import Status, Upload, UploadItem
from tenants.jobs import wake

State = UploadItem.State

# From this size on, the planner is told about the new rows; it would join them in quadratic time.
_LARGE_UPLOAD = 500

_FAIL_CONFLICTING_TWINS = """
    UPDATE documents_uploaditem SET state = 'failed', error = %(duplicate)s
    WHERE upload_id = %(upload)s AND state <> 'unpacked' AND name IN (
        SELECT name FROM documents_uploaditem WHERE upload_id = %(upload)s AND state <> 'unpacked'
        GROUP BY name HAVING min(text_hash) <> max(text_hash))
"""
_DROP_TWINS = """
    DELETE FROM documents_uploaditem WHERE id IN (
        SELECT unnest((array_agg(id))[2:]) FROM documents_uploaditem
        WHERE upload_id = %(upload)s AND state <> 'unpacked' GROUP BY name HAVING count(*) > 1)
"""
_CLASSIFY = """
    UPDATE documents_uploaditem item SET state = coalesce((
        SELECT CASE WHEN (version.text_hash, version.page_starts) = (item.text_hash, item.page_starts)
            THEN 'unchanged' ELSE 'replaced' END
        FROM documents_document document
        JOIN documents_documentversion version ON version.id = document.current_id
        WHERE document.product_id = %(product)s AND document.name = item.name), 'added')
    WHERE upload_id = %(upload)s AND state = 'read'
"""
_SAVE_DOCUMENTS = """
    INSERT INTO documents_document AS document
        (product_id, name, active, deleted, status, error, version_count, changed_at)
    SELECT %(product)s, name, true, false, CASE state WHEN 'failed' THEN 'failed' ELSE 'ready' END, error,
        (state IN ('added', 'replaced'))::int, %(now)s
    FROM documents_uploaditem WHERE upload_id = %(upload)s AND state <> 'unpacked'
    ON CONFLICT (product_id, name) DO UPDATE SET
        deleted = false, status = excluded.status, error = excluded.error,
        version_count = document.version_count + excluded.version_count
"""
_SAVE_VERSIONS = """
    WITH version AS (
        INSERT INTO documents_documentversion
            (document_id, number, text_hash, page_starts, empty_pages, characters, created_at, created_by)
        SELECT document.id, version_count, text_hash, page_starts, empty_pages, characters, %(now)s, %(by)s
        FROM documents_uploaditem item, LATERAL (
            SELECT id, version_count FROM documents_document
            WHERE product_id = %(product)s AND name = item.name LIMIT 1) document
        WHERE upload_id = %(upload)s AND state IN ('added', 'replaced')
        RETURNING id, document_id)
    UPDATE documents_document document SET current_id = version.id, changed_at = %(now)s
    FROM version WHERE document.id = version.document_id
    RETURNING document.id
"""


@transaction.atomic
def publish(upload: Upload) -> None:
    """Uploads are published in the order of their arrival, so that the later file wins."""
    product = upload.product
    lock(product)
    pending = list(product.uploads.filter(finished_at=None).order_by("pk"))
    if pending[:1] != [upload] or _has_unread(upload):
        return
    # An archive or corpus file was listed only in place of what it holds.
    unpacked = upload.items.filter(state=State.UNPACKED).values_list("name", flat=True)
    product.documents.filter(name__in=list(unpacked), version_count=0).delete()
    if _enter_corpus(upload):
        upload.corpus_version = product.corpus_version
    else:
        wake("runs.start_due")
    upload.finished_at = timezone.now()
    upload.save(update_fields=["corpus_version", "finished_at"])
    if later := pending[1:]:
        coming = UploadItem.objects.filter(upload__in=later).values("name")
        product.documents.filter(name__in=coming).update(status=Status.PENDING, error=None)
        if not _has_unread(later[0]):
            wake("documents.read", later[0].pk)


def _has_unread(upload: Upload) -> bool:
    return upload.items.filter(state__in=UploadItem.UNREAD).exists()


def _enter_corpus(upload: Upload) -> bool:
    """Record what became of each item, and save the new versions. True if that changed the corpus."""
    values: dict[str, Any] = {
        "upload": upload.pk,
        "product": upload.product_id,
        "by": upload.created_by,
        "now": timezone.now(),
        "duplicate": json.dumps(UnreadableError("duplicate").reason.to_json()),
    }
    large = upload.items.count() >= _LARGE_UPLOAD
    with connection.cursor() as cursor:

        def analyze(columns: str) -> None:
            if large:
                cursor.execute(f"ANALYZE {columns}")

        analyze("documents_uploaditem (upload_id, state)")
        for statement in (_FAIL_CONFLICTING_TWINS, _DROP_TWINS, _CLASSIFY, _SAVE_DOCUMENTS):
            cursor.execute(statement, values)
        analyze("documents_uploaditem (upload_id, state), documents_document (product_id, status)")
        cursor.execute(_SAVE_VERSIONS, values)
        new_versions = [document_id for (document_id,) in cursor.fetchall()]
        analyze("documents_document (current_id), documents_documentversion (id)")
        changed = update_corpus(upload.product, new_versions)
        analyze("documents_corpusentry (product_id, since, until), documents_text (hash, stored_on)")
    return changed
