"""Graders' failure rates of two runs, paired where the grader's version is the same."""

from collections import defaultdict

from evaluation.comparison.gate import GraderFigures
from evaluation.runs.models import Result, Run
from evaluation.scoring.paired import difference


def grader_figures(baseline: Run | None, candidate: Run) -> list[GraderFigures]:
    earlier = baseline.grader_metrics if baseline else {}
    comparable = [
        slug
        for slug, summary in candidate.grader_metrics.items()
        if slug in earlier and earlier[slug]["version"] == summary["version"]
    ]
    before, after = _failures(baseline, comparable), _failures(candidate, comparable)

    figures = []
    for slug, summary in sorted(candidate.grader_metrics.items()):
        shared = sorted(before[slug].keys() & after[slug].keys())
        old, new = ([failures[slug][question] for question in shared] for failures in (before, after))
        figures.append(
            GraderFigures(
                slug=slug,
                name=summary["name"],
                failed=summary["failed"],
                judged=summary["judged"],
                errors=summary["errors"],
                threshold=summary["threshold"],
                version_changed=slug in earlier and slug not in comparable,
                compared=len(shared),
                difference=difference(old, new) if shared else None,
            )
        )
    return figures


def _failures(run: Run | None, slugs: list[str]) -> dict[str, dict[int, float]]:
    """1 or 0 by grader and question version, since a verdict also depends on the reference answer."""
    failures: dict[str, dict[int, float]] = defaultdict(dict)
    if not slugs:
        return failures
    graded = Result.objects.filter(run=run, grades__grader__in=slugs, grades__outcome__in=("pass", "fail"))
    for slug, version, outcome in graded.values_list("grades__grader", "version", "grades__outcome"):
        failures[slug][version] = float(outcome == "fail")
    return failures
