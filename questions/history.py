"""Saving questions together with the record of who changed what."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

from django.utils import timezone

from questions.models import Edit, Place, Question
from questions.spec import QuestionSpec

_BATCH = 1_000
_WRITTEN = [
    *("key", "question", "evidence", "reference_answer", "tags", "answerable", "record", "active"),
    *("draft", "places", "evidence_missing", "revision", "updated_at"),
]


@dataclass(frozen=True, slots=True)
class Revision:
    """What a question is to become. A question that is not saved yet is created."""

    question: Question
    spec: QuestionSpec
    places: Sequence[Place]


def differences(old: QuestionSpec, new: QuestionSpec) -> dict[str, list[Any]]:
    before, after = old.to_json(), new.to_json()
    return {name: [before[name], after[name]] for name in after if before[name] != after[name]}


def save_revisions(revisions: Sequence[Revision], origin: Edit.Origin, author: str = "") -> None:
    """Write in bulk. The caller holds the product's lock, from `checking.lock_questions`."""
    now = timezone.now()
    edited, new, known = [], [], []
    for revision in revisions:
        question = revision.question
        changes = differences(question.spec(), revision.spec) if question.pk else {}
        question.assign(revision.spec, revision.places)
        (known if question.pk else new).append(question)
        if changes:
            question.revision += 1
        if changes or not question.pk:
            question.updated_at = now
            edited.append((question, changes))
    Question.objects.bulk_create(new, batch_size=_BATCH)
    # An upsert, because the CASE expressions of bulk_update take seconds per thousand rows.
    Question.objects.bulk_create(
        known, _BATCH, update_conflicts=True, unique_fields=["id"], update_fields=_WRITTEN
    )
    edits = (
        Edit(
            question_id=question.pk,
            revision=question.revision,
            origin=origin,
            author=author,
            changes=changes,
            created_at=now,
        )
        for question, changes in edited
    )
    Edit.objects.bulk_create(edits, batch_size=_BATCH)
