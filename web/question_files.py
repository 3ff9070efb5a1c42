"""Question files as downloads, for the admin and the API."""

from django.http import HttpResponse
from django.utils.http import content_disposition_header

from questions.exporting import CONTENT_TYPES


def question_file(content: bytes, name: str, kind: str) -> HttpResponse:
    disposition = content_disposition_header(True, f"{name}.{kind}")
    return HttpResponse(content, CONTENT_TYPES[kind], headers={"Content-Disposition": disposition})
