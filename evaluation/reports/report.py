"""What every report says, gathered once. Personal data is masked here, for all formats."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass

from django.urls import reverse
from django.utils.translation import gettext as _

from evaluation.comparison.attribution import Regression
from evaluation.comparison.comparing import Comparison, compare
from evaluation.comparison.graded import failed_grades, grader_name
from evaluation.grading.models import Grade
from evaluation.runs.labels import DIAGNOSES
from evaluation.runs.models import WORST_FIRST, Result, Run
from evaluation.runs.state import TREND_LENGTH, published
from evaluation.scoring.metrics import TOP
from graders.masking import masker
from tenants.context import current_tenant
from tenants.messages import show

WORST_SHOWN = 3


@dataclass(frozen=True)
class Row:
    question_id: str
    question: str
    scored: bool
    error: str | None
    rank: int | None
    diagnosis: str | None
    missed_before: bool
    failed_graders: Sequence[str]
    seconds: float
    reasons: Sequence[str]

    @property
    def missed(self) -> bool:
        return self.scored and _is_miss(self.rank)


@dataclass(frozen=True)
class Report:
    comparison: Comparison
    url: str
    trend: Sequence[Run]
    """The live runs up to this run, oldest first."""
    rows: Sequence[Row]
    """Every question, worst first."""
    mask: Callable[[str], str]

    @property
    def run(self) -> Run:
        return self.comparison.candidate

    @property
    def worst(self) -> list[Row]:
        faulty = (
            row for row in self.rows if row.error or row.failed_graders or (row.scored and row.rank != 1)
        )
        return list(faulty)[:WORST_SHOWN]


def build_report(run: Run, baseline: Run | None) -> Report:
    comparison = compare(run, baseline)
    mask = masker(run.product)
    live = published().filter(product=run.product_id).select_related("product")
    if moment := run.published_at or run.finished_at:
        live = live.filter(published_at__lte=moment)
    return Report(
        comparison=comparison,
        url=current_tenant().url(reverse("run", args=[run.pk])),
        trend=list(live[:TREND_LENGTH])[::-1],
        rows=_rows(comparison, mask),
        mask=mask,
    )


def _rows(comparison: Comparison, mask: Callable[[str], str]) -> list[Row]:
    run, pairing = comparison.candidate, comparison.pairing
    regressions = {regression.move.key: regression for regression in comparison.regressed}
    missed_before = {key for key in pairing.shared if _is_miss(pairing.before[key].rank)}
    failures = failed_grades(run.results.all())

    results = run.results.select_related("version").order_by(*WORST_FIRST)
    rows = []
    for result in results.only(
        "run", "key", "scored", "error", "rank", "diagnosis", "seconds", "version__question"
    ):
        grades = failures[result.pk]
        said = [*_retrieval(result, regressions.get(result.key)), *(_answer(run, each) for each in grades)]
        error = show(result.error)
        rows.append(
            Row(
                question_id=result.key,
                question=mask(result.version.question),
                scored=result.scored,
                error=error and mask(error),
                rank=result.rank,
                diagnosis=result.diagnosis or None,
                missed_before=result.key in missed_before,
                failed_graders=[grade.grader for grade in grades],
                seconds=result.seconds,
                reasons=[mask(sentence) for sentence in said],
            )
        )
    return sorted(rows, key=lambda row: (not row.error, not row.missed, not row.failed_graders))


def _is_miss(rank: int | None) -> bool:
    return rank is None or rank > TOP


def _retrieval(result: Result, regression: Regression | None) -> list[str]:
    if error := show(result.error):
        return [error]
    if not result.scored:
        return [_("Not scored: there is no evidence to look for.")]
    ranked = _("The right passage is at rank %(rank)s.") % {"rank": result.rank}
    said = [ranked if result.rank else str(DIAGNOSES[result.diagnosis].explanation)]
    if regression:
        said.append(_("In the baseline it was at rank %(rank)s.") % {"rank": regression.move.before.rank})
        if regression.displaced_by:
            said.append(_("Now ahead of it: %(names)s.") % {"names": ", ".join(regression.displaced_by)})
        elif regression.cause:
            said.append(_("It was in %(document)s.") % {"document": regression.cause.document})
    return said


def _answer(run: Run, grade: Grade) -> str:
    name = grader_name(run, grade.grader)
    return _("The answer failed %(grader)s: %(reason)s") % {"grader": name, "reason": grade.explanation}
