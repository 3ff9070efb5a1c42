"""What every report says, gathered once. Personal data is masked here, for all formats."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import cache

from django.urls import reverse
from django.utils.translation import gettext as _

from evaluation.comparison.attribution import Regression
from evaluation.comparison.comparing import Comparison, compare
from evaluation.comparison.graded import failed_grades, grader_name
from evaluation.grading.models import Grade
from evaluation.runs.labels import DIAGNOSES
from evaluation.runs.models import WORST_FIRST, Run
from evaluation.runs.state import TREND_LENGTH, published
from evaluation.scoring.metrics import TOP
from graders.masking import masker
from tenants.context import current_tenant
from tenants.messages import show

WORST_SHOWN = 3

_FIELDS = ("id", "key", "version__question", "scored", "error", "rank", "diagnosis", "seconds")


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

    @property
    def faulty(self) -> bool:
        return bool(self.error or self.failed_graders or (self.scored and self.rank != 1))


@dataclass(frozen=True)
class Report:
    comparison: Comparison
    url: str
    trend: Sequence[Run]
    """The live runs up to this run, oldest first."""
    mask: Callable[[str], str]

    @property
    def run(self) -> Run:
        return self.comparison.candidate

    def rows(self, most: int | None = None) -> list[Row]:
        """The questions, worst first."""
        run, pairing, mask = self.run, self.comparison.pairing, self.mask
        regressions = {regression.move.key: regression for regression in self.comparison.regressed}
        failures = failed_grades(run.results.all())
        results = sorted(
            run.results.order_by(*WORST_FIRST).values_list(*_FIELDS, named=True),
            key=lambda each: (
                not each.error,
                not (each.scored and _is_miss(each.rank)),
                not failures[each.id],
            ),
        )

        rows = []
        for pk, key, question, scored, stored_error, rank, diagnosis, seconds in results[:most]:
            error, grades = show(stored_error), failures[pk]
            said = [error] if error else _retrieval(scored, rank, diagnosis, regressions.get(key))
            rows.append(
                Row(
                    question_id=key,
                    question=mask(question),
                    scored=scored,
                    error=error and mask(error),
                    rank=rank,
                    diagnosis=diagnosis or None,
                    missed_before=key in pairing.missed_before,
                    failed_graders=[grade.grader for grade in grades],
                    seconds=seconds,
                    reasons=[mask(each) for each in (*said, *(_answer(run, grade) for grade in grades))],
                )
            )
        return rows


def build_report(run: Run, baseline: Run | None) -> Report:
    live = published().filter(product=run.product_id).select_related("product")
    if moment := run.published_at or run.finished_at:
        live = live.filter(published_at__lte=moment)
    return Report(
        comparison=compare(run, baseline),
        url=current_tenant().url(reverse("run", args=[run.pk])),
        trend=list(live[:TREND_LENGTH])[::-1],
        mask=cache(masker(run.product)),  # Most questions share one of a few sentences.
    )


def worst(rows: Sequence[Row]) -> list[Row]:
    return [row for row in rows[:WORST_SHOWN] if row.faulty]


def _is_miss(rank: int | None) -> bool:
    return rank is None or rank > TOP


def _retrieval(scored: bool, rank: int | None, diagnosis: str, regression: Regression | None) -> list[str]:
    if not scored:
        return [_("Not scored: there is no evidence to look for.")]
    ranked = _("The right passage is at rank %(rank)s.") % {"rank": rank}
    said = [ranked if rank else str(DIAGNOSES[diagnosis].explanation)]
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
