"""Questions from machines. They arrive by IP address, so they are answered before a tenant is looked up."""

from collections.abc import Callable
from functools import cache

from django.conf import settings
from django.core.cache import caches
from django.db import Error as DatabaseError
from django.db import connection
from django.db.migrations.loader import MigrationLoader
from django.http import HttpRequest, HttpResponse, JsonResponse
from django.http.request import split_domain_port
from redis import RedisError

from tenants.models import Domain
from web.metrics import metrics


class ProbeMiddleware:
    def __init__(self, get_response: Callable[[HttpRequest], HttpResponse]) -> None:
        self.get_response = get_response

    def __call__(self, request: HttpRequest) -> HttpResponse:
        if probe := PROBES.get(request.path):
            # The thread's connection is still in the schema of its last request.
            connection.set_schema_to_public()  # type: ignore[attr-defined]
            return probe(request)
        return self.get_response(request)


def liveness(request: HttpRequest) -> HttpResponse:
    """Asks no other server, since restarting the web server would not bring one back."""
    return JsonResponse({"status": "ok"})


def readiness(request: HttpRequest) -> HttpResponse:
    if fault := _database_fault() or _broker_fault():
        return JsonResponse({"detail": fault}, status=503)
    return JsonResponse({"status": "ok"})


def known_domain(request: HttpRequest) -> HttpResponse:
    """Tells the TLS proxy whether a host deserves a certificate."""
    host, _port = split_domain_port(request.GET.get("domain", ""))
    if host == settings.AVS_BASE_DOMAIN or Domain.objects.filter(domain=host).exists():
        return JsonResponse({"status": "ok"})
    return JsonResponse({"detail": "No tenant is served at this address."}, status=404)


def _database_fault() -> str | None:
    try:
        with connection.cursor() as cursor:
            cursor.execute("SELECT to_regclass('django_migrations')")
            if cursor.fetchone()[0]:
                cursor.execute("SELECT app, name FROM django_migrations")
                if _migrations() <= set(cursor.fetchall()):
                    return None
    except DatabaseError:
        return "The database does not answer."
    return "The database is behind this version. Run `avs-eval migrate`."


def _broker_fault() -> str | None:
    try:
        caches["default"].get("ready")
    except RedisError:
        return "The broker does not answer."
    return None


@cache
def _migrations() -> frozenset[tuple[str, str]]:
    return frozenset(MigrationLoader(None).graph.nodes)


PROBES: dict[str, Callable[[HttpRequest], HttpResponse]] = {
    "/livez": liveness,
    "/healthz": readiness,
    "/known-domain": known_domain,
    "/metrics": metrics,
}
