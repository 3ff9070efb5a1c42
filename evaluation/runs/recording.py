"""Scoring a batch of questions and storing their results."""

import unicodedata
from collections.abc import Mapping, Sequence
from dataclasses import replace
from typing import Any

from django.db import transaction

from documents.texts import store_texts
from evaluation.runs import leases
from evaluation.runs.held import HeldCorpus
from evaluation.runs.models import Phase, Result, Run
from evaluation.scoring.assessment import MissingFieldsError, assess
from evaluation.scoring.metrics import TOP
from pipelines.passages import Passage, Retrieval
from questions.bulk import insert_rows
from questions.models import QuestionVersion
from questions.spec import Evidence, QuestionSpec
from tenants.messages import message
from tenants.storable import storable

MOST_PASSAGES = 100
"""Ten are scored. More are kept, because a judge must see all that the answer was written from."""
_UNSCORED: dict[str, Any] = {
    "scored": False,
    "error": None,
    "rank": None,
    "scores": {},
    "diagnosis": "",
    "findings": [],
}


def record(
    run: Run,
    versions: Sequence[QuestionVersion],
    retrievals: Sequence[Retrieval],
    corpus: HeldCorpus,
) -> None:
    """The results and the run's progress commit together, so a resumed run repeats no question."""
    if not corpus.searched:
        retrievals = [_tidy(retrieval) for retrieval in retrievals]
    specs = [version.spec() for version in versions]
    pieces = (piece for spec in specs for piece in spec.evidence)
    corpus.load(piece.document for piece in pieces if piece.document and (piece.quote or piece.page))
    texts = {p.text for each in retrievals for p in (*each.passages, *each.candidates) if p.text}
    texts.update(each.answer for each in retrievals if each.answer is not None)
    hashes = dict(zip(texts, store_texts(texts), strict=True))
    results = [
        {
            "run_id": str(run.pk),
            "version_id": version.pk,
            "key": version.key,
            **_UNSCORED,
            **outcome(spec, retrieval, corpus),
            **_returned(retrieval, hashes),
        }
        for version, spec, retrieval in zip(versions, specs, retrievals, strict=True)
    ]
    with transaction.atomic():
        leases.write(
            run,
            phase=Phase.QUESTIONS,
            progress_done=run.progress_done + len(results),
            scored_count=run.scored_count + sum(result["scored"] for result in results),
            error_count=run.error_count + sum(result["error"] is not None for result in results),
        )
        insert_rows(Result, results)


def outcome(spec: QuestionSpec, retrieval: Retrieval, corpus: HeldCorpus) -> dict[str, Any]:
    if retrieval.error:
        return {"error": storable(retrieval.error.to_json())}
    try:
        assessment = assess(spec, retrieval, corpus)
    except MissingFieldsError as missing:
        error = message(
            "The passages cannot be checked against the evidence. They need one of: %(fields)s.",
            fields=", ".join(missing.fields),
        )
        return {"error": error.to_json()}
    if assessment is None:
        return {}
    return {
        "scored": True,
        "rank": assessment.rank,
        "scores": assessment.scores,
        "diagnosis": assessment.diagnosis.value,
        "findings": [
            {**vars(found), "document": _home(spec.evidence[found.index], found.rank, retrieval, corpus)}
            for found in assessment.findings
        ],
    }


def _home(piece: Evidence, rank: int | None, retrieval: Retrieval, corpus: HeldCorpus) -> str | None:
    """The document in which the piece is expected, also if it names none."""
    name = piece.document or (retrieval.passages[rank - 1].document if rank else None)
    return name or (corpus.last_seen(piece.quote) if piece.quote else None)


def _returned(retrieval: Retrieval, hashes: Mapping[str, str]) -> dict[str, Any]:
    def stored(passage: Passage) -> dict[str, Any]:
        return {
            "document": passage.document,
            "chunk_id": passage.chunk_id,
            "hash": hashes[passage.text] if passage.text else None,
            "score": passage.score,
            "pages": passage.pages,
        }

    ranks = {(p.document, p.text, p.pages): i for i, p in enumerate(retrieval.passages, 1)}
    return {
        "retrieved": [stored(passage) for passage in retrieval.passages],
        "candidates": [ranks.get((p.document, p.text, p.pages)) or stored(p) for p in retrieval.candidates],
        "answer": None if retrieval.answer is None else hashes[retrieval.answer],
        "tool_calls": retrieval.tool_calls,
        "seconds": retrieval.seconds,
        "characters": sum(len(passage.text or "") for passage in retrieval.passages[:TOP]),
    }


def _tidy(retrieval: Retrieval) -> Retrieval:
    """An outside system's reply, with names spelled as ours are and nothing PostgreSQL refuses."""
    passages = tuple(
        replace(
            passage,
            document=passage.document and unicodedata.normalize("NFC", storable(passage.document)),
            chunk_id=storable(passage.chunk_id),
            score=storable(passage.score),
        )
        for passage in retrieval.passages[:MOST_PASSAGES]
    )
    return replace(retrieval, passages=passages, tool_calls=storable(retrieval.tool_calls))
