"""Matches the results of two runs, question by question."""

import json
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from functools import cache, cached_property
from typing import NamedTuple

from django.db.models import Func, JSONField, TextField
from django.db.models.functions import Cast

from evaluation.comparison.attribution import Move, Ranking
from evaluation.comparison.conclusion import Scores
from evaluation.runs.models import Result, Run
from evaluation.scoring.diagnosis import Diagnosis

_DOCUMENT_NAMES = "jsonb_path_query_array(%(expressions)s, 'strict $[*].document')"


class Outcome(NamedTuple):
    """The small part of a result that pairing needs."""

    result_id: int
    digest: str
    scored: bool
    rank: int | None
    scores: Scores
    diagnosis: str


@dataclass(frozen=True)
class QuestionChanges:
    added: int = 0
    edited: int = 0
    removed: int = 0

    def __bool__(self) -> bool:
        return any((self.added, self.edited, self.removed))


@dataclass(frozen=True)
class Pairing:
    """Both runs' outcomes by question id."""

    before: Mapping[str, Outcome]
    after: Mapping[str, Outcome]

    @cached_property
    def shared(self) -> list[str]:
        """The questions that both runs scored, with the same wording and evidence."""
        return sorted(
            key
            for key, new in self.after.items()
            if (old := self.before.get(key)) and old.digest == new.digest and old.scored and new.scored
        )

    @property
    def left_out(self) -> int:
        return len(self.before.keys() | self.after.keys()) - len(self.shared)

    @cached_property
    def scores(self) -> list[tuple[Scores, Scores]]:
        return [(self.before[key].scores, self.after[key].scores) for key in self.shared]

    def question_changes(self) -> QuestionChanges:
        both = self.before.keys() & self.after.keys()
        return QuestionChanges(
            added=len(self.after) - len(both),
            edited=sum(self.before[key].digest != self.after[key].digest for key in both),
            removed=len(self.before) - len(both),
        )

    def moves(self) -> list[Move]:
        """The shared questions whose rank differs. Passages are loaded for these alone."""
        pairs = {key: (self.before[key], self.after[key]) for key in self.shared}
        moved = {key: (old, new) for key, (old, new) in pairs.items() if old.rank != new.rank}
        documents = _documents([outcome.result_id for pair in moved.values() for outcome in pair])
        return [
            Move(
                key,
                before=Ranking(documents[old.result_id], old.rank),
                after=Ranking(documents[new.result_id], new.rank),
                evidence_missing=new.diagnosis == Diagnosis.MISSING_EVIDENCE,
            )
            for key, (old, new) in moved.items()
        ]


def pair(baseline: Run | None, candidate: Run) -> Pairing:
    """A run without metrics shares no question: what it scored before it failed is no sample."""
    return Pairing(_outcomes(baseline) if baseline else {}, _outcomes(candidate))


def _outcomes(run: Run) -> dict[str, Outcome]:
    rows = Result.objects.filter(run=run).values_list(
        "key", "pk", "version__scoring_digest", "scored", "rank", Cast("scores", TextField()), "diagnosis"
    )
    parse = cache(json.loads)  # Most questions share one of a few sets of scores.
    return {
        key: Outcome(pk, digest, scored and bool(run.metrics), rank, parse(scores), diagnosis)
        for key, pk, digest, scored, rank, scores, diagnosis in rows
    }


def _documents(result_ids: Sequence[int]) -> dict[int, tuple[str | None, ...]]:
    names = Func("retrieved", template=_DOCUMENT_NAMES, output_field=JSONField())
    rows = Result.objects.filter(pk__in=result_ids).values_list("pk", names)
    return {pk: tuple(documents) for pk, documents in rows}
