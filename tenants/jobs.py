"""Handing work to the workers, in a tenant's schema.

A job is a row that commits with the change that needs it, and stays until its task has returned. A worker
holds it by an advisory lock, which PostgreSQL releases when the worker dies. The sweep sends unfinished jobs
again, so a lost message or a dead worker costs seconds and nothing else. Tasks must therefore be idempotent.

Jobs on the `io` queue can wait minutes for someone else's server, and a tenant can have any number of them.
So a tenant has seats for under half of a worker's processes, and its other jobs are put aside until one is
free. Even two such tenants then leave a process to the rest.
"""

import logging
from collections.abc import Callable, Iterator
from contextlib import ExitStack, contextmanager, suppress
from datetime import datetime, timedelta
from enum import StrEnum
from functools import partial
from typing import Any, TypeVar

from celery import current_app, current_task, shared_task
from django.db import Error as DatabaseError
from django.db import connection, transaction
from django.db.models import F, Q, Window
from django.db.models.functions import Now, RowNumber
from django_tenants.utils import tenant_context
from kombu.exceptions import OperationalError as BrokerError
from redis import RedisError

from tenants.context import current_tenant, served_tenants
from tenants.models import Job

logger = logging.getLogger(__name__)
Function = TypeVar("Function", bound=Callable[..., Any])

ATTEMPTS = 5
SHORTEST_RESEND = timedelta(seconds=10)
LONGEST_RESEND = timedelta(minutes=5)
# For each tenant and queue, so that one tenant's backlog does not fill the broker again and again.
MOST_PER_SWEEP = 50


class Queue(StrEnum):
    LIVE = "live"
    BULK = "bulk"
    INTERACTIVE = "interactive"
    IO = "io"


def wake(name: str, *args: Any, queue: Queue = Queue.IO, at: datetime | None = None) -> None:
    """Run the job `name` for the current tenant once this transaction commits, or at the time `at`."""
    row = Job.objects.create(
        tenant=current_tenant(),
        name=name,
        args=list(args),
        queue=queue,
        due_at=at or Now(),
        sent_at=None if at else Now(),
    )
    if at is None:
        transaction.on_commit(partial(_send, row))


def forget(name: str, *args: Any) -> None:
    """Drop the current tenant's jobs with this name and these arguments."""
    Job.objects.filter(tenant=current_tenant(), name=name, args=list(args)).delete()


def job(name: str, *, give_up: Callable[..., None] | None = None) -> Callable[[Function], Function]:
    """Make a function the task for `wake(name, ...)`. After too many failures `give_up` runs instead."""

    def register(function: Function) -> Function:
        def task(job_id: int) -> None:
            with alone(f"job {job_id}") as held:
                if held:
                    _perform(job_id, function, give_up)

        shared_task(name=name)(task)
        return function

    return register


@contextmanager
def alone(name: str) -> Iterator[bool]:
    """Whether no other worker, of any tenant, is in a block of this name. One that dies leaves its block."""
    with connection.cursor() as cursor:
        cursor.execute("SELECT pg_try_advisory_lock(hashtextextended(%s, 0))", [name])
        held = cursor.fetchone()[0]
    try:
        yield held
    finally:
        if held:
            # A broken connection has lost its locks anyway.
            with suppress(DatabaseError), connection.cursor() as cursor:
                cursor.execute("SELECT pg_advisory_unlock(hashtextextended(%s, 0))", [name])


def sweep() -> None:
    """Send the jobs that are due, and again those that nobody finished, at growing intervals."""
    unfinished = Q(sent_at__lt=Now() - SHORTEST_RESEND) & Q(
        sent_at__lt=Now() - (F("sent_at") - F("due_at")) / 2
    )
    due = Job.objects.filter(
        Q(sent_at=None) | unfinished | Q(sent_at__lt=Now() - LONGEST_RESEND),
        due_at__lte=Now(),
        tenant__in=served_tenants(),
    )
    place = Window(RowNumber(), partition_by=["tenant", "queue"], order_by="due_at")
    rows = list(due.annotate(place=place).filter(place__lte=MOST_PER_SWEEP).order_by("due_at"))
    Job.objects.filter(pk__in=[row.pk for row in rows]).update(sent_at=Now())
    for row in rows:
        _send(row)


def _send(row: Job) -> None:
    try:
        current_app.send_task(row.name, [row.pk], queue=str(row.queue), ignore_result=True)
    except (BrokerError, RedisError):
        logger.warning("The broker is down; job %s waits for a sweep.", row.name)


def _perform(job_id: int, function: Callable[..., None], give_up: Callable[..., None] | None) -> None:
    due = Job.objects.filter(due_at__lte=Now(), tenant__in=served_tenants())
    row = due.filter(pk=job_id).select_related("tenant").first()
    if row is None:
        return
    seats = _seats(row)
    if not seats:
        _attempt(row, function, give_up)
        return
    unsent = due.filter(tenant=row.tenant_id, queue=row.queue, sent_at=None).order_by("due_at", "pk")
    free = iter(seats)
    with ExitStack() as seat:
        if not _take(free, seat):
            _put_aside(row)
            return
        # Seats go to older jobs first, or a job that wakes itself again would keep its seat for good.
        following = list(unsent.filter(due_at__lt=row.due_at)[: len(seats)])
        with ExitStack() as theirs:
            is_its_turn = all(_take(free, theirs) for _older in following)
        if is_its_turn:
            _attempt(row, function, give_up)
            following = list(unsent[: len(seats)])
        else:
            _put_aside(row)
    for waiting in following:
        _send(waiting)


def _seats(row: Job) -> list[str]:
    """The names of the locks that are the tenant's share of this worker. Empty if the job needs no seat."""
    processes = current_app.conf.worker_concurrency or 1
    if row.queue != Queue.IO or processes == 1:
        return []
    worker, share = current_task.request.hostname, max(1, (processes - 1) // 2)
    return [f"seat {number} of {row.tenant_id} at {worker}" for number in range(share)]


def _take(seats: Iterator[str], holder: ExitStack) -> bool:
    return any(holder.enter_context(alone(seat)) for seat in seats)


def _put_aside(row: Job) -> None:
    """The tenant's next job to finish sends it again, or else the next sweep."""
    Job.objects.filter(pk=row.pk).update(sent_at=None)


def _attempt(row: Job, function: Callable[..., None], give_up: Callable[..., None] | None) -> None:
    rows = Job.objects.filter(pk=row.pk)
    if current_task:
        # The log's lines name the tenant and the run from this.
        current_task.request.job = row
    rows.update(attempts=min(row.attempts, ATTEMPTS) + 1, due_at=Now(), sent_at=Now())
    try:
        with tenant_context(row.tenant):
            if row.attempts < ATTEMPTS:
                function(*row.args)
            else:
                logger.error("Giving up job %s after %d attempts.", row.name, ATTEMPTS)
                if give_up:
                    give_up(*row.args)
    except Exception:
        with suppress(DatabaseError):
            rows.update(due_at=Now() + timedelta(seconds=2**row.attempts), sent_at=None)
        raise
    rows.delete()
