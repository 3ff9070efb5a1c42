"""Turns changes of a product's state into alerts."""

from collections.abc import Iterable
from datetime import datetime
from typing import Any

from django.db import transaction
from django.db.models import F, Q, QuerySet
from django.db.models.functions import Coalesce
from django.utils import timezone

from accounts import audit
from accounts.actors import Actor
from documents.changing import lock_if_present
from documents.models import Product
from evaluation.alerts.deliveries import announce
from evaluation.alerts.models import Alert, Watch
from evaluation.alerts.reasons import grader_shortfalls, quality_reasons, shortfalls
from evaluation.runs.models import Level, Run, Status
from evaluation.runs.state import product_state
from evaluation.scoring.levels import alert_level
from settings_app.models import TenantSettings
from tenants.context import current_tenant
from tenants.messages import Message, message
from tenants.models import ProductState

HEADLINES = {
    (Alert.Kind.QUALITY, Level.OK): message("Search quality is fine again"),
    (Alert.Kind.QUALITY, Level.WARNING): message("Search quality is below the warning threshold"),
    (Alert.Kind.QUALITY, Level.CRITICAL): message("Search quality is critical"),
    (Alert.Kind.ANSWERS, Level.OK): message("The answers are fine again"),
    (Alert.Kind.ANSWERS, Level.WARNING): message("Too many answers fail"),
    (Alert.Kind.FAILURE, Level.OK): message("Evaluations work again"),
    (Alert.Kind.FAILURE, Level.WARNING): message("An evaluation failed, so the figures are out of date"),
    (Alert.Kind.SCHEDULE, Level.OK): message("Scheduled evaluations run again"),
    (Alert.Kind.SCHEDULE, Level.WARNING): message("A scheduled evaluation did not start on time"),
}


@transaction.atomic
def notice(product_id: int) -> None:
    """Go through every live run since the last look, so that a dip between two looks still alerts."""
    # A live run ends under this lock, so none is published between the two readings below.
    product = lock_if_present(product_id)
    if product is None:
        return
    watch, state = watch_of(product), product_state(product)
    runs = list(_unseen_runs(product, watch.seen_until))
    for run in runs:
        if run.status == Status.FAILED:
            set_level(watch, Alert.Kind.FAILURE, Level.WARNING, run, [Message.from_json(run.error)])
        else:
            set_level(watch, Alert.Kind.FAILURE, Level.OK, run, [])
            if run.alert_level:
                set_level(watch, Alert.Kind.QUALITY, run.alert_level, run, quality_reasons(run))
        watch.seen_until = run.decided_at
    if state.run:
        limits = TenantSettings.load().thresholds
        reasons = [message("The thresholds were changed."), *shortfalls(state.run, limits)]
        set_level(watch, Alert.Kind.QUALITY, alert_level(state.run.metrics, limits), state.run, reasons)
    level = Level.WARNING if state.failing_graders else Level.OK
    set_level(watch, Alert.Kind.ANSWERS, level, state.graded_run, grader_shortfalls(state))
    watch.save()
    ProductState.objects.filter(tenant=current_tenant(), product=product.slug).update(
        run_count=F("run_count") + len(runs),
        failure_count=F("failure_count") + sum(run.status == Status.FAILED for run in runs),
        run_seconds=F("run_seconds")
        + sum((run.decided_at - (run.started_at or run.decided_at)).total_seconds() for run in runs),
    )


def watch_of(product: Product) -> Watch:
    """The caller holds the product's lock."""
    return Watch.objects.get_or_create(product=product)[0]


def set_level(
    watch: Watch, kind: Alert.Kind, level: Any, run: Run | None, reasons: Iterable[Message]
) -> None:
    """Raise an alert if this is news. The caller saves the watch."""
    if watch.levels.get(kind, Level.OK) == level:
        return
    watch.levels[kind] = level
    alert = Alert.objects.create(
        product=watch.product,
        run=run,
        kind=kind,
        level=level,
        headline=HEADLINES[kind, level].to_json(),
        reasons=[reason.to_json() for reason in reasons],
    )
    announce(alert)


@transaction.atomic
def acknowledge(actor: Actor, alert: Alert) -> None:
    """Note that someone is looking into it. The level stays until a run changes it."""
    waiting = Alert.objects.filter(pk=alert.pk, acknowledged_at=None)
    if waiting.update(acknowledged_at=timezone.now(), acknowledged_by=actor.name):
        audit.record(actor, "alert.acknowledge", alert.pk, product=alert.product.slug)
    alert.refresh_from_db()


def _unseen_runs(product: Product, since: datetime | None) -> QuerySet[Any]:
    published, failed = Q(published_at__isnull=False), Q(status=Status.FAILED)
    if since:
        published, failed = Q(published_at__gt=since), failed & Q(finished_at__gt=since)
    runs = product.runs.filter(published | failed, live=True)
    return runs.annotate(decided_at=Coalesce("published_at", "finished_at")).order_by("decided_at")
