"""What importing a file's entries would do to a product's questions. Writes nothing."""

import hashlib
from collections import Counter, defaultdict
from dataclasses import dataclass, field, replace
from typing import Any, Literal, get_args

from django.core.exceptions import ValidationError
from django.utils.translation import gettext as _
from django.utils.translation import ngettext

from documents.models import Product
from documents.quotes import fold
from questions.anchoring import anchor, topic_of
from questions.duplicates import first_twins
from questions.editing import free_key
from questions.history import Revision, differences
from questions.merging import EvidenceMerge, Merged
from questions.models import Question
from questions.parsing import distinct, printable
from questions.readers.entries import Entry, Reading
from questions.readers.table import Problem
from questions.spec import QuestionSpec

Action = Literal["created", "updated", "unchanged"]


@dataclass(frozen=True)
class Step:
    row: int
    action: Action
    revision: Revision
    changes: dict[str, list[Any]]


@dataclass
class Plan:
    reading: Reading
    steps: list[Step] = field(default_factory=list)

    def counts(self) -> dict[str, int]:
        counted = Counter(step.action for step in self.steps)
        return {action: counted[action] for action in get_args(Action)}

    def fingerprint(self) -> str:
        """Differs as soon as the import would read other columns, or overwrite other values."""
        touched: list[object] = [
            (step.row, step.action, step.revision.question.revision) for step in self.steps
        ]
        touched += [
            (index, column.field)
            for index, column in enumerate(self.reading.columns)
            if column and column.field
        ]
        return hashlib.sha256(repr(touched).encode()).hexdigest()


def plan_import(product: Product, reading: Reading) -> Plan:
    """Adds its errors and warnings to the reading's."""
    stored = list(product.questions.all()) if reading.entries else []
    has_lists = reading.header_of("evidence") is not None
    merges = []
    for entry, question, spec in _matched(product, reading, stored):
        topic = topic_of(spec.question, spec.reference_answer)
        # A sheet from the template is imported again after its empty cells were filled from the queue.
        silent = not (entry.pieces or entry.key or has_lists)
        fields = frozenset() if silent else entry.piece_fields
        merge = EvidenceMerge(question.placed_evidence(), entry.pieces, topic, fields)
        merges.append((entry, question, spec, merge))
    claims = [claim for *_rest, merge in merges for claim in merge.claims()]
    anchors = dict(zip(claims, anchor(product, claims), strict=True))
    plan = Plan(reading)
    for entry, question, spec, merge in merges:
        merged = merge.result(anchors)
        if _report(reading, entry, merged):
            plan.steps.append(_step(entry, question, spec, merged))
    _warn_of_weak_questions(plan, stored)
    return plan


def _matched(
    product: Product, reading: Reading, stored: list[Question]
) -> list[tuple[Entry, Question, QuestionSpec]]:
    """Each entry with its stored or new question: by id, and without one by its text."""
    by_key = {question.key: question for question in stored}
    named = {entry.key for entry in reading.entries if entry.key}
    taken = named | by_key.keys()
    by_text = defaultdict(list)
    for question in stored:
        if question.key not in named:
            by_text[fold(question.question)].append(question)
    matched = []
    for entry in reading.entries:
        text = entry.fields.get("question") or ""
        fits = by_text.get(fold(text), []) if entry.key is None else []
        known = by_key.get(entry.key or "") or (fits[0] if fits else None)
        if len(fits) > 1:
            message = _("Several stored questions have this text. Add an id column, as in an export.")
            reading.errors.append(Problem(message, entry.row, reading.header_of("question")))
        elif known:
            matched.append((entry, known, replace(known.spec(), **entry.fields)))
        elif text:
            key = entry.key or free_key(text, taken)
            taken.add(key)
            matched.append((entry, Question(product=product), QuestionSpec(key, **entry.fields)))
        else:
            message = _("No stored question has this id, and no column is headed “question”.")
            reading.errors.append(Problem(message, entry.row, reading.header_of("id")))
    return matched


def _report(reading: Reading, entry: Entry, merged: Merged) -> bool:
    """Whether the entry's evidence can be stored."""
    known = len(reading.errors)
    for piece, remark in merged.remarks:
        column = reading.header_of(remark.field, "evidence")
        problems = reading.errors if remark.refused else reading.warnings
        problems.append(Problem(remark.message, entry.pieces[piece], column))
    try:
        distinct(list(merged.places))
    except ValidationError as error:
        reading.errors.append(Problem(error.messages[0], entry.row))
    return len(reading.errors) == known


def _step(entry: Entry, question: Question, spec: QuestionSpec, merged: Merged) -> Step:
    spec = replace(spec, evidence=tuple(merged.places))
    revision = Revision(question, spec, list(merged.places.values()))
    if not question.pk:
        return Step(entry.row, "created", revision, {})
    changes = differences(question.spec(), spec)
    return Step(entry.row, "updated" if changes else "unchanged", revision, changes)


def _warn_of_weak_questions(plan: Plan, stored: list[Question]) -> None:
    new = [step for step in plan.steps if step.action == "created"]
    specs = [step.revision.spec for step in new]
    twins = first_twins([spec.question for spec in specs], [each.question for each in stored])
    column = plan.reading.header_of("question")
    message = _("Very similar to the question “%(question)s”.")
    plan.reading.warnings += [
        Problem(message % {"question": printable(twin)}, step.row, column)
        for step, twin in zip(new, twins, strict=True)
        if twin
    ]
    if bare := sum(spec.answerable and not spec.evidence for spec in specs):
        message = ngettext(
            "%(count)d new question has no evidence yet, and stays out of the scores.",
            "%(count)d new questions have no evidence yet, and stay out of the scores.",
            bare,
        )
        plan.reading.warnings.append(Problem(message % {"count": bare}))
