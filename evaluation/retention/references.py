"""Which stored texts something still refers to."""

from collections.abc import Iterable
from datetime import date

from django.db import connection

# A table that holds text hashes must be listed here, or retention deletes its texts.
_REFERENCES = """
    SELECT text_hash AS hash FROM documents_documentversion
    UNION SELECT text_hash FROM documents_corpusentry
    UNION SELECT text_hash FROM documents_uploaditem WHERE state = 'read'
    UNION SELECT answer FROM runs_result
    UNION SELECT passage ->> 'hash' FROM runs_result, jsonb_array_elements(retrieved || candidates) passage
"""
_UNUSED = f"SELECT hash FROM documents_text WHERE stored_on < %s EXCEPT ({_REFERENCES})"
_HELD_BY_DOCUMENTS = """
    SELECT text_hash FROM documents_documentversion WHERE text_hash = ANY(%(hashes)s)
    UNION SELECT passage ->> 'hash' FROM runs_result JOIN runs_run run ON run.id = run_id,
        jsonb_array_elements(retrieved || candidates) passage
    WHERE passage ->> 'hash' = ANY(%(hashes)s)
        AND (product_id <> %(product)s OR passage ->> 'document' <> %(name)s)
"""


def unused_texts(stored_before: date) -> list[str]:
    with connection.cursor() as cursor:
        cursor.execute(_UNUSED, [stored_before])
        return [each for (each,) in cursor.fetchall()]


def held_elsewhere(hashes: Iterable[str], product_id: int, name: str) -> set[str]:
    """Those texts that are a version, or were returned as a passage, of another document than this one."""
    with connection.cursor() as cursor:
        cursor.execute(_HELD_BY_DOCUMENTS, {"hashes": list(hashes), "product": product_id, "name": name})
        return {each for (each,) in cursor.fetchall()}
