"""Selects the schema and the site from the Host header."""

from collections.abc import Callable

from django.conf import settings
from django.db import connection
from django.http import HttpRequest, HttpResponse
from django.http.request import split_domain_port
from django.utils import translation
from django.utils.translation import gettext as _

from tenants.context import schema_version
from tenants.models import Tenant
from tenants.replies import error_page

# Every request runs this, and the ORM takes longer to write it than PostgreSQL takes to answer.
BY_DOMAIN = "SELECT t.* FROM tenants_tenant t JOIN tenants_domain d ON d.tenant_id = t.id WHERE d.domain = %s"


class TenantMiddleware:
    def __init__(self, get_response: Callable[[HttpRequest], HttpResponse]) -> None:
        self.get_response = get_response

    def __call__(self, request: HttpRequest) -> HttpResponse:
        connection.set_schema_to_public()  # type: ignore[attr-defined]
        host, _port = split_domain_port(request.get_host())
        if host == settings.AVS_BASE_DOMAIN:
            request.urlconf = settings.PUBLIC_SCHEMA_URLCONF
            return self.get_response(request)
        tenant = next(iter(Tenant.objects.raw(BY_DOMAIN, [host])), None)
        if tenant is None or tenant.state != Tenant.State.READY or tenant.schema_version != schema_version():
            with translation.override(translation.get_language_from_request(request)):
                return _not_served(request, tenant)
        # It stays set after the view has returned, because a streamed reply runs its queries then.
        connection.set_tenant(tenant)  # type: ignore[attr-defined]
        return self.get_response(request)


def _not_served(request: HttpRequest, tenant: Tenant | None) -> HttpResponse:
    if tenant is None or tenant.state == Tenant.State.CREATING:
        return error_page(request, 404, _("No tenant is served at this address."))
    if tenant.state != Tenant.State.READY:
        return error_page(request, 403, _("This account is suspended. Please contact AVS-IT."))
    return error_page(request, 503, _("An update is being installed. Try again in a moment."), retry_after=30)
