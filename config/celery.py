"""The Celery application. Tasks are found in each app's `tasks` module."""

from typing import Any

from celery import Celery
from celery.signals import task_postrun, task_prerun
from django.db import close_old_connections

app = Celery("avs-eval")
app.config_from_object("django.conf:settings", namespace="CELERY")
app.autodiscover_tasks()
# Web threads send through `celery.current_app`, which outside this thread is the default app.
app.set_default()


@task_prerun.connect
@task_postrun.connect
def _renew_connection(task: Any, **_signal: Any) -> None:
    """As around a request: a connection that is old or broken is dropped, and a sound one is kept."""
    if not task.request.is_eager:
        close_old_connections()
