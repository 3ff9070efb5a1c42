"""Every error of the API is JSON with a `detail` that names the cause."""

from collections.abc import Iterator
from typing import Any

from django.core.exceptions import NON_FIELD_ERRORS
from django.core.exceptions import ValidationError as DjangoValidationError
from django.http import Http404
from django.utils.translation import gettext as _
from rest_framework.exceptions import (
    ErrorDetail,
    NotAuthenticated,
    NotFound,
    UnsupportedMediaType,
    ValidationError,
)
from rest_framework.fields import get_error_detail
from rest_framework.response import Response
from rest_framework.views import exception_handler

from tenants.errors import Refusal, Throttled


def error_reply(error: Exception, context: dict[str, Any]) -> Response | None:
    if isinstance(error, Refusal):
        headers = {"Retry-After": str(error.retry_after)} if isinstance(error, Throttled) else None
        return Response({"detail": error.detail, **error.extra}, status=error.status, headers=headers)
    if isinstance(error, DjangoValidationError):
        error = ValidationError(get_error_detail(error))
    if isinstance(error, ValidationError):
        fields = {"fields": error.detail} if isinstance(error.detail, dict) else {}
        return Response({"detail": " ".join(list(_sentences(error.detail))[:10]), **fields}, status=400)
    if isinstance(error, Http404) and "matches the given query" in str(error):
        error = NotFound(_("There is nothing at this address."))
    if isinstance(error, NotAuthenticated):
        error.detail = ErrorDetail(_("Send an API token in the header “Authorization: Bearer TOKEN”."))
    if isinstance(error, UnsupportedMediaType):
        accepted = ", ".join(parser.media_type for parser in context["request"].parsers)
        error.detail = ErrorDetail(_("Send the body with the Content-Type %(types)s.") % {"types": accepted})
    return exception_handler(error, context)


def _sentences(detail: Any, path: str = "") -> Iterator[str]:
    """Nested field errors, each as `evidence.0.grade: …`."""
    if isinstance(detail, dict):
        for key, inner in detail.items():
            general = key in (NON_FIELD_ERRORS, "non_field_errors")
            yield from _sentences(inner, path if general else f"{path}.{key}")
    elif isinstance(detail, list):
        for index, inner in enumerate(detail):
            yield from _sentences(inner, path if isinstance(inner, str) else f"{path}.{index}")
    else:
        yield f"{path[1:]}: {detail}" if path else str(detail)
