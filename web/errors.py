"""Error replies outside the API's views: a page for browsers, JSON for everyone else."""

import sys

from django.conf import settings
from django.core.exceptions import BadRequest, RequestDataTooBig, TooManyFilesSent
from django.db import InterfaceError, OperationalError
from django.http import HttpRequest, HttpResponse
from django.urls import is_valid_path
from django.utils.translation import gettext as _

from tenants.replies import error_page

API_PATHS = ("/api/", "/admin/evaluation/")


def bad_request(request: HttpRequest, exception: Exception) -> HttpResponse:
    if isinstance(exception, RequestDataTooBig | TooManyFilesSent):
        return error_page(request, 413, _("The request is too large. Send it in smaller parts."))
    detail = str(exception) if isinstance(exception, BadRequest) else _("The request is malformed.")
    return error_page(request, 400, detail)


def forbidden(request: HttpRequest, exception: Exception) -> HttpResponse:
    return error_page(request, 403, str(exception) or _("Your role does not allow this."))


def not_found(request: HttpRequest, exception: Exception) -> HttpResponse:
    return error_page(request, 404, _why_not_found(request))


def _why_not_found(request: HttpRequest) -> str:
    if request.path.startswith(API_PATHS):
        if getattr(request, "urlconf", None) == settings.PUBLIC_SCHEMA_URLCONF:
            return _("This is AVS-IT's site. The API is at your tenant's address, such as %(host)s.") % {
                "host": f"acme.{request.get_host()}"
            }
        if request.path.endswith("/") and is_valid_path(request.path.rstrip("/")):
            return _("Leave out the slash at the end of the address.")
    return _("There is nothing at this address.")


def server_error(request: HttpRequest) -> HttpResponse:
    if isinstance(sys.exception(), OperationalError | InterfaceError):
        detail = _("The database does not answer. Try again in a moment.")
        return error_page(request, 503, detail, retry_after=5)
    return error_page(request, 500, _("Something went wrong on our side. The error has been logged."))
