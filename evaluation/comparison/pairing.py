"""Matches the results of two runs, question by question."""

import json
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass

from django.db import connection
from django.db.models import Func, JSONField

from evaluation.comparison.attribution import Move, Ranking
from evaluation.comparison.conclusion import Scores
from evaluation.runs.models import Result, Run
from evaluation.scoring.diagnosis import Diagnosis
from evaluation.scoring.metrics import TOP

_DOCUMENT_NAMES = "jsonb_path_query_array(%(expressions)s, 'strict $[*].document')"
# Most questions have one of a few sets of scores, so thousands of results come back as dozens of rows.
_GROUPS = """
    SELECT
        CASE WHEN old.id IS NULL THEN 'added'
            WHEN new.id IS NULL THEN 'removed'
            WHEN old.version_id <> new.version_id AND 1 < (
                SELECT count(DISTINCT scoring_digest) FROM questions_questionversion
                WHERE id IN (old.version_id, new.version_id)) THEN 'edited'
            WHEN old.scored AND new.scored AND %(measured)s THEN 'shared'
            ELSE 'unscored' END,
        old.scores, new.scores, count(*),
        array_agg(ARRAY[old.id, new.id]) FILTER (WHERE old.rank IS DISTINCT FROM new.rank),
        array_agg(key) FILTER (WHERE old.rank IS NULL OR old.rank > %(top)s)
    FROM (SELECT * FROM runs_result WHERE run_id = %(baseline)s) AS old
    FULL JOIN (SELECT * FROM runs_result WHERE run_id = %(candidate)s) AS new USING (key)
    GROUP BY 1, 2, 3
"""


@dataclass(frozen=True)
class QuestionChanges:
    added: int = 0
    edited: int = 0
    removed: int = 0

    def __bool__(self) -> bool:
        return any((self.added, self.edited, self.removed))


@dataclass(frozen=True)
class Pairing:
    """A question is shared when both runs scored it, with the same wording and evidence."""

    scores: Sequence[tuple[Scores, Scores]]
    """The baseline's and the candidate's, for each shared question."""
    left_out: int
    question_changes: QuestionChanges
    missed_before: set[str]
    """The ids of the shared questions that the baseline missed."""
    moved_results: Sequence[Sequence[int]]
    """Both results' ids, for each shared question whose rank differs."""

    def moves(self) -> list[Move]:
        names = Func("retrieved", template=_DOCUMENT_NAMES, output_field=JSONField())
        results = Result.objects.filter(pk__in=[pk for both in self.moved_results for pk in both])
        rows = {
            pk: (key, Ranking(tuple(documents), rank), diagnosis)
            for pk, key, documents, rank, diagnosis in results.values_list(
                "pk", "key", names, "rank", "diagnosis"
            )
        }
        moves = []
        for old, new in self.moved_results:
            key, after, diagnosis = rows[new]
            moves.append(Move(key, rows[old][1], after, diagnosis == Diagnosis.MISSING_EVIDENCE))
        return sorted(moves, key=lambda move: move.key)


def pair(baseline: Run | None, candidate: Run) -> Pairing:
    """A run without metrics shares no question: what it scored before it failed is no sample."""
    values = {
        "baseline": baseline.pk if baseline else None,
        "candidate": candidate.pk,
        "measured": bool(baseline and baseline.metrics and candidate.metrics),
        "top": TOP,
    }
    with connection.cursor() as cursor:
        cursor.execute(_GROUPS, values)
        groups = cursor.fetchall()
    others: Counter[str] = Counter()
    scores: list[tuple[Scores, Scores]] = []
    moved: list[list[int]] = []
    missed: set[str] = set()
    for fate, old, new, count, result_ids, keys in groups:
        if fate == "shared":
            scores += [(json.loads(old), json.loads(new))] * count
            moved += result_ids or []
            missed.update(keys or ())
        else:
            others[fate] += count
    changes = QuestionChanges(others["added"], others["edited"], others["removed"])
    return Pairing(scores, others.total(), changes, missed, moved)
