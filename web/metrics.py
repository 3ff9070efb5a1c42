"""`/metrics`, for Prometheus."""

from django.conf import settings
from django.http import HttpRequest, HttpResponse, JsonResponse
from django.utils.crypto import constant_time_compare
from django_prometheus.exports import ExportToDjangoView


def metrics(request: HttpRequest) -> HttpResponse:
    token = settings.AVS_METRICS_TOKEN
    if not token or not constant_time_compare(request.headers.get("Authorization", ""), f"Bearer {token}"):
        detail = {"detail": "Send the value of AVS_METRICS_TOKEN as a bearer token."}
        return JsonResponse(detail, status=401, headers={"WWW-Authenticate": "Bearer"})
    return ExportToDjangoView(request)
