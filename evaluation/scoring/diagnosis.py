"""The stage at which a piece of evidence was lost."""

from collections.abc import Iterable
from enum import StrEnum

from evaluation.scoring.matching import Matcher
from evaluation.scoring.metrics import TOP


class Diagnosis(StrEnum):
    """In the order of a pipeline's stages."""

    MISSING_EVIDENCE = "missing_evidence"
    CUT_APART = "cut_apart"
    NOT_RETRIEVED = "not_retrieved"
    RANKED_LOW = "ranked_low"
    OK = "ok"


_STAGES = list(Diagnosis)


def diagnose(matcher: Matcher, rank: int | None, *, found: bool) -> Diagnosis:
    """`found` says whether any stage of the pipeline had a matching passage."""
    if rank is not None and rank <= TOP:
        return Diagnosis.OK
    if found:
        return Diagnosis.RANKED_LOW
    if _has_left_its_document(matcher):
        return Diagnosis.MISSING_EVIDENCE
    corpus, evidence = matcher.corpus, matcher.evidence
    if not corpus.searched:
        return Diagnosis.NOT_RETRIEVED
    names = [evidence.document] if evidence.document else corpus.documents_with(evidence.quote or "")
    present = False
    for name in names:
        passages = corpus.passages(name)
        if matcher.first_rank(passages):
            return Diagnosis.NOT_RETRIEVED
        present = present or bool(passages)
    return Diagnosis.CUT_APART if present and evidence.quote else Diagnosis.MISSING_EVIDENCE


def furthest(diagnoses: Iterable[Diagnosis]) -> Diagnosis:
    """A question needs only one piece, so the piece that got furthest speaks for it."""
    return max(diagnoses, key=_STAGES.index)


def _has_left_its_document(matcher: Matcher) -> bool:
    return bool(matcher.evidence.quote) and not matcher.expected
