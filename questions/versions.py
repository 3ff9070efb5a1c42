"""Freezing questions for a run. The same content is stored once, whatever refers to it."""

import hashlib
import json
from collections.abc import Sequence

from documents.models import Product
from questions.anchoring import settle
from questions.models import QuestionVersion
from questions.spec import QuestionSpec

_canonical = json.JSONEncoder(sort_keys=True, separators=(",", ":")).encode


def freeze(product: Product, specs: Sequence[QuestionSpec]) -> list[QuestionVersion]:
    """Versions of questions that are not stored, in order. They pair with their stored twins."""
    return store_versions(product, settle(product, specs))


def store_versions(product: Product, specs: Sequence[QuestionSpec]) -> list[QuestionVersion]:
    """Versions of exactly these questions, in order."""
    versions = [_version(product, spec) for spec in specs]
    stored = QuestionVersion.objects.filter(
        product=product, digest__in=[version.digest for version in versions]
    ).values_list("digest", "pk")
    ids = dict(stored)
    if new := {version.digest: version for version in versions if version.digest not in ids}:
        # Sorted, so that two runs that freeze the same questions cannot deadlock.
        rows = [new[digest] for digest in sorted(new)]
        QuestionVersion.objects.bulk_create(rows, batch_size=1_000, ignore_conflicts=True)
        ids = dict(stored.all())
    for version in versions:
        version.pk = ids[version.digest]
        version._state.adding, version._state.db = False, stored.db
    return versions


def _version(product: Product, spec: QuestionSpec) -> QuestionVersion:
    columns = QuestionVersion.columns(spec)
    # The order of the pieces changes no score, so reordering them keeps a question comparable.
    pieces = sorted(_canonical(piece) for piece in columns["evidence"])
    return QuestionVersion(
        product_id=product.pk,
        digest=_digest(columns),
        scoring_digest=_digest([spec.question, pieces, spec.answerable]),
        **columns,
    )


def _digest(content: object) -> str:
    return hashlib.sha256(_canonical(content).encode()).hexdigest()[:32]
