"""Summing up a run's diagnoses: in all, by tag and by document."""

from collections import Counter, defaultdict
from collections.abc import Mapping, Sequence
from typing import Any

from evaluation.runs.models import Breakdown, Run
from evaluation.scoring.diagnosis import Diagnosis, furthest

MOST_ROWS = 100


def sum_up(run: Run, results: Sequence[Mapping[str, Any]]) -> tuple[dict[str, int], Breakdown]:
    """A question counts once under each of its tags, and under each document that it expects."""
    tags: defaultdict[str, Counter[str]] = defaultdict(Counter)
    documents: defaultdict[str, Counter[str]] = defaultdict(Counter)
    for result in results:
        for tag in result["version__tags"]:
            tags[tag][result["diagnosis"]] += 1
        by_document = defaultdict(list)
        for finding in result["findings"]:
            if name := finding["document"]:
                by_document[name].append(finding["diagnosis"])
        for name, diagnoses in by_document.items():
            documents[name][furthest(diagnoses)] += 1
    totals = Counter(result["diagnosis"] for result in results)
    return dict(totals), Breakdown(run=run, tags=_rows(tags), documents=_rows(documents))


def _rows(groups: Mapping[str, Counter[str]]) -> list[dict[str, Any]]:
    missed = {name: counts.total() - counts[Diagnosis.OK] for name, counts in groups.items()}
    worst = sorted(groups, key=lambda name: (-missed[name], name))[:MOST_ROWS]
    return [
        {
            "name": name,
            "questions": groups[name].total(),
            "missed": missed[name],
            "diagnoses": dict(groups[name]),
        }
        for name in worst
    ]
