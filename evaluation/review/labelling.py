"""Giving, importing and withdrawing labels."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass

from django.core.exceptions import ValidationError
from django.db import transaction
from django.db.models import F, QuerySet
from django.utils.translation import gettext as _

from accounts import audit
from accounts.actors import Actor
from documents.changing import lock
from documents.models import Product
from documents.quotes import fold
from evaluation.grading.models import Grade
from evaluation.review.drawing import draw, pair, verdicts
from evaluation.review.models import Case, Label
from evaluation.runs.models import Result, Run
from graders.judges.rubrics import SCALE, Rubric
from tenants.errors import Conflict, Refusal

MAX_NOTE = 200
_LISTED_ERRORS = 100


@dataclass(frozen=True)
class Opinion:
    """A verdict, or for a rubric a score. `row` is its place in a file."""

    question_id: str
    grader: str
    failed: bool | None = None
    score: int | None = None
    note: str = ""
    row: int = 1


class RefusedLabels(Refusal):
    status = 400

    def __init__(self, errors: Sequence[tuple[int | None, str]]) -> None:
        self.errors = [{"row": row, "message": text} for row, text in errors[:_LISTED_ERRORS]]
        super().__init__(_("Nothing was saved. %(problem)s") % {"problem": errors[0][1]}, errors=self.errors)


def _label(actor: Actor, product: Product, opinion: Opinion, grade: Grade | None) -> Label:
    if grade is None:
        problem = _("In this run, no judge “%(grader)s” gave a verdict on the question “%(question)s”.")
        raise ValidationError(problem % {"grader": opinion.grader[:60], "question": opinion.question_id[:60]})
    judge, failed = grade.version.judge, opinion.failed
    if opinion.score is not None:
        if not isinstance(judge, Rubric) or opinion.score not in SCALE:
            raise ValidationError(_("Only a rubric takes a score, and it is a whole number from 0 to 5."))
        if failed is (opinion.score >= judge.pass_at):
            raise ValidationError(_("The verdict and the score contradict each other."))
        failed = opinion.score < judge.pass_at
    if failed is None:
        raise ValidationError(_("Give a verdict, pass or fail, or for a rubric a score."))
    note = " ".join(opinion.note.split())
    if len(note) > MAX_NOTE:
        raise ValidationError(_("A note can have at most %(limit)s characters.") % {"limit": MAX_NOTE})
    case = grade.result.case
    return Label(
        product=product,
        grader=grade.grader,
        case=case.digest,
        answer_key=case.answer_key,
        question_key=opinion.question_id,
        failed=failed,
        score=opinion.score,
        note=note,
        reviewer=actor.name,
    )


@transaction.atomic
def save_labels(actor: Actor, run: Run, opinions: Sequence[Opinion]) -> list[Label]:
    """All or none. A case that has a label already gets the new one."""
    if not run.has_ended:
        raise Conflict(_("This run has not ended yet."))
    draw(run)
    found = verdicts().filter(result__run=run, result__key__in={each.question_id for each in opinions})
    grades = {
        (grade.key, grade.grader): grade
        for grade in found.select_related("version", "result__case")
        .only("grader", "version__kind", "version__options", "result__id", "result__case")
        .annotate(key=F("result__key"))
    }
    labels: dict[tuple[str, str], Label] = {}
    errors: list[tuple[int | None, str]] = []
    for opinion in opinions:
        try:
            label = _label(actor, run.product, opinion, grades.get((opinion.question_id, opinion.grader)))
        except ValidationError as error:
            errors.append((opinion.row, error.messages[0]))
            continue
        first = labels.setdefault((label.grader, label.case), label)
        if (first.failed, first.score) != (label.failed, label.score):
            errors.append((opinion.row, _("An earlier row labels the same answer differently.")))
    if errors:
        raise RefusedLabels(errors)
    saved = Label.objects.bulk_create(
        labels.values(),
        update_conflicts=True,
        unique_fields=["product", "grader", "case"],
        update_fields=["failed", "score", "note", "reviewer", "created_at"],
    )
    pair(run.product, saved)
    audit.record(actor, "label.save", run, product=run.product.slug, labels=len(saved))
    return saved


@transaction.atomic
def delete_label(actor: Actor, label: Label) -> None:
    lock(label.product)
    audit.record(actor, "label.delete", label, product=label.product.slug)
    label.delete()


def failure_kinds(product: Product) -> list[tuple[str, int]]:
    """The reviewers' notes, most frequent first, with the number of answers that have each."""
    notes = Label.objects.filter(product=product).exclude(note="").order_by("pk").values_list("note", "case")
    spelling: dict[str, str] = {}
    noted = {(spelling.setdefault(fold(note).rstrip("."), note), case) for note, case in notes}
    return sorted(Counter(note for note, _case in noted).items(), key=lambda item: (-item[1], item[0]))


def forget_notes(results: QuerySet[Result]) -> None:
    """For erasure: a note may quote the answer."""
    Label.objects.filter(case__in=Case.objects.filter(result__in=results).values("digest")).update(note="")
