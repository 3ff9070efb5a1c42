"""Saving questions together with the record of who changed what."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

from django.utils import timezone

from questions.bulk import insert_rows
from questions.models import Edit, Place, Question
from questions.spec import QuestionSpec

_COLUMNS = [field.attname for field in Question._meta.fields if not field.primary_key]
_OVERWRITE = "ON CONFLICT (id) DO UPDATE SET " + ", ".join(f"{name} = excluded.{name}" for name in _COLUMNS)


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
    """Write one product's questions in bulk. The caller holds its lock, from `checking.lock_questions`."""
    now = timezone.now()
    new: list[Question] = []
    known: list[Question] = []
    edited = []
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
    ids = dict(insert_rows(Question, [_row(question) for question in new], "RETURNING key, id"))
    for question in new:
        question.pk, question._state.adding = ids[question.key], False
    insert_rows(Question, [{"id": question.pk, **_row(question)} for question in known], _OVERWRITE)
    shared = {"origin": origin, "author": author, "created_at": now}
    edits = [
        {"question_id": question.pk, "revision": question.revision, "changes": changes, **shared}
        for question, changes in edited
    ]
    insert_rows(Edit, edits)


def _row(question: Question) -> dict[str, Any]:
    return {name: getattr(question, name) for name in _COLUMNS}
