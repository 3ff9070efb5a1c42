"""Runs, their results, and submissions."""

from uuid import UUID

from django.shortcuts import get_object_or_404
from django.urls import path
from drf_spectacular.utils import extend_schema
from rest_framework.request import Request
from rest_framework.response import Response

from accounts.roles import Role
from evaluation.grading.reading import add_grades, with_diagnosis
from evaluation.runs.cancelling import cancel_run
from evaluation.runs.describing import describe_results, describe_run
from evaluation.runs.models import WORST_FIRST, Breakdown, Run
from evaluation.runs.submitting import submit
from web.api import run_shapes as shapes
from web.api.base import ApiView


class RunsView(ApiView):
    roles = {"GET": Role.VIEWER}

    @extend_schema(
        operation_id="runs_list", parameters=[shapes.RunsQuery], responses=shapes.RunSerializer(many=True)
    )
    def get(self, request: Request) -> Response:
        """All runs, newest first."""
        filters = self.valid_query(shapes.RunsQuery)
        if "product" in filters:
            filters["product"] = self.product(filters["product"])
        if "pipeline" in filters:
            filters["pipeline_slug"] = filters.pop("pipeline")
        runs = Run.objects.filter(**filters).select_related("product").order_by("-created_at", "pk")
        return self.get_paginated_response([describe_run(run) for run in self.page(runs)])


class RunView(ApiView):
    roles = {"GET": Role.VIEWER}

    @extend_schema(responses=shapes.RunDetailSerializer)
    def get(self, request: Request, run_id: UUID) -> Response:
        """A run with its configuration, and its diagnoses by tag and by document."""
        run = get_object_or_404(Run, pk=run_id)
        breakdown = Breakdown.objects.filter(run=run).first() or Breakdown()
        details = {
            "pipeline_config": run.pipeline_config,
            "model_revisions": run.model_revisions,
            "by_tag": breakdown.tags,
            "by_document": breakdown.documents,
        }
        return Response(describe_run(run) | details)


class CancelView(ApiView):
    roles = {"POST": Role.EDITOR}

    @extend_schema(request=None, responses=shapes.RunSerializer)
    def post(self, request: Request, run_id: UUID) -> Response:
        """Cancel a run, or only its grading once retrieval is scored. 409 once it has ended."""
        return Response(describe_run(cancel_run(self.actor, get_object_or_404(Run, pk=run_id))))


class ResultsView(ApiView):
    roles = {"GET": Role.VIEWER}

    @extend_schema(parameters=[shapes.ResultsQuery], responses=shapes.ResultSerializer(many=True))
    def get(self, request: Request, run_id: UUID) -> Response:
        """One result for each question."""
        run = get_object_or_404(Run, pk=run_id)
        filters = self.valid_query(shapes.ResultsQuery)
        order = WORST_FIRST if filters["order"] == "worst" else ("pk",)
        rows = with_diagnosis(run, filters["diagnosis"]) if "diagnosis" in filters else run.results
        results = self.page(rows.select_related("version").order_by(*order))
        described = describe_results(results)
        add_grades(results, described)
        return self.get_paginated_response(described)


class SubmissionsView(ApiView):
    roles = {"POST": Role.EDITOR}

    @extend_schema(request=shapes.SubmissionSerializer, responses={202: shapes.RunSerializer})
    def post(self, request: Request, product: str) -> Response:
        """Score results that were computed elsewhere. Any number of submissions can run at once."""
        found = self.product(product)
        data = self.valid(shapes.SubmissionSerializer)
        run = submit(
            self.actor,
            found,
            data["pipeline"],
            data["results"],
            include_generation=data["include_generation"],
            commit=data.get("commit") or "",
            live=data["live"],
            specs=data.get("questions"),
        )
        return Response(describe_run(run), status=202)


urlpatterns = [
    path("runs", RunsView.as_view(), name="runs"),
    path("runs/<uuid:run_id>", RunView.as_view(), name="run"),
    path("runs/<uuid:run_id>/cancel", CancelView.as_view(), name="run-cancel"),
    path("runs/<uuid:run_id>/results", ResultsView.as_view(), name="run-results"),
    path("products/<slug:product>/submissions", SubmissionsView.as_view(), name="submissions"),
]
