"""The ways in which a run ends. An ended run never changes state."""

import logging
from datetime import datetime
from typing import Any

from django.db import transaction
from django.utils import timezone

from documents.changing import lock
from evaluation.runs import leases
from evaluation.runs.breakdown import sum_up
from evaluation.runs.models import Run, Status, Workload
from evaluation.runs.state import publish_state
from evaluation.scoring.levels import alert_level
from evaluation.scoring.metrics import summarise
from settings_app.models import TenantSettings
from tenants.jobs import wake
from tenants.messages import Message

logger = logging.getLogger(__name__)


@transaction.atomic
def publish(run: Run) -> None:
    """Turn a run's results into its figures. Grading, if any, comes afterwards."""
    scored = list(run.results.filter(scored=True).values("scores", "diagnosis", "findings", "version__tags"))
    metrics, intervals = summarise([result["scores"] for result in scored])
    diagnoses, breakdown = sum_up(run, scored)
    now = _turn_to_end(run)
    thresholds = TenantSettings.load().thresholds
    end_retrieval(
        run,
        status=Status.GRADING if run.include_generation else Status.COMPLETED,
        metrics=metrics,
        intervals=intervals,
        diagnoses=diagnoses,
        thresholds=thresholds,
        alert_level=alert_level(metrics, thresholds) if metrics else "",
        published_at=now,
        finished_at=None if run.include_generation else now,
    )
    breakdown.save(force_insert=True)
    if run.live:
        wake("comparison.explain", str(run.pk))
        publish_state(run.product)
    if run.include_generation:
        wake("grading.advance", str(run.pk))


@transaction.atomic
def fail(run: Run, error: Message) -> None:
    """A failed run has no figures. It leaves the alert as it is, and the product stale."""
    end_retrieval(run, status=Status.FAILED, error=error.to_json(), finished_at=_turn_to_end(run))
    if run.live:
        publish_state(run.product)


@transaction.atomic
def end_grading(run: Run, error: Message | None = None) -> bool:
    """Complete a run that is being graded. False if it had already ended."""
    fields = {
        "status": Status.COMPLETED,
        "grading_error": error.to_json() if error else None,
        "finished_at": timezone.now(),
    }
    if not Run.objects.filter(pk=run.pk, status=Status.GRADING).update(**fields):
        return False
    run.refresh_from_db(fields=list(fields))
    if run.live:
        publish_state(run.product)
    _tell_experiment(run)
    return True


def end_retrieval(run: Run, **fields: Any) -> None:
    """Give up the lease and the slot. Call it in a transaction."""
    held_slot = run.holds_slot
    leases.write(run, lease=None, holds_slot=False, **fields)
    Workload.objects.filter(run=run).delete()
    if held_slot:
        wake("runs.start_due")
    _tell_experiment(run)
    logger.info("Run %s is %s.", run.pk, run.status, extra={"run_id": str(run.pk)})


def _turn_to_end(run: Run) -> datetime:
    """Live runs end in the order of their times. Alerts skip whatever is older than the last one seen."""
    if run.live:
        # Everyone locks a run before its product.
        leases.write(run)
        lock(run.product)
    return timezone.now()


def _tell_experiment(run: Run) -> None:
    if run.variant and run.has_ended:
        wake("experiments.advance", str(run.pk))
