"""Handing work to the workers, in a tenant's schema.

A job is a row that commits with the change that needs it, and stays until its task has returned. A worker
holds it by an advisory lock, which PostgreSQL releases when the worker dies. The sweep sends unfinished jobs
again, so a lost message or a dead worker costs seconds and nothing else. Tasks must therefore be idempotent.
"""

import logging
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from datetime import datetime, timedelta
from enum import StrEnum
from functools import partial
from typing import Any, TypeVar

from celery import current_app, current_task, shared_task
from celery.exceptions import TimeoutError as ReplyTimeout
from django.db import Error as DatabaseError
from django.db import connection, transaction
from django.db.models import F, Q
from django.db.models.functions import Now
from django.utils.translation import gettext as _
from django_tenants.utils import tenant_context
from kombu.exceptions import OperationalError as BrokerError
from redis import RedisError

from tenants.context import current_tenant, served_tenants
from tenants.errors import Unavailable
from tenants.models import Job

logger = logging.getLogger(__name__)
Function = TypeVar("Function", bound=Callable[..., Any])

ATTEMPTS = 5
SHORTEST_RESEND = timedelta(seconds=10)
LONGEST_RESEND = timedelta(minutes=5)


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
    rows = list(due.order_by("due_at"))
    Job.objects.filter(pk__in=[row.pk for row in rows]).update(sent_at=Now())
    for row in rows:
        _send(row)


def query(name: str) -> Callable[[Function], Function]:
    """Make a function the task for `ask(name, ...)`. Its arguments and its value are JSON."""

    def register(function: Function) -> Function:
        def task(tenant_id: int, *args: Any) -> Any:
            with tenant_context(served_tenants().get(pk=tenant_id)):
                return function(*args)

        shared_task(name=name, ignore_result=False)(task)
        return function

    return register


def ask(name: str, *args: Any, timeout: float = 60) -> Any:
    """Have a worker that holds the models compute something, and wait for it."""
    try:
        return _call(name, [current_tenant().pk, *args], timeout)
    except (ReplyTimeout, BrokerError, RedisError) as error:
        raise Unavailable(_("The search is busy or still starting. Try again in a moment.")) from error


def _call(name: str, args: list[Any], timeout: float) -> Any:
    reply = current_app.send_task(name, args, queue=Queue.INTERACTIVE.value, expires=timeout)
    value = reply.get(timeout=timeout, disable_sync_subtasks=False)
    reply.forget()
    return value


def _send(row: Job) -> None:
    try:
        current_app.send_task(row.name, [row.pk], queue=str(row.queue), ignore_result=True)
    except (BrokerError, RedisError):
        logger.warning("The broker is down; job %s waits for a sweep.", row.name)


def _perform(job_id: int, function: Callable[..., None], give_up: Callable[..., None] | None) -> None:
    rows = Job.objects.filter(pk=job_id)
    row = rows.filter(due_at__lte=Now(), tenant__in=served_tenants()).select_related("tenant").first()
    if row is None:
        return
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
