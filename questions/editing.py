"""Creating, changing and deleting questions, for the admin and the API alike."""

from collections.abc import Callable, Container, Mapping
from dataclasses import dataclass, replace
from itertools import count
from typing import Any

from django.core.exceptions import ValidationError
from django.db import transaction
from django.db.models import QuerySet
from django.utils.translation import gettext as _

from accounts.actors import Actor
from accounts.audit import record
from documents.models import Product
from questions.anchoring import Remark, anchor, topic_of
from questions.checking import lock_questions
from questions.duplicates import similar_questions
from questions.history import Revision, save_revisions
from questions.merging import EvidenceMerge
from questions.models import Edit, Question
from questions.parsing import FIELD_RULES, key_for, parse_fields, spec_from_json
from questions.spec import Evidence, QuestionSpec
from tenants.errors import Conflict
from tenants.quotas import check_quota

BULK_ACTIONS = ("activate", "deactivate", "add_tag", "remove_tag", "delete")


@dataclass(frozen=True)
class Saved:
    question: Question
    warnings: list[str]
    similar: list[Question]
    """Near-duplicates of a text that is new."""


class EvidenceError(ValidationError):
    """The documents contradict these pieces. A form shows each remark beside its piece."""

    def __init__(self, remarks: list[tuple[Evidence, Remark]]) -> None:
        super().__init__({"evidence": [remark.message for _piece, remark in remarks]})
        self.remarks = remarks


class EditedMeanwhile(Conflict):
    def __init__(self, question: Question) -> None:
        super().__init__(
            _("This question was changed after you opened it. Look at it again before you save."),
            revision=question.revision,
        )


@transaction.atomic
def create_question(actor: Actor, product: Product, data: Mapping[str, Any]) -> Saved:
    """`data` has the API's shape."""
    spec = spec_from_json(data)
    lock_questions(product)
    check_quota("questions", Question.objects.count() + 1)
    if not parse_fields({"id": data.get("id")}):
        alike = product.questions.filter(key__startswith=spec.key).values_list("key", flat=True)
        spec = replace(spec, key=free_key(spec.question, set(alike)))
    saved = _save(actor, Question(product=product), spec)
    record(actor, "question.create", spec.key, product=product.slug)
    return saved


@transaction.atomic
def change_question(
    actor: Actor, question: Question, data: Mapping[str, Any], revision: int | None = None
) -> Saved:
    """Change the fields in `data`, unless the question has moved on from `revision`."""
    fields = parse_fields(data)
    lock_questions(question.product)
    current = question.product.questions.filter(pk=question.pk).first()
    if current is None:
        raise Conflict(_("This question has been deleted."))
    if revision not in (None, current.revision):
        raise EditedMeanwhile(current)
    before = current.revision
    saved = _save(actor, current, replace(current.spec(), **fields))
    if current.revision != before:
        record(actor, "question.change", current.key, product=question.product.slug)
    return saved


@transaction.atomic
def apply_to_all(
    actor: Actor, product: Product, questions: QuerySet[Question], action: str, tag: str = ""
) -> int:
    """Do one of `BULK_ACTIONS`, and count the questions that it changed."""
    lock_questions(product)
    chosen = list(questions.filter(product=product))
    if action == "delete":
        Question.objects.filter(pk__in=[question.pk for question in chosen]).only("pk").delete()
    else:
        change = _bulk_change(action, tag)
        revisions = [
            Revision(question, spec, list(question.placed_evidence().values()))
            for question in chosen
            if (spec := change(question.spec())) != question.spec()
        ]
        save_revisions(revisions, Edit.Origin.EDITOR, actor.name)
        chosen = [revision.question for revision in revisions]
    if chosen:
        keys = ", ".join(question.key for question in chosen[:20])
        record(actor, f"question.{action}", keys, product=product.slug, count=len(chosen))
    return len(chosen)


def delete_question(actor: Actor, question: Question) -> None:
    apply_to_all(actor, question.product, Question.objects.filter(pk=question.pk), "delete")


def free_key(question: str, taken: Container[str]) -> str:
    key = key_for(question)
    return next(k for n in count(1) if (k := key if n == 1 else f"{key}-{n}") not in taken)


def _save(actor: Actor, question: Question, spec: QuestionSpec) -> Saved:
    product = question.product
    if spec.key != question.key and product.questions.filter(key=spec.key).exists():
        raise Conflict(_("Another question has the id “%(id)s”.") % {"id": spec.key})
    topic = topic_of(spec.question, spec.reference_answer)
    merge = EvidenceMerge(question.placed_evidence(), spec.evidence, topic)
    claims = merge.claims()
    merged = merge.result(dict(zip(claims, anchor(product, claims), strict=True)))
    if refused := [(piece, remark) for piece, remark in merged.remarks if remark.refused]:
        raise EvidenceError(refused)
    spec = replace(spec, evidence=tuple(merged.places))
    reworded = spec.question != question.question
    similar = similar_questions(product, spec.question, question.pk) if reworded else []
    revision = Revision(question, spec, list(merged.places.values()))
    save_revisions([revision], Edit.Origin.EDITOR, actor.name)
    return Saved(question, [remark.message for _piece, remark in merged.remarks], similar)


def _bulk_change(action: str, tag: str) -> Callable[[QuestionSpec], QuestionSpec]:
    if action in ("activate", "deactivate"):
        return lambda spec: replace(spec, active=action == "activate")
    checked = FIELD_RULES["tags"]
    if not (tags := checked(tag)):
        raise ValidationError({"tag": _("Enter a tag.")})
    if action == "add_tag":
        return lambda spec: replace(spec, tags=checked(spec.tags + tags))
    return lambda spec: replace(spec, tags=tuple(t for t in spec.tags if t not in (*tags, tag)))
