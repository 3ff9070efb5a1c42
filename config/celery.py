"""The Celery application. Tasks are found in each app's `tasks` module."""

from celery import Celery

app = Celery("avs-eval")
app.config_from_object("django.conf:settings", namespace="CELERY")
app.autodiscover_tasks()
# Web threads send through `celery.current_app`, which outside this thread is the default app.
app.set_default()
