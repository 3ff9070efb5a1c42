"""Questions to a worker that a request waits for. Unlike a job, one is neither stored nor repeated."""

from collections.abc import Callable
from typing import Any

from celery import current_app, shared_task
from celery.exceptions import TimeoutError as ReplyTimeout
from django.utils.translation import gettext as _
from django_tenants.utils import tenant_context
from kombu.exceptions import OperationalError as BrokerError
from redis import RedisError

from tenants.context import current_tenant, served_tenants
from tenants.errors import Unavailable
from tenants.jobs import Function, Queue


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
