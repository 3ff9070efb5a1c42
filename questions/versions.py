"""Freezing questions for a run. The same content is stored once, whatever refers to it."""

import hashlib
import json
from collections.abc import Sequence
from typing import Any

from django.db import connection

from documents.lookups import among
from documents.models import Product
from questions.anchoring import settle
from questions.bulk import insert_rows
from questions.models import QuestionVersion
from questions.spec import QuestionSpec

_canonical = json.JSONEncoder(sort_keys=True, separators=(",", ":")).encode


def freeze(product: Product, specs: Sequence[QuestionSpec]) -> list[QuestionVersion]:
    """Versions of questions that are not stored, in order. They pair with their stored twins."""
    return store_versions(product, settle(product, specs))


def store_versions(product: Product, specs: Sequence[QuestionSpec]) -> list[QuestionVersion]:
    """Versions of exactly these questions, in order."""
    rows = [_row(product, spec) for spec in specs]
    wanted = among(row["digest"] for row in rows)
    stored = QuestionVersion.objects.filter(product=product, digest__in=wanted).values_list("digest", "pk")
    ids = dict(stored)
    if new := {row["digest"]: row for row in rows if row["digest"] not in ids}:
        # Sorted, so that two runs that freeze the same questions cannot deadlock.
        insert_rows(QuestionVersion, [new[digest] for digest in sorted(new)], "ON CONFLICT DO NOTHING")
        ids = dict(stored.all())
    names = [field.attname for field in QuestionVersion._meta.fields]
    return [
        QuestionVersion.from_db(
            connection.alias, names, [ids[row["digest"]], *(row[name] for name in names[1:])]
        )
        for row in rows
    ]


def _row(product: Product, spec: QuestionSpec) -> dict[str, Any]:
    columns = QuestionVersion.columns(spec)
    # The order of the pieces changes no score, so reordering them keeps a question comparable.
    pieces = sorted(_canonical(piece) for piece in columns["evidence"])
    return {
        "product_id": product.pk,
        "digest": _digest(columns),
        "scoring_digest": _digest([spec.question, pieces, spec.answerable]),
        **columns,
    }


def _digest(content: object) -> str:
    return hashlib.sha256(_canonical(content).encode()).hexdigest()[:32]
