"""One line for each event, as text or JSON, naming the tenant and the run that it concerns."""

import logging
import re
import time
from collections.abc import Callable
from contextvars import ContextVar
from typing import Any

from celery import current_task
from celery.signals import task_postrun
from django.db import connection
from django.http import HttpRequest
from django.http.response import HttpResponseBase

logger = logging.getLogger("avs.activity")
_request: ContextVar[HttpRequest | None] = ContextVar("request", default=None)
JOBS_ON_RUNS = ("runs.", "grading.", "comparison.", "experiments.")
_UUID = re.compile(r"[0-9a-f]{8}(?:-[0-9a-f]{4}){3}-[0-9a-f]{12}")


def logging_config(*, as_json: bool, level: str = "INFO") -> dict[str, Any]:
    # Each of these reports every message or request at INFO.
    talkative = ["celery", "haystack", "httpx", "httpx2", "kombu", "sentence_transformers"]
    return {
        "version": 1,
        "disable_existing_loggers": False,
        "filters": {"context": {"()": ContextFilter}},
        "formatters": {
            "text": {
                "format": "{asctime} {levelname} {name} [{tenant}] {message}",
                "style": "{",
            },
            "json": {
                "()": "pythonjsonlogger.json.JsonFormatter",
                "fmt": "%(levelname)s %(name)s %(message)s",
                "rename_fields": {"levelname": "level", "name": "logger"},
                "timestamp": True,
            },
        },
        "handlers": {
            "stderr": {
                "class": "logging.StreamHandler",
                "filters": ["context"],
                "formatter": "json" if as_json else "text",
            },
        },
        "root": {"handlers": ["stderr"], "level": level},
        "loggers": {
            "django": {"handlers": [], "level": "WARNING"},
            "django.request": {"level": "ERROR"},
            # On a terminal, a line for each request and job would bury the sign-in link.
            logger.name: {"level": level if as_json or level == "DEBUG" else "WARNING"},
            **{name: {"level": "WARNING"} for name in talkative},
        },
    }


class ContextFilter(logging.Filter):
    """Adds `tenant`, `run_id` and `job`, and takes out what may hold a secret."""

    def filter(self, record: logging.LogRecord) -> bool:
        fields = record.__dict__
        fields.pop("data", None)  # Celery's copy of a task's arguments
        about = fields.pop("request", None)
        request = about if isinstance(about, HttpRequest) else _request.get()
        job = getattr(current_task.request, "job", None) if current_task else None
        tenant = job.tenant if job else getattr(connection, "tenant", None)
        fields.setdefault("tenant", getattr(tenant, "slug", "-"))
        if job:
            fields.setdefault("job", job.name)
            if job.name.startswith(JOBS_ON_RUNS) and (run_id := _UUID.search(str(job.args))):
                fields.setdefault("run_id", run_id.group())
        elif request:
            if request.resolver_match and "run_id" in request.resolver_match.kwargs:
                fields.setdefault("run_id", str(request.resolver_match.kwargs["run_id"]))
            if isinstance(record.args, tuple):
                record.args = tuple(_route(request) if arg == request.path else arg for arg in record.args)
        return True


@task_postrun.connect
def _log_job(task: Any, state: str | None, **_signal: Any) -> None:
    if job := getattr(task.request, "job", None):
        logger.info("Job %s: %s", job.name, state, extra={"attempt": job.attempts + 1})


def _route(request: HttpRequest) -> str:
    """The pattern, not the address, which may hold a link's secret or the name of a customer's file."""
    return f"/{request.resolver_match.route}" if request.resolver_match else "(no route)"


def log_requests(
    get_response: Callable[[HttpRequest], HttpResponseBase],
) -> Callable[[HttpRequest], HttpResponseBase]:
    def middleware(request: HttpRequest) -> HttpResponseBase:
        started = time.perf_counter()
        token = _request.set(request)
        try:
            response = get_response(request)
            if logger.isEnabledFor(logging.INFO):
                facts = {
                    "method": request.method,
                    "route": _route(request),
                    "status": response.status_code,
                    "ms": round((time.perf_counter() - started) * 1000),
                }
                logger.info("%(method)s %(route)s %(status)d", facts, extra=facts)
            return response
        finally:
            _request.reset(token)

    return middleware
