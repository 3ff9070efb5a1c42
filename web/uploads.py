"""The files of a multipart request, for the documents page and the API."""

from django.core.exceptions import ValidationError
from django.core.files import File
from django.http import HttpRequest
from django.utils.translation import gettext as _
from rest_framework.request import Request

from documents.limits import MEGABYTE
from documents.uploads.accepting import check_upload_size


def uploaded_files(request: HttpRequest | Request) -> list[tuple[str, File]]:
    """Each `file` with its name. File names lose their folders on the way, so a `path` may replace each."""
    check_upload_size(int(request.headers.get("Content-Length") or 0) - MEGABYTE)  # Less the envelope.
    files = request.FILES.getlist("file")
    names = request.POST.getlist("path") or [file.name or "" for file in files]
    if len(names) != len(files):
        raise ValidationError(_("Send one path for each file, or none."))
    return list(zip(names, files, strict=True))
