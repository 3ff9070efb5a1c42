"""Selects the schema and the site from the Host header."""

from collections.abc import Callable

from django.conf import settings
from django.db import connection
from django.http import HttpRequest, HttpResponse, JsonResponse
from django.http.request import split_domain_port

from tenants.context import schema_version
from tenants.models import Tenant


class TenantMiddleware:
    def __init__(self, get_response: Callable[[HttpRequest], HttpResponse]) -> None:
        self.get_response = get_response

    def __call__(self, request: HttpRequest) -> HttpResponse:
        connection.set_schema_to_public()  # type: ignore[attr-defined]
        host, _ = split_domain_port(request.get_host())
        if host == settings.AVS_BASE_DOMAIN:
            request.urlconf = settings.PUBLIC_SCHEMA_URLCONF  # type: ignore[attr-defined]
            return self.get_response(request)
        tenant = Tenant.objects.filter(domains__domain=host).first()
        if tenant is None or tenant.state != Tenant.State.READY:
            return JsonResponse({"detail": "No tenant is served at this address."}, status=404)
        if tenant.schema_version != schema_version():
            return JsonResponse({"detail": "This tenant is being upgraded."}, status=503)
        connection.set_tenant(tenant)  # type: ignore[attr-defined]
        return self.get_response(request)
