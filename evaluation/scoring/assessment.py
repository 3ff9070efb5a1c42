"""Scoring one question: its evidence against the passages that came back."""

from collections.abc import Sequence
from dataclasses import dataclass

from evaluation.scoring import metrics
from evaluation.scoring.diagnosis import Diagnosis, diagnose, furthest
from evaluation.scoring.matching import Corpus, Matcher, is_usable
from pipelines.passages import TOP_K, Retrieval
from questions.spec import Evidence, QuestionSpec


class MissingFieldsError(Exception):
    """The passages need one of `fields` before they can be checked against the evidence."""

    def __init__(self, fields: Sequence[str]) -> None:
        super().__init__(*fields)
        self.fields = fields


@dataclass(frozen=True)
class Finding:
    """What became of the piece of evidence at `index` in its question."""

    index: int
    rank: int | None
    candidate_rank: int | None
    diagnosis: Diagnosis
    matched_by: str | None


@dataclass(frozen=True, slots=True)
class Assessment:
    rank: int | None
    scores: dict[str, float]
    diagnosis: Diagnosis
    findings: Sequence[Finding]


def usable_evidence(question: QuestionSpec, *, builtin: bool) -> dict[int, Evidence]:
    """The pieces that count, by their index. A question without any stays out of the scores."""
    pieces = enumerate(question.evidence if question.answerable else ())
    return {index: piece for index, piece in pieces if is_usable(piece, builtin=builtin)}


def assess(question: QuestionSpec, retrieval: Retrieval, corpus: Corpus) -> Assessment | None:
    """None for a question that cannot be scored. Raises `MissingFieldsError`."""
    pieces = usable_evidence(question, builtin=corpus.searched)
    if not pieces:
        return None
    findings = [_follow(i, Matcher(piece, corpus), retrieval) for i, piece in pieces.items()]
    credited = [metrics.Credit(pieces[found.index].grade, found.rank) for found in findings]
    return Assessment(
        rank=metrics.first_rank(credited),
        scores=metrics.score(credited),
        diagnosis=furthest(found.diagnosis for found in findings),
        findings=findings,
    )


def _follow(index: int, matcher: Matcher, retrieval: Retrieval) -> Finding:
    passages = retrieval.passages[:TOP_K]
    rank = matcher.first_rank(passages)
    if missing := matcher.missing_fields(passages, rank):
        raise MissingFieldsError(missing)
    candidate_rank = matcher.first_rank(retrieval.candidates)
    # An outside system may return more than ten. Evidence down there was found, though too late.
    deepest = rank or candidate_rank or matcher.first_rank(retrieval.passages)
    return Finding(
        index=index,
        rank=rank,
        candidate_rank=candidate_rank,
        diagnosis=diagnose(matcher, rank, found=deepest is not None),
        matched_by=matcher.deciding_field(passages[rank - 1]) if rank else None,
    )
