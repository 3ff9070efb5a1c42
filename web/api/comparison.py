"""Comparisons, the pinned baseline, promotion and rollback."""

from uuid import UUID

from django.shortcuts import get_object_or_404
from django.urls import path
from django.utils.translation import gettext as _
from drf_spectacular.utils import extend_schema
from rest_framework.exceptions import NotFound
from rest_framework.request import Request
from rest_framework.response import Response

from accounts.roles import Role
from evaluation.comparison.baselines import baseline_for, pin, pinned_run, unpin
from evaluation.comparison.comparing import compare
from evaluation.comparison.describing import describe_comparison
from evaluation.comparison.promotion import promote, roll_back
from evaluation.runs.describing import describe_run
from evaluation.runs.models import Run
from web.api import comparison_shapes as shapes
from web.api.base import ApiView
from web.api.run_shapes import RunSerializer


def run_and_baseline(view: ApiView, run_id: UUID) -> tuple[Run, Run | None]:
    run = get_object_or_404(Run.objects.select_related("product"), pk=run_id)
    chosen = view.valid_query(shapes.BaselineQuery).get("baseline")
    return run, _run(chosen) if chosen else baseline_for(run)


def _run(run_id: UUID) -> Run:
    if run := Run.objects.filter(pk=run_id).first():
        return run
    raise NotFound(_("There is no run %(id)s.") % {"id": run_id})


class ComparisonView(ApiView):
    roles = {"GET": Role.VIEWER}

    @extend_schema(parameters=[shapes.BaselineQuery], responses=shapes.ComparisonSerializer)
    def get(self, request: Request, run_id: UUID) -> Response:
        """A run beside its baseline, on the questions that they share, with the gate's verdict."""
        return Response(describe_comparison(compare(*run_and_baseline(self, run_id))))


class BaselineView(ApiView):
    roles = {"GET": Role.VIEWER, "PUT": Role.ADMIN, "DELETE": Role.ADMIN}

    @extend_schema(responses=RunSerializer)
    def get(self, request: Request, product: str) -> Response:
        """The pinned run. 404 while there is none."""
        if run := pinned_run(self.product(product)):
            return Response(describe_run(run))
        raise NotFound(_("No baseline is pinned."))

    @extend_schema(request=shapes.PinSerializer, responses=RunSerializer)
    def put(self, request: Request, product: str) -> Response:
        """Have the gate compare with this run, and not with the live run before."""
        found = self.product(product)
        run = _run(self.valid(shapes.PinSerializer, echoed=RunSerializer)["run_id"])
        pin(self.actor, found, run)
        return Response(describe_run(run))

    @extend_schema(responses={204: None})
    def delete(self, request: Request, product: str) -> Response:
        """Compare with the live run before again."""
        unpin(self.actor, self.product(product))
        return Response(status=204)


class PromoteView(ApiView):
    roles = {"POST": Role.ADMIN}

    @extend_schema(request=shapes.PromoteSerializer, responses=shapes.LivePipelineSerializer)
    def post(self, request: Request, product: str, slug: str) -> Response:
        """Make a pipeline live. Unforced, 409 unless it passes the gate against the live one.

        Both need a run on today's documents and questions.
        """
        pipeline = get_object_or_404(self.product(product).pipelines, slug=slug)
        promote(self.actor, pipeline, **self.valid(shapes.PromoteSerializer))
        return Response(shapes.LivePipelineSerializer(pipeline).data)


class RollbackView(ApiView):
    roles = {"POST": Role.ADMIN}

    @extend_schema(request=None, responses=shapes.LivePipelineSerializer)
    def post(self, request: Request, product: str) -> Response:
        """Undo the last change of the live pipeline, without the gate. 409 if there is none."""
        return Response(shapes.LivePipelineSerializer(roll_back(self.actor, self.product(product))).data)


urlpatterns = [
    path("runs/<uuid:run_id>/comparison", ComparisonView.as_view(), name="run-comparison"),
    path("products/<slug:product>/baseline", BaselineView.as_view(), name="baseline"),
    path("products/<slug:product>/pipelines/<slug:slug>/promote", PromoteView.as_view(), name="promote"),
    path("products/<slug:product>/rollback", RollbackView.as_view(), name="rollback"),
]
