"""Graders' failure rates of two runs, paired where the grader's version is the same."""

from collections import defaultdict
from typing import Any

from django.db import connection
from django.db.models import Count, Q, QuerySet

from evaluation.comparison.gate import MIN_SHARED, GraderFigures
from evaluation.grading.models import Grade
from evaluation.grading.summaries import MAX_UNJUDGED
from evaluation.runs.models import Result, Run
from evaluation.scoring.paired import Difference, difference
from graders.kinds import name_of
from graders.samples import Outcome

# 1 for a failure, by grader and question. A question counts while graders see it as they did before.
_JUDGED_IN_BOTH = """
    (SELECT grader, key,
        max((outcome = 'fail')::int) FILTER (WHERE grade.run_id = %(baseline)s) AS old,
        max((outcome = 'fail')::int) FILTER (WHERE grade.run_id = %(candidate)s) AS new
    FROM grading_grade grade JOIN runs_result result ON result.id = result_id
    WHERE grade.run_id IN (%(baseline)s, %(candidate)s)
        AND grader = ANY(%(graders)s) AND outcome IN ('pass', 'fail')
    GROUP BY 1, 2 HAVING min(result.version_id) = max(result.version_id) OR 1 = (
        SELECT count(DISTINCT (question, reference_answer, answerable, record))
        FROM questions_questionversion WHERE id IN (min(result.version_id), max(result.version_id)))
    ) AS verdicts WHERE old IS NOT NULL AND new IS NOT NULL
"""
_FAILURES_BY_GRADER = f"SELECT grader, old, new, count(*) FROM {_JUDGED_IN_BOTH} GROUP BY 1, 2, 3"
_SOUND_ANSWERS = f"SELECT 1 - max(old), 1 - max(new) FROM {_JUDGED_IN_BOTH} GROUP BY key"


def grader_name(run: Run, slug: str) -> str:
    """The slug stands in until the run's grading has been summed up."""
    summary = run.grader_metrics.get(slug)
    return str(name_of(summary["kind"], summary["name"])) if summary else slug


def failed_grades(results: QuerySet[Result]) -> defaultdict[int, list[Grade]]:
    """By result id."""
    failures = defaultdict(list)
    for grade in Grade.objects.filter(result__in=results, outcome=Outcome.FAIL).order_by("grader"):
        failures[grade.result_id].append(grade)
    return failures


def grader_figures(baseline: Run | None, candidate: Run) -> list[GraderFigures]:
    earlier = baseline.grader_metrics if baseline else {}
    comparable = _comparable(baseline, candidate)
    before: defaultdict[str, list[float]] = defaultdict(list)
    after: defaultdict[str, list[float]] = defaultdict(list)
    for slug, old, new, count in _paired(_FAILURES_BY_GRADER, baseline, candidate):
        before[slug] += [old] * count
        after[slug] += [new] * count

    figures = []
    for slug, summary in sorted(candidate.grader_metrics.items()):
        figures.append(
            GraderFigures(
                slug=slug,
                name=grader_name(candidate, slug),
                failed=summary["failed"],
                judged=summary["judged"],
                errors=summary["errors"],
                threshold=summary["threshold"],
                too_many_errors=summary["errors"] > MAX_UNJUDGED * (summary["judged"] + summary["errors"]),
                version_changed=slug in earlier and slug not in comparable,
                compared=len(after[slug]),
                difference=difference(before[slug], after[slug]) if after[slug] else None,
                mostly_declined=summary["kind"] == "declining" and _mostly_declined(candidate, slug),
            )
        )
    return figures


def sound_answers(baseline: Run, candidate: Run) -> Difference | None:
    """The share of answers that fail none of the graders which judged both, if there are enough."""
    rows = _paired(_SOUND_ANSWERS, baseline, candidate)
    return difference(*zip(*rows, strict=True)) if len(rows) >= MIN_SHARED else None


def _mostly_declined(run: Run, slug: str) -> bool:
    """Unanswerable questions are left out: a bot that always declines gets all of them right."""
    counts = run.grades.filter(grader=slug, result__version__answerable=True).aggregate(
        declined=Count("pk", filter=Q(outcome=Outcome.FAIL)),
        answered=Count("pk", filter=Q(outcome=Outcome.PASS)),
    )
    return bool(counts["declined"] > counts["answered"])


def _comparable(baseline: Run | None, candidate: Run) -> list[str]:
    earlier = baseline.grader_metrics if baseline else {}
    return [
        slug
        for slug, summary in candidate.grader_metrics.items()
        if slug in earlier and earlier[slug]["version"] == summary["version"]
    ]


def _paired(statement: str, baseline: Run | None, candidate: Run) -> list[tuple[Any, ...]]:
    if not (baseline and (slugs := _comparable(baseline, candidate))):
        return []
    with connection.cursor() as cursor:
        cursor.execute(statement, {"baseline": baseline.pk, "candidate": candidate.pk, "graders": slugs})
        return list(cursor.fetchall())
