"""A run's grades as figures. Errors and abstentions are counted apart, never as passes or failures."""

from collections import Counter, defaultdict
from statistics import fmean
from typing import Any

from evaluation.grading.models import Grade, Grading
from evaluation.grading.plans import plan_of
from evaluation.runs.models import Run
from evaluation.runs.state import graded
from evaluation.scoring.intervals import mean_interval, wilson
from evaluation.scoring.levels import exceeds
from graders.samples import Outcome

MAX_UNJUDGED = 0.05


def summarise(grading: Grading) -> dict[str, dict[str, Any]]:
    """`Run.grader_metrics`, by slug. A grader that applied to no question is left out."""
    outcomes: dict[str, Counter[str]] = defaultdict(Counter)
    scores = defaultdict(list)
    grades = Grade.objects.filter(run=grading.run_id)
    for slug, outcome, score in grades.values_list("grader", "outcome", "score"):
        outcomes[slug][outcome] += 1
        if score is not None:
            scores[slug].append(score)
    figures = {}
    for planned in plan_of(grading):
        version, top = planned.version, planned.version.definition.top_score or 1
        if not (counts := outcomes[version.slug]):
            continue
        failed, scored = counts[Outcome.FAIL], scores[version.slug]
        judged = failed + counts[Outcome.PASS]
        rate = failed / judged if judged else None
        figures[version.slug] = {
            "name": planned.name,
            "kind": version.kind,
            "version": version.digest,
            "number": version.number,
            "passed": counts[Outcome.PASS],
            "failed": failed,
            "judged": judged,
            "errors": counts[Outcome.ERROR],
            "not_applicable": counts[Outcome.NOT_APPLICABLE],
            "failure_rate": rate,
            "interval": list(wilson(failed, judged)) if judged else None,
            "mean": fmean(scored) if scored else None,
            "mean_interval": list(mean_interval(scored, 0, top)) if scored else None,
            "threshold": planned.threshold,
            "exceeded": exceeds(rate, planned.threshold),
        }
    return figures


def with_alert_rates(run: Run, figures: dict[str, dict[str, Any]]) -> dict[str, dict[str, Any]]:
    """Add the rate that alerts follow.

    A grader that judged too little clears no alert, and raises one only on failures that the missing
    verdicts could not outweigh.
    """
    earlier = graded().filter(product=run.product_id).values_list("grader_metrics", flat=True).first() or {}
    for slug, each in figures.items():
        due = each["judged"] + each["errors"]
        if each["judged"] and each["errors"] <= MAX_UNJUDGED * due:
            each["alert_rate"] = each["failure_rate"]
        else:
            certain = each["failed"] / due if each["failed"] else None
            rates = [certain, earlier.get(slug, {}).get("alert_rate")]
            each["alert_rate"] = max((rate for rate in rates if rate is not None), default=None)
    return figures
