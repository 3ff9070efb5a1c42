"""Runs that start by the clock."""

from datetime import UTC, datetime, timedelta
from zoneinfo import ZoneInfo

from django.core.exceptions import ValidationError
from django.db import transaction
from django.utils import timezone, translation

from accounts import audit
from accounts.actors import SYSTEM, Actor
from documents.changing import lock, lock_if_present
from evaluation.alerts.models import Alert, Schedule
from evaluation.alerts.noticing import set_level, watch_of
from evaluation.runs.models import Level, Trigger
from evaluation.runs.starting import start_run
from settings_app.models import TenantSettings
from tenants.errors import Conflict
from tenants.jobs import forget, wake
from tenants.messages import Message, message

# A run that starts later than this after its time counts as missed.
GRACE = timedelta(minutes=30)
RETRY = timedelta(seconds=20)


def next_time(schedule: Schedule, after: datetime) -> datetime:
    """The first time after `after`. Daily and weekly runs follow the wall clock through summer time."""
    zone = ZoneInfo(schedule.time_zone)
    local = after.astimezone(zone)
    if schedule.cadence == Schedule.Cadence.HOURLY:
        first = local.replace(minute=schedule.at.minute, second=0, microsecond=0).astimezone(UTC)
        return first if first > after else first + timedelta(hours=1)
    days = [local.date() + timedelta(days=ahead) for ahead in range(8)]
    if schedule.cadence == Schedule.Cadence.WEEKLY:
        days = [day for day in days if day.weekday() == schedule.weekday]
    times = (datetime.combine(day, schedule.at, zone).astimezone(UTC) for day in days)
    return next(moment for moment in times if moment > after)


@transaction.atomic
def save_schedule(actor: Actor, schedule: Schedule) -> None:
    schedule.full_clean(exclude=["product", "next_at"])
    lock(schedule.product)
    _plan(schedule)
    audit.record(actor, "schedule.change", schedule.product.slug, cadence=schedule.cadence)


@transaction.atomic
def delete_schedule(actor: Actor, schedule: Schedule) -> None:
    lock(schedule.product)
    audit.record(actor, "schedule.delete", schedule.product.slug)
    forget("alerts.schedule", schedule.pk)
    schedule.delete()


@transaction.atomic
def start_scheduled(product_id: int) -> None:
    schedule = _locked(product_id)
    if schedule is None:
        return
    now = timezone.now()
    if schedule.next_at > now:
        # It has been moved, or this worker's clock is behind the database's.
        _wake_at(schedule, schedule.next_at)
        return
    late = now - schedule.next_at > GRACE
    problem: Message | None = message("The service was not running at the planned time.") if late else None
    try:
        with transaction.atomic(), translation.override(TenantSettings.load().language):
            start_run(
                SYSTEM,
                schedule.product,
                include_generation=schedule.include_generation,
                trigger=Trigger.SCHEDULE,
            )
    except Conflict:
        if not late:
            _wake_at(schedule, now + RETRY)
            return
        problem = message("Other runs took all the time.")
    except ValidationError as error:
        problem = message("It could not start: %(reason)s", reason=" ".join(error.messages))
    _finish(schedule, problem)


@transaction.atomic
def skip_scheduled(product_id: int) -> None:
    """Starting crashed again and again. Say so, and keep the schedule alive."""
    if schedule := _locked(product_id):
        _finish(schedule, message("Starting it was interrupted too often."))


def _locked(product_id: int) -> Schedule | None:
    """The product's lock guards its schedule, the schedule's job and the watch alike."""
    return Schedule.objects.filter(pk=product_id).first() if lock_if_present(product_id) else None


def _finish(schedule: Schedule, problem: Message | None) -> None:
    watch = watch_of(schedule.product)
    set_level(
        watch, Alert.Kind.SCHEDULE, Level.WARNING if problem else Level.OK, None, filter(None, [problem])
    )
    watch.save()
    _plan(schedule)


def _plan(schedule: Schedule) -> None:
    schedule.next_at = next_time(schedule, timezone.now())
    schedule.save()
    _wake_at(schedule, schedule.next_at)


def _wake_at(schedule: Schedule, moment: datetime) -> None:
    forget("alerts.schedule", schedule.pk)
    wake("alerts.schedule", schedule.pk, at=moment)
