"""The tenant's store of texts, addressed by their hash."""

import hashlib
import json
from collections.abc import Iterable

from django.db import connection
from django.utils import timezone

from tenants.storable import storable

_STORE = """
    INSERT INTO documents_text AS stored (hash, content, stored_on)
    SELECT key, value, %s FROM json_each_text(%s::json)
    ON CONFLICT (hash) DO UPDATE SET
        stored_on = excluded.stored_on,
        content = CASE WHEN stored.content = '' THEN excluded.content ELSE stored.content END
"""
_FRESH = """
    SELECT hash FROM documents_text
    WHERE hash = ANY(string_to_array(%s, ',')) AND stored_on >= %s AND content <> ''
"""
_LOAD = "SELECT hash, content FROM documents_text WHERE hash = ANY(string_to_array(%s, ','))"


def text_hash(text: str) -> str:
    return hashlib.sha256(text.encode(errors="surrogatepass")).hexdigest()


def store_texts(texts: Iterable[str]) -> list[str]:
    """Store the texts that are new, or were erased, and return every text's hash, in order."""
    hashed = [(text_hash(text), text) for text in texts]
    if not hashed:
        return []
    missing, today = dict(hashed), timezone.localdate()
    with connection.cursor() as cursor:
        cursor.execute(_FRESH, [",".join(missing), today])
        for (known,) in cursor.fetchall():
            del missing[known]
        if missing:
            # Sorted, so that two transactions with common texts cannot deadlock here.
            rows = {key: storable(missing[key]) for key in sorted(missing)}
            cursor.execute(_STORE, [today, json.dumps(rows, ensure_ascii=False)])
    return [key for key, _ in hashed]


def load_texts(hashes: Iterable[str]) -> dict[str, str]:
    """The texts by hash. An erased one is empty, and an unknown hash is left out."""
    wanted = ",".join(set(filter(None, hashes)))
    if not wanted:
        return {}
    with connection.cursor() as cursor:
        cursor.execute(_LOAD, [wanted])
        return dict(cursor.fetchall())
