"""A comparison as JSON, in the reader's language."""

from dataclasses import asdict
from typing import Any

from evaluation.comparison import sentences
from evaluation.comparison.attribution import Move
from evaluation.comparison.comparing import Comparison
from evaluation.comparison.gate import GraderFigures
from evaluation.comparison.reasons import reasons
from evaluation.scoring.paired import Difference


def describe_comparison(comparison: Comparison) -> dict[str, Any]:
    changed = comparison.changed
    concluded, caused = sentences.conclusion(comparison), sentences.cause(comparison)
    return {
        "run_id": str(comparison.candidate.pk),
        "baseline_run_id": str(comparison.baseline.pk) if comparison.baseline else None,
        "verdict": comparison.verdict,
        "reasons": reasons(comparison),
        "gate": asdict(comparison.policy),
        "conclusion": comparison.conclusion,
        "summary": concluded and str(concluded),
        "cause": caused and str(caused),
        "compared": comparison.compared,
        "left_out": comparison.pairing.left_out,
        "changed": changed.marks,
        "changed_documents": changed.documents.names,
        "document_changes": asdict(changed.documents),
        "question_changes": asdict(changed.questions),
        "metrics": {name: describe_difference(each) for name, each in comparison.metrics.items()},
        "graders": {grader.slug: _grader(grader) for grader in comparison.graders},
        "culprits": [asdict(culprit) for culprit in comparison.culprits],
        "regressed": [
            {
                **_move(each.move),
                "broke": each.move.broke,
                "displaced_by": each.displaced_by,
                "cause": each.cause and asdict(each.cause),
            }
            for each in comparison.regressed
        ],
        "improved": [_move(move) | {"fixed": move.fixed} for move in comparison.improved],
    }


def describe_difference(difference: Difference) -> dict[str, Any]:
    return asdict(difference) | {"difference": difference.change, "significant": difference.significant}


def _move(move: Move) -> dict[str, Any]:
    return {"question_id": move.key, "baseline_rank": move.before.rank, "rank": move.after.rank}


def _grader(grader: GraderFigures) -> dict[str, Any]:
    return {
        "name": grader.name,
        "failed": grader.failed,
        "judged": grader.judged,
        "errors": grader.errors,
        "threshold": grader.threshold,
        "version_changed": grader.version_changed,
        "compared": grader.compared,
        "failure_rate": grader.difference and describe_difference(grader.difference),
    }
