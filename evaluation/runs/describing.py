"""Runs and results as JSON, in the reader's language."""

from collections.abc import Mapping, Sequence
from datetime import datetime
from typing import Any

from documents.texts import load_texts
from evaluation.runs.models import RETRIEVING, Result, Run
from tenants.messages import show

_FINDING = ("rank", "candidate_rank", "diagnosis", "matched_by")


def describe_run(run: Run) -> dict[str, Any]:
    return {
        "run_id": str(run.pk),
        "product": run.product.slug,
        "pipeline": run.pipeline_slug,
        "pipeline_kind": run.kind,
        "trigger": run.trigger,
        "status": run.status,
        "phase": run.phase if run.status in RETRIEVING else None,
        "progress": {"done": run.progress_done, "total": run.progress_total},
        "error": show(run.error),
        "live": run.live,
        "commit": run.commit or None,
        "question_source": run.question_source,
        "corpus_version": run.corpus_version,
        "question_count": run.question_count,
        "scored_count": run.scored_count,
        "error_count": run.error_count,
        "metrics": run.metrics or None,
        "intervals": run.intervals or None,
        "diagnoses": run.diagnoses,
        "thresholds": run.thresholds or None,
        "alert_level": run.alert_level or None,
        "include_generation": run.include_generation,
        "grader_metrics": run.grader_metrics,
        "grading_error": show(run.grading_error),
        "details_trimmed": run.details_trimmed,
        "created_at": _time(run.created_at),
        "started_at": _time(run.started_at),
        "published_at": _time(run.published_at),
        "finished_at": _time(run.finished_at),
    }


def describe_results(results: Sequence[Result]) -> list[dict[str, Any]]:
    """The results must have been loaded with their question versions."""
    hashes = [passage["hash"] for result in results for passage in result.retrieved]
    texts = load_texts([*hashes, *(result.answer for result in results if result.answer)])
    return [_result(result, texts) for result in results]


def _result(result: Result, texts: Mapping[str, str]) -> dict[str, Any]:
    findings = {finding["index"]: finding for finding in result.findings}
    candidate_ranks = {
        place: rank for rank, place in enumerate(result.candidates, 1) if isinstance(place, int)
    }
    return {
        "question_id": result.key,
        "question": result.version.question,
        "scored": result.scored,
        "error": show(result.error),
        "rank": result.rank,
        "diagnosis": result.diagnosis or None,
        "scores": result.scores or None,
        "evidence": [
            {**piece, **{name: findings.get(index, {}).get(name) for name in _FINDING}}
            for index, piece in enumerate(result.version.evidence)
        ],
        "retrieved": [
            {
                "document": passage["document"],
                "chunk_id": passage["chunk_id"],
                "text": texts.get(passage["hash"]),
                "score": passage["score"],
                "pages": passage.get("pages", []),
                "candidate_rank": candidate_ranks.get(rank),
            }
            for rank, passage in enumerate(result.retrieved, 1)
        ],
        "answer": texts.get(result.answer) if result.answer else None,
        "tool_calls": result.tool_calls,
        "seconds": result.seconds,
    }


def _time(moment: datetime | None) -> str | None:
    return moment.isoformat(timespec="microseconds").replace("+00:00", "Z") if moment else None
