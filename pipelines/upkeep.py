"""Removes what the built-in pipeline has stored: for erasure, and for retention."""

from collections.abc import Iterable
from datetime import date
from typing import Any

from django.db import connection, transaction
from django.db.models import Exists, Max, OuterRef, Q

from documents.models import Text
from pipelines import catalogue
from pipelines.config import BuiltinConfig
from pipelines.kinds import Kind
from pipelines.models import Embedding, Erasure, Pipeline, RankerScore, Split

_PIECES_OF_OTHER_TEXTS = """
    SELECT piece FROM pipelines_split, unnest(pieces) AS piece
    INTERSECT SELECT unnest(%s::text[]) COLLATE "C"
"""
_TRIM_UNUSED = """
    WITH used AS MATERIALIZED (
        SELECT unnest(pieces) AS hash FROM pipelines_split
        WHERE chunking ~ %(chunkings)s
            AND text_hash IN (SELECT text_hash FROM documents_corpusentry WHERE until IS NULL)
        UNION SELECT unnest(%(questions)s::text[]) COLLATE "C"
    )
    DELETE FROM {table}
    WHERE stored_on < %(before)s AND NOT EXISTS (SELECT FROM used WHERE hash = {column})
"""
_HASH_COLUMNS = {
    "pipelines_embedding": ("text_hash",),
    "pipelines_rankerscore": ("text_hash", "question_hash"),
}


@transaction.atomic
def forget(text_hashes: Iterable[str]) -> set[str]:
    """Drop all that derives from these texts, be they documents or questions.

    Returns the hashes of the passages that were cut from them and from no other text. Runs have
    stored those among the tenant's texts, where the caller has to blank them.
    """
    erased = set(text_hashes)
    splits = Split.objects.filter(text_hash__in=erased)
    pieces = {piece for own in splits.values_list("pieces", flat=True) for piece in own}
    if splits.delete()[0]:
        Erasure.objects.create()
    with connection.cursor() as cursor:
        cursor.execute(_PIECES_OF_OTHER_TEXTS, [list(pieces)])
        pieces -= {shared for (shared,) in cursor.fetchall()}
    gone = erased | pieces
    Embedding.objects.filter(text_hash__in=gone).delete()
    RankerScore.objects.filter(Q(text_hash__in=gone) | Q(question_hash__in=erased)).delete()
    return pieces


def last_erasure() -> int:
    return Erasure.objects.aggregate(last=Max("pk"))["last"] or 0


def trim(before: date, question_hashes: Iterable[str]) -> int:
    """Delete what was stored before this day and no saved pipeline would read today.

    `question_hashes` are the text hashes of the questions that are still asked. Returns the number
    of rows deleted.
    """
    chunkings, models = _keys_in_use()
    parameters: dict[str, Any] = {
        "before": before,
        "questions": list(set(question_hashes)),
        "chunkings": _starting_with(chunkings),
    }
    deleted = 0
    with connection.cursor() as cursor:
        for table, columns in _HASH_COLUMNS.items():
            for column in columns:
                cursor.execute(_TRIM_UNUSED.format(table=table, column=column), parameters)
                deleted += cursor.rowcount
    for table_rows in (Embedding.objects.all(), RankerScore.objects.all()):
        old = table_rows.filter(stored_on__lt=before)
        deleted += old.exclude(model__regex=_starting_with(models)).delete()[0]
    # Cuts stay as long as their text does, because erasure follows them.
    orphans = Split.objects.filter(~Exists(Text.objects.filter(hash=OuterRef("text_hash"))))
    return deleted + orphans.delete()[0]


def _keys_in_use() -> tuple[set[str], set[str]]:
    """How the keys begin that saved pipelines read. The rest of a key tells the model's revision.

    A host that lacks a model cannot know which revision the workers use, and keeps them all.
    """
    chunkings: set[str] = set()
    models: set[str] = set()
    for stored in Pipeline.objects.filter(kind=Kind.BUILTIN).values_list("config", flat=True):
        config = BuiltinConfig.from_json(stored)
        chunkings.add(config.chunking.key())
        for name in config.models:
            revision = catalogue.current_revision(name)
            models.add(catalogue.short_key(name) + (catalogue.short_key(revision) if revision else ""))
    return chunkings, models


def _starting_with(keys: set[str]) -> str:
    return f"^({'|'.join(keys) or '$'})"
