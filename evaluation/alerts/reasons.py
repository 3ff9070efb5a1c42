"""The sentences that say why a product has its level."""

from collections.abc import Iterator

from evaluation.comparison.explain import cause
from evaluation.runs.labels import METRICS
from evaluation.runs.models import Level, Run
from evaluation.runs.state import State
from evaluation.scoring.levels import Thresholds, metric_level
from graders.naming import grader_names
from tenants.messages import Message, message


def quality_reasons(run: Run) -> Iterator[Message]:
    if run.alert_level == Level.OK:
        yield message(
            "Recall@5 is %(recall)s and MRR is %(mrr)s.",
            recall=float(run.metrics["recall_at_5"]),
            mrr=float(run.metrics["mrr"]),
        )
    elif sentence := cause(run):
        yield sentence
    yield from shortfalls(run, run.thresholds)


def shortfalls(run: Run, thresholds: Thresholds) -> Iterator[Message]:
    for metric in [metric for metric in METRICS if metric in thresholds]:
        value = float(run.metrics[metric])
        if (level := metric_level(value, thresholds[metric])) != Level.OK:
            yield message(
                "%(metric)s is %(value)s, below the threshold of %(limit)s.",
                metric=str(METRICS[metric].name),
                # Rounded down, or 0.849 would read as "0.85, below 0.85".
                value=value if round(value, 2) < thresholds[metric][level] else value - 0.005,
                limit=float(thresholds[metric][level]),
            )


def grader_shortfalls(state: State) -> Iterator[Message]:
    if state.graded_run and state.failing_graders:
        names = grader_names(state.graded_run.product)
        for slug in state.failing_graders:
            yield message(
                "“%(grader)s” fails more answers than its threshold allows.", grader=names.get(slug, slug)
            )
