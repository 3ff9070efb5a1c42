"""`/metrics`, for Prometheus. Our figures come from the public schema, so every process gives the same."""

from collections.abc import Callable, Iterator

from django.conf import settings
from django.db import connection
from django.db.models import Count, Min
from django.http import HttpRequest, HttpResponse, JsonResponse
from django.utils import timezone
from django.utils.crypto import constant_time_compare
from django_prometheus.exports import ExportToDjangoView
from prometheus_client import generate_latest
from prometheus_client.core import CounterMetricFamily, GaugeMetricFamily, Metric
from prometheus_client.registry import Collector

from evaluation.scoring.levels import LEVELS
from tenants.context import served_tenants
from tenants.jobs import Queue
from tenants.models import Job, ProductState, Tenant

# Name after `avs_evaluation_`, help, and the value. A product without a value has no sample.
PRODUCT_METRICS: list[tuple[str, str, Callable[[ProductState], float | None]]] = [
    (
        "quality_alert",
        "0 ok, 1 warning, 2 critical.",
        lambda state: LEVELS.index(state.alert_level) if state.alert_level else None,
    ),
    ("recall_at_5", "Recall@5 of the newest live run.", lambda state: state.recall_at_5),
    ("mrr", "MRR of the newest live run.", lambda state: state.mrr),
    ("stale", "1 after a failed run or a change that is not evaluated yet.", lambda state: state.stale),
    (
        "last_run_timestamp_seconds",
        "When the newest live run was scored.",
        lambda state: state.last_run_at.timestamp() if state.last_run_at else None,
    ),
    ("runs_total", "Live runs that were scored or failed.", lambda state: state.run_count),
    ("failures_total", "Live runs that failed.", lambda state: state.failure_count),
    ("run_seconds_total", "Time from start to scores, over all live runs.", lambda state: state.run_seconds),
]


class StoredState(Collector):
    def collect(self) -> Iterator[Metric]:
        active = ProductState.objects.filter(tenant__state=Tenant.State.READY)
        states = list(active.select_related("tenant"))
        for name, text, value_of in PRODUCT_METRICS:
            kind = CounterMetricFamily if name.endswith("_total") else GaugeMetricFamily
            family = kind(f"avs_evaluation_{name}", text, labels=["tenant", "product"])
            for state in states:
                if (value := value_of(state)) is not None:
                    family.add_metric([state.tenant.slug, state.product], float(value))
            yield family
        yield from _queues()


def _queues() -> Iterator[Metric]:
    now = timezone.now()
    jobs = Job.objects.filter(due_at__lte=now, attempts=0, tenant__in=served_tenants())
    waiting = {row["queue"]: row for row in jobs.values("queue").annotate(n=Count("pk"), since=Min("due_at"))}
    length = GaugeMetricFamily("avs_queue_jobs", "Jobs that no worker has taken yet.", labels=["queue"])
    delay = GaugeMetricFamily("avs_queue_delay_seconds", "How long the oldest has waited.", labels=["queue"])
    for queue in (Queue.LIVE, Queue.BULK, Queue.IO):
        row = waiting.get(queue)
        length.add_metric([queue], row["n"] if row else 0)
        delay.add_metric([queue], (now - row["since"]).total_seconds() if row else 0)
    yield from (length, delay)


def metrics(request: HttpRequest) -> HttpResponse:
    token = settings.AVS_METRICS_TOKEN
    if not token or not constant_time_compare(request.headers.get("Authorization", ""), f"Bearer {token}"):
        detail = {"detail": "Send the value of AVS_METRICS_TOKEN as a bearer token."}
        return JsonResponse(detail, status=401, headers={"WWW-Authenticate": "Bearer"})
    connection.set_schema_to_public()  # type: ignore[attr-defined]
    response = ExportToDjangoView(request)
    response.write(generate_latest(StoredState()))
    return response
