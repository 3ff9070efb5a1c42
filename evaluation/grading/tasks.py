"""Grading as a chain of short jobs, so that a slow judge never holds a worker for long."""

from django.db import transaction

from documents.models import Product
from evaluation.grading.models import Grading
from evaluation.grading.plans import begin
from evaluation.grading.slices import Slice
from evaluation.grading.summaries import summarise, with_alert_rates
from evaluation.runs.ending import end_grading
from evaluation.runs.models import Run, Status
from evaluation.runs.state import publish_state
from tenants.context import current_tenant
from tenants.jobs import alone, job, wake
from tenants.messages import Message, message


def _give_up(run_id: str) -> None:
    if run := Run.objects.filter(pk=run_id).first():
        end_grading(
            run, message("Grading failed several times and was given up. The retrieval results stand.")
        )


@job("grading.advance", give_up=_give_up)
def advance(run_id: str) -> None:
    # A job may be repeated after it has woken the next. Two at once would buy the same verdicts.
    with alone(f"grading {current_tenant().pk} {run_id}") as held:
        run = Run.objects.select_related("product").filter(pk=run_id, status=Status.GRADING).first()
        if not held or run is None:
            return
        piece = Slice(run, begin(run))
        if piece.work():
            _finish(run, piece.grading)
            return
    # Only now, or the next slice could find this one still at work and leave.
    wake("grading.advance", run_id, at=piece.resume_at)


@job("grading.restate")
def restate(product_id: int) -> None:
    """A grader's threshold applies to the product's state at once."""
    if product := Product.objects.filter(pk=product_id).first():
        publish_state(product)


@transaction.atomic
def _finish(run: Run, grading: Grading) -> None:
    figures = with_alert_rates(run, summarise(grading))
    error = Message.from_json(grading.stopped) if grading.stopped else None
    if not error and not run.results.exclude(answer=None, tool_calls=[]).exists():
        error = message("There were no answers to grade.")
    if Run.objects.filter(pk=run.pk, status=Status.GRADING).update(grader_metrics=figures):
        end_grading(run, error)
        if grading.judge_model:
            wake("review.draw", str(run.pk))
