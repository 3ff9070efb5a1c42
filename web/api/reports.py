"""A run's report, as JSON, Markdown or JUnit."""

from collections.abc import Callable
from typing import Any
from uuid import UUID

from django.http import HttpResponse
from django.urls import path
from drf_spectacular.types import OpenApiTypes
from drf_spectacular.utils import extend_schema, extend_schema_view
from rest_framework.request import Request

from accounts.roles import Role
from evaluation.reports import as_json, as_junit, as_markdown
from evaluation.reports.report import Report, build_report
from web.api.base import ApiView
from web.api.comparison import run_and_baseline
from web.api.comparison_shapes import BaselineQuery

FORMATS: dict[str, tuple[str, Callable[[Report], str]]] = {
    "json": ("application/json", as_json.render),
    "md": ("text/markdown", as_markdown.render),
    "xml": ("application/xml", as_junit.render),
}


class ReportView(ApiView):
    roles = {"GET": Role.VIEWER}
    extension = "json"

    def get(self, request: Request, run_id: UUID) -> HttpResponse:
        """The gate's verdict with scores, trend and questions. `.xml` is JUnit."""
        media_type, render = FORMATS[self.extension]
        content = render(build_report(*run_and_baseline(self, run_id)))
        return HttpResponse(content, content_type=f"{media_type}; charset=utf-8")


def _view(extension: str) -> Any:
    body = OpenApiTypes.OBJECT if extension == "json" else OpenApiTypes.STR
    schema = extend_schema(parameters=[BaselineQuery], responses={(200, FORMATS[extension][0]): body})

    @extend_schema_view(get=schema)
    class FormatView(ReportView):
        pass

    return FormatView.as_view(extension=extension)


urlpatterns = [
    path(f"runs/<uuid:run_id>/report.{extension}", _view(extension), name=f"run-report-{extension}")
    for extension in FORMATS
]
