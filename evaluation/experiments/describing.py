"""An experiment as JSON, in the reader's language."""

from typing import Any

from evaluation.comparison.describing import describe_difference
from evaluation.experiments.answers import AnsweredQuestion
from evaluation.experiments.models import Experiment, State
from evaluation.experiments.standings import Standing, standings
from evaluation.runs.models import Run, Status


def describe_experiment(experiment: Experiment) -> dict[str, Any]:
    """The experiment must come from `Experiment.with_progress`."""
    return {
        "id": experiment.pk,
        "name": str(experiment),
        "product": experiment.product.slug,
        "status": experiment.status,
        "progress": {"done": experiment.done, "total": experiment.total},
        "corpus_version": experiment.corpus_version,
        "question_count": experiment.question_count,
        "include_generation": experiment.include_generation,
        "created_at": experiment.created_at,
        "finished_at": experiment.finished_at,
    }


def describe_standings(experiment: Experiment) -> dict[str, Any]:
    found = standings(experiment)
    return describe_experiment(experiment) | {
        "recommended": found.recommended and found.recommended.variant.number,
        "advice": found.advice,
        "variants": [_variant(row, experiment) for row in found.rows],
    }


def describe_answers(question: AnsweredQuestion) -> dict[str, Any]:
    return {
        "question_id": question.version.key,
        "question": question.version.question,
        "answers": [
            {
                "variant": answer.variant.number,
                "answer": answer.text,
                "failed": [
                    {"grader": grade.grader, "reason": grade.explanation} for grade in answer.failures
                ],
            }
            for answer in question.answers
        ],
    }


def _variant(row: Standing, experiment: Experiment) -> dict[str, Any]:
    variant = row.variant
    unstarted = Status.QUEUED if experiment.status == State.RUNNING else Status.CANCELLED
    run = variant.run or Run(status=Status.FAILED if variant.error else unstarted)
    return {
        "number": variant.number,
        "label": row.label,
        "kind": variant.kind,
        "config": variant.config,
        "run_id": variant.run_id,
        "status": run.status,
        "error": row.error,
        "metrics": run.metrics or None,
        "intervals": run.intervals or None,
        "grader_metrics": run.grader_metrics,
        "quality": row.quality,
        "seconds": variant.seconds,
        "characters": variant.characters,
        "efficient": row.efficient,
        "compared": variant.compared,
        "leads": {
            respect: describe_difference(lead.difference)
            | {"corrected_p_value": lead.corrected_p_value, "significant": lead.significant}
            for respect, lead in row.leads.items()
        },
    }
