"""Graders' failure rates of two runs, paired where the grader's version is the same."""

from collections import defaultdict

from django.db.models import Count, Q, QuerySet

from evaluation.comparison.gate import MIN_SHARED, GraderFigures
from evaluation.grading.models import Grade
from evaluation.grading.summaries import MAX_UNJUDGED
from evaluation.runs.models import Result, Run
from evaluation.scoring.paired import Difference, difference
from graders.kinds import name_of
from graders.samples import Outcome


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
    before, after = _failures(baseline, comparable), _failures(candidate, comparable)

    figures = []
    for slug, summary in sorted(candidate.grader_metrics.items()):
        shared = sorted(before[slug].keys() & after[slug].keys())
        old, new = ([failures[slug][question] for question in shared] for failures in (before, after))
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
                compared=len(shared),
                difference=difference(old, new) if shared else None,
                mostly_declined=summary["kind"] == "declining" and _mostly_declined(candidate, slug),
            )
        )
    return figures


def sound_answers(baseline: Run, candidate: Run) -> Difference | None:
    """The share of answers that fail none of the graders which judged both, if there are enough."""
    slugs = _comparable(baseline, candidate)
    before, after = _failures(baseline, slugs), _failures(candidate, slugs)
    old: dict[int, float] = {}
    new: dict[int, float] = {}
    for slug in slugs:
        for question in before[slug].keys() & after[slug].keys():
            old[question] = min(old.get(question, 1), 1 - before[slug][question])
            new[question] = min(new.get(question, 1), 1 - after[slug][question])
    return difference([*old.values()], [*new.values()]) if len(old) >= MIN_SHARED else None


def _mostly_declined(run: Run, slug: str) -> bool:
    """Unanswerable questions are left out: a bot that always declines gets all of them right."""
    counts = Grade.objects.filter(result__run=run, grader=slug, result__version__answerable=True).aggregate(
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


def _failures(run: Run | None, slugs: list[str]) -> dict[str, dict[int, float]]:
    """1 or 0 by grader and question version, since a verdict also depends on the reference answer."""
    failures: dict[str, dict[int, float]] = defaultdict(dict)
    grades = Grade.objects.filter(result__run=run, grader__in=slugs, outcome__in=(Outcome.PASS, Outcome.FAIL))
    for slug, version, outcome in grades.values_list("grader", "result__version", "outcome"):
        failures[slug][version] = float(outcome == Outcome.FAIL)
    return failures
