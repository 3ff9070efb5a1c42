"""Grades for the admin and the API."""

from collections import Counter, defaultdict
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from typing import Any

from django.db import models
from django.db.models import Count, QuerySet
from django.utils.translation import gettext_lazy as _

from evaluation.grading.models import Grade, Grading
from evaluation.grading.plans import account_of
from evaluation.grading.summaries import summarise
from evaluation.runs.models import Result, Run
from evaluation.scoring.diagnosis import Diagnosis
from graders.kinds import KINDS
from graders.samples import Outcome
from settings_app.claude.ledger import Usage, usage_of


class Cause(models.TextChoices):
    """Where a failed answer went wrong."""

    RETRIEVAL = "retrieval", _("The search did not find the evidence")
    GENERATION = "generation", _("The fault lies with the answer, not with the search")
    UNKNOWN = "unknown", _("Unknown, because the question has no evidence")


def cause_of(
    failed_kinds: Iterable[str], *, scored: bool, rank: int | None, answerable: bool
) -> Cause | None:
    """None for an answer that failed no grader. An answer is written from every passage returned."""
    failed = set(failed_kinds)
    faults = [KINDS[kind] for kind in failed if not KINDS[kind].rates_passages]
    if not faults:
        return None
    if not answerable or all(kind.rates_form for kind in faults):
        return Cause.GENERATION
    if "context-recall" in failed or (scored and rank is None):
        return Cause.RETRIEVAL
    return Cause.GENERATION if scored else Cause.UNKNOWN


def answer_cause(result: Result, grades: Iterable[Grade]) -> Cause | None:
    failed = [grade.version.kind for grade in grades if grade.outcome == Outcome.FAIL]
    return cause_of(failed, scored=result.scored, rank=result.rank, answerable=result.version.answerable)


def grades_of(results: Sequence[Result]) -> dict[int, list[Grade]]:
    """By result id, failures first."""
    order = [Outcome.FAIL, Outcome.ERROR, Outcome.PASS, Outcome.NOT_APPLICABLE]
    grades = Grade.objects.filter(result__in=results).select_related("version").defer("version__options")
    found = defaultdict(list)
    for grade in sorted(grades, key=lambda grade: (order.index(Outcome(grade.outcome)), grade.grader)):
        found[grade.result_id].append(grade)
    return found


def add_grades(results: Sequence[Result], described: Sequence[dict[str, Any]]) -> None:
    """Complete the results' JSON. Where retrieval was sound and the answer was not, the diagnosis says so."""
    grades = grades_of(results)
    for result, entry in zip(results, described, strict=True):
        cause = answer_cause(result, grades[result.pk])
        entry["answer_diagnosis"] = cause
        if cause == Cause.GENERATION and entry["diagnosis"] == Diagnosis.OK:
            entry["diagnosis"] = cause
        entry["grades"] = [
            {
                "grader": grade.grader,
                "version": grade.version_id,
                "outcome": grade.outcome,
                "score": grade.score,
                "reason": grade.explanation,
                "marks": grade.marks,
                "details": grade.details,
            }
            for grade in grades[result.pk]
        ]


def with_diagnosis(run: Run, diagnosis: str) -> QuerySet[Result]:
    """The results that have this diagnosis once `add_grades` has completed them."""
    if diagnosis not in (Diagnosis.OK, Cause.GENERATION):
        return run.results.filter(diagnosis=diagnosis)
    found = run.results.filter(diagnosis=Diagnosis.OK)
    spoilt = [pk for pk, cause in _causes(run).items() if cause == Cause.GENERATION]
    return found.exclude(pk__in=spoilt) if diagnosis == Diagnosis.OK else found.filter(pk__in=spoilt)


def figures_of(run: Run) -> dict[str, dict[str, Any]]:
    """By grader. While grading goes on, or after it was cancelled, they cover the verdicts so far."""
    if run.grader_metrics:
        return dict(run.grader_metrics)
    grading = Grading.objects.filter(run=run).first()
    return summarise(grading) if grading else {}


def failures_first(run: Run, grader: str | None) -> QuerySet[Result]:
    """Then the results that were not judged. With a grader, only its verdicts and its results count."""
    grades = run.grades.filter(grader=grader) if grader else run.grades.all()
    worst = models.Case(
        models.When(pk__in=grades.filter(outcome=Outcome.FAIL).values("result"), then=0),
        models.When(pk__in=grades.filter(outcome=Outcome.ERROR).values("result"), then=1),
        default=2,
    )
    results = run.results.filter(pk__in=grades.values("result")) if grader else run.results.all()
    return results.only("run", "version", "answer", "scored", "rank").order_by(worst, "pk")


@dataclass(frozen=True)
class Overview:
    grading: Grading
    figures: dict[str, dict[str, Any]]
    causes: dict[str, int]
    graded: int
    usage: Usage


def overview(run: Run) -> Overview | None:
    """None until grading has begun."""
    grading = Grading.objects.filter(run=run).first()
    if grading is None:
        return None
    grades = run.grades.all()
    causes = Counter(_causes(run).values())
    graded = run.question_count
    if not run.grader_metrics:
        # Code checks come first, so a result counts once a judge, if there is one, has seen it.
        judged = grades.exclude(version__model="").aggregate(count=Count("result", distinct=True))["count"]
        graded = max(judged, run.results.filter(pk__lte=grading.done_through).count())
    return Overview(
        grading,
        figures_of(run),
        {cause.value: causes[cause] for cause in Cause},
        graded,
        usage_of(account_of(run)),
    )


def _causes(run: Run) -> dict[int, Cause | None]:
    """By result id, for the results with a failed grade."""
    failed = defaultdict(list)
    for pk, scored, rank, answerable, kind in run.grades.filter(outcome=Outcome.FAIL).values_list(
        "result", "result__scored", "result__rank", "result__version__answerable", "version__kind"
    ):
        failed[pk, scored, rank, answerable].append(kind)
    return {
        pk: cause_of(kinds, scored=scored, rank=rank, answerable=answerable)
        for (pk, scored, rank, answerable), kinds in failed.items()
    }
