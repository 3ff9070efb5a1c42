"""An error outside the API's views: a page for browsers, JSON for everyone else."""

from django.http import HttpRequest, HttpResponse, JsonResponse
from django.template.loader import render_to_string


def error_page(
    request: HttpRequest, status: int, detail: str, retry_after: int | None = None
) -> HttpResponse:
    headers = {"Retry-After": str(retry_after)} if retry_after else None
    if "text/html" not in request.headers.get("Accept", "") or request.path.startswith("/api/"):
        return JsonResponse({"detail": detail}, status=status, headers=headers)
    page = render_to_string("parts/error.html", {"detail": detail})
    return HttpResponse(page, status=status, headers=headers)
