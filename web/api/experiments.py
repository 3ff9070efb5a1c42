"""Experiments, their variants' answers, and promoting a variant."""

from django.shortcuts import get_object_or_404
from django.urls import path
from django.utils.translation import gettext as _
from drf_spectacular.utils import extend_schema
from rest_framework.exceptions import ValidationError
from rest_framework.request import Request
from rest_framework.response import Response

from accounts.roles import Role
from evaluation.experiments.answers import questions_of, side_by_side
from evaluation.experiments.describing import describe_answers, describe_experiment, describe_standings
from evaluation.experiments.models import Experiment
from evaluation.experiments.promoting import promote_variant
from evaluation.experiments.starting import (
    cancel_experiment,
    delete_experiment,
    rename_experiment,
    start_experiment,
)
from web.api import experiment_shapes as shapes
from web.api.base import ApiView
from web.api.comparison_shapes import LivePipelineSerializer, PromoteSerializer


class ExperimentApiView(ApiView):
    def experiment(self, product: str, pk: int) -> Experiment:
        return get_object_or_404(Experiment.with_progress(), product=self.product(product), pk=pk)


class ExperimentsView(ExperimentApiView):
    roles = {"GET": Role.VIEWER, "POST": Role.EDITOR}

    @extend_schema(operation_id="experiments_list", responses=shapes.ExperimentSerializer(many=True))
    def get(self, request: Request, product: str) -> Response:
        """Newest first."""
        rows = self.page(Experiment.with_progress().filter(product=self.product(product)))
        return self.get_paginated_response([describe_experiment(each) for each in rows])

    @extend_schema(request=shapes.NewExperimentSerializer, responses={202: shapes.StandingsSerializer})
    def post(self, request: Request, product: str) -> Response:
        """Try every combination of the grid against the live pipeline, which stays as it is."""
        found = self.product(product)
        data = self.valid(shapes.NewExperimentSerializer)
        saved = list(found.pipelines.filter(slug__in=data["pipelines"]))
        if unknown := set(data["pipelines"]) - {pipeline.slug for pipeline in saved}:
            raise ValidationError({"pipelines": _("There is no pipeline %(slug)s.") % {"slug": min(unknown)}})
        experiment = start_experiment(self.actor, found, **data | {"pipelines": saved})
        return Response(describe_standings(self.experiment(product, experiment.pk)), status=202)


class ExperimentView(ExperimentApiView):
    roles = {"GET": Role.VIEWER, "PATCH": Role.EDITOR, "DELETE": Role.EDITOR}

    @extend_schema(responses=shapes.StandingsSerializer)
    def get(self, request: Request, product: str, pk: int) -> Response:
        """Progress, the variants so far, and at the end the recommendation."""
        return Response(describe_standings(self.experiment(product, pk)))

    @extend_schema(request=shapes.ExperimentNameSerializer, responses=shapes.StandingsSerializer)
    def patch(self, request: Request, product: str, pk: int) -> Response:
        """Rename it."""
        experiment = self.experiment(product, pk)
        if name := self.valid(
            shapes.ExperimentNameSerializer, partial=True, echoed=shapes.StandingsSerializer
        ):
            rename_experiment(self.actor, experiment, **name)
        return Response(describe_standings(experiment))

    @extend_schema(responses={204: None})
    def delete(self, request: Request, product: str, pk: int) -> Response:
        """Cancel and delete it. Its runs stay."""
        delete_experiment(self.actor, self.experiment(product, pk))
        return Response(status=204)


class CancelExperimentView(ExperimentApiView):
    roles = {"POST": Role.EDITOR}

    @extend_schema(request=None, responses=shapes.StandingsSerializer)
    def post(self, request: Request, product: str, pk: int) -> Response:
        """409 once it has ended."""
        experiment = self.experiment(product, pk)
        cancel_experiment(self.actor, experiment)
        return Response(describe_standings(experiment))


class AnswersView(ExperimentApiView):
    roles = {"GET": Role.VIEWER}

    @extend_schema(responses=shapes.AnsweredQuestionSerializer(many=True))
    def get(self, request: Request, product: str, pk: int) -> Response:
        """Each question with every variant's answer, those with most failed checks first."""
        variants = list(self.experiment(product, pk).variants.all())
        versions = self.page(questions_of(variants))
        return self.get_paginated_response(
            [describe_answers(each) for each in side_by_side(versions, variants)]
        )


class PromoteVariantView(ExperimentApiView):
    roles = {"POST": Role.ADMIN}

    @extend_schema(request=PromoteSerializer, responses=LivePipelineSerializer)
    def post(self, request: Request, product: str, pk: int, number: int) -> Response:
        """Save a variant as a pipeline and make it live. Unforced, 409 unless it passes the gate."""
        variant = get_object_or_404(self.experiment(product, pk).variants, number=number)
        pipeline = promote_variant(self.actor, variant, **self.valid(PromoteSerializer))
        return Response(LivePipelineSerializer(pipeline).data)


ONE = "products/<slug:product>/experiments/<int:pk>"
urlpatterns = [
    path("products/<slug:product>/experiments", ExperimentsView.as_view(), name="experiments"),
    path(ONE, ExperimentView.as_view(), name="experiment"),
    path(f"{ONE}/cancel", CancelExperimentView.as_view(), name="experiment-cancel"),
    path(f"{ONE}/answers", AnswersView.as_view(), name="experiment-answers"),
    path(f"{ONE}/variants/<int:number>/promote", PromoteVariantView.as_view(), name="variant-promote"),
]
