"""The four routes under /admin/evaluation/."""

from uuid import UUID

from django.core.exceptions import ValidationError
from django.http import HttpResponse
from django.urls import path
from django.utils.translation import gettext as _
from drf_spectacular.utils import extend_schema
from rest_framework.exceptions import NotFound
from rest_framework.request import Request
from rest_framework.response import Response

from accounts.roles import Role
from documents.models import Product
from evaluation.runs import polling
from evaluation.runs.describing import describe_run
from evaluation.runs.starting import start_run
from evaluation.runs.state import TREND_LENGTH
from pipelines.models import Pipeline
from web.api import run_shapes as shapes
from web.api.base import ApiView


class StartView(ApiView):
    roles = {"POST": Role.EDITOR}

    @extend_schema(request=shapes.StartSerializer, responses={202: shapes.RunSerializer})
    def post(self, request: Request) -> Response:
        """Start a run. 409 with `run_id` while another is active; 400 if there is nothing to evaluate."""
        data = self.valid(shapes.StartSerializer)
        if not data.get("product") and not Product.objects.exists():
            raise ValidationError(_("There is no product yet."))
        product = self.product(data.get("product"))
        pipeline = None
        if slug := data.get("pipeline"):
            pipeline = Pipeline.objects.filter(product=product, slug=slug).first()
            if pipeline is None:
                raise NotFound(_("There is no pipeline %(slug)s.") % {"slug": slug})
        run = start_run(
            self.actor,
            product,
            pipeline=pipeline,
            include_generation=data["include_generation"],
            specs=data.get("questions"),
        )
        return Response(describe_run(run), status=202)


class StatusView(ApiView):
    roles = {"GET": Role.VIEWER}

    @extend_schema(responses=shapes.RunSerializer)
    def get(self, request: Request, run_id: UUID) -> HttpResponse:
        """A run, with its progress or its figures."""
        if body := polling.status_json(run_id):
            return _json(body)
        raise NotFound(_("There is no such run."))


class LatestView(ApiView):
    roles = {"GET": Role.VIEWER}

    @extend_schema(parameters=[shapes.ProductQuery], responses=shapes.LatestRunSerializer)
    def get(self, request: Request) -> HttpResponse:
        """The newest published live run, and whether it still describes the product. 404 before the first."""
        slug = _slug(request)
        if body := polling.latest_json(slug):
            return _json(body)
        latest = polling.describe_latest(self.product(slug))
        if "run_id" in latest:
            return Response(latest)
        return Response({"detail": _("This product has no completed run yet."), **latest}, status=404)


class TrendView(ApiView):
    roles = {"GET": Role.VIEWER}

    @extend_schema(parameters=[shapes.TrendQuery], responses=shapes.TrendSerializer)
    def get(self, request: Request) -> HttpResponse:
        """The newest published live runs, oldest first."""
        slug, limit = _slug(request), TREND_LENGTH
        if request.query_params.get("limit"):
            limit = min(limit, self.valid_query(shapes.TrendQuery)["limit"])
        body = polling.trend_json(slug, limit) or polling.trend_json(self.product(slug).slug, limit)
        return _json(body)


def _slug(request: Request) -> str:
    return request.query_params.get("product", "")


def _json(body: str | None) -> HttpResponse:
    return HttpResponse(body, content_type="application/json")


evaluation_urlpatterns = [
    path("run", StartView.as_view(), name="run-start"),
    path("status/<uuid:run_id>", StatusView.as_view(), name="run-status"),
    path("latest", LatestView.as_view(), name="run-latest"),
    path("trend", TrendView.as_view(), name="run-trend"),
]
