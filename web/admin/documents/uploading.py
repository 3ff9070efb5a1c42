"""Uploading from the documents page, and following an upload."""

from typing import Any

from django.http import HttpRequest, HttpResponse, JsonResponse
from django.shortcuts import get_object_or_404, redirect, render
from django.urls import path, reverse

from accounts.actors import actor_of
from accounts.roles import Role
from documents import limits
from documents.extraction.formats import SUFFIXES
from documents.models import Product, Upload
from documents.uploads.accepting import accept_upload
from documents.uploads.progress import report_on
from web.admin.pages import page
from web.admin.scope import current_product
from web.uploads import uploaded_files


def upload_context(request: HttpRequest, product: Product) -> dict[str, Any]:
    """For the drop area, and the report on the user's last upload or else on one that is under way."""
    wanted = request.GET.get("upload", "")
    uploads = (
        product.uploads.filter(pk=wanted[:18])
        if wanted.isdecimal()
        else product.uploads.filter(finished_at=None)
    )
    upload = uploads.last()
    return {
        "report": upload and report_on(upload),
        "accepted": ",".join(SUFFIXES),
        "max_files": limits.MAX_FILES,
        "max_file_mb": limits.MAX_FILE_BYTES // limits.MEGABYTE,
        "max_upload_mb": limits.MAX_UPLOAD_BYTES // limits.MEGABYTE,
    }


def report_url(upload: Upload) -> str:
    return reverse("documents", query={"product": upload.product.slug, "upload": upload.pk})


@page(post=Role.EDITOR)
def upload_files(request: HttpRequest) -> HttpResponse:
    files = uploaded_files(request)
    url = report_url(accept_upload(actor_of(request), current_product(request), files))
    if request.headers.get("Accept") == "application/json":
        return JsonResponse({"url": url}, status=202)
    return redirect(url)


@page(Role.VIEWER)
def upload_progress(request: HttpRequest, pk: int) -> HttpResponse:
    report = report_on(get_object_or_404(Upload, pk=pk))
    response = render(request, "documents/upload_report.html", {"report": report})
    if report.finished:
        response["HX-Refresh"] = "true"  # The list and the figures are out of date now.
    return response


urlpatterns = [
    path("documents/upload/", upload_files, name="document-upload"),
    path("documents/uploads/<int:pk>/", upload_progress, name="upload-progress"),
]
