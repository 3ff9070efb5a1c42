"""What grading will cost, and what it has cost and found."""

from uuid import UUID

from django.http import Http404
from django.shortcuts import get_object_or_404
from django.urls import path
from django.utils.translation import gettext as _
from drf_spectacular.utils import extend_schema
from rest_framework import serializers
from rest_framework.request import Request
from rest_framework.response import Response

from accounts.roles import Role
from evaluation.grading.estimating import estimate_run
from evaluation.grading.reading import overview
from evaluation.runs.models import Run
from settings_app.claude.ledger import spent_this_month
from settings_app.models import TenantSettings
from web.api.base import ApiView

_DOLLARS = "In US dollars."


class EstimateQuery(serializers.Serializer):
    pipeline = serializers.SlugField(required=False, help_text="By default the live one.")


class GradingEstimateSerializer(serializers.Serializer):
    calls = serializers.IntegerField()
    input_tokens = serializers.IntegerField()
    output_tokens = serializers.IntegerField()
    cost = serializers.FloatField(help_text=_DOLLARS)
    budget_left = serializers.FloatField(help_text=_DOLLARS)
    within_budget = serializers.BooleanField()


class ClaudeUsageSerializer(serializers.Serializer):
    calls = serializers.IntegerField()
    input_tokens = serializers.IntegerField()
    cache_write_tokens = serializers.IntegerField()
    cache_read_tokens = serializers.IntegerField()
    output_tokens = serializers.IntegerField()
    cost = serializers.FloatField(help_text=_DOLLARS)


class GradingSerializer(serializers.Serializer):
    graded = serializers.IntegerField(help_text="How many questions are done.")
    grader_metrics = serializers.DictField(source="figures", help_text="So far, while grading goes on.")
    answer_diagnoses = serializers.DictField(source="causes", child=serializers.IntegerField())
    generator_model = serializers.CharField(source="grading.generator_model", allow_blank=True)
    prompt_version = serializers.CharField(source="grading.prompt_version", allow_blank=True)
    judge_model = serializers.CharField(source="grading.judge_model", allow_blank=True)
    usage = ClaudeUsageSerializer()


class BudgetSerializer(serializers.Serializer):
    budget = serializers.FloatField(help_text=_DOLLARS)
    spent = serializers.FloatField(help_text=_DOLLARS)


class EstimateView(ApiView):
    roles = {"GET": Role.VIEWER}

    @extend_schema(parameters=[EstimateQuery], responses=GradingEstimateSerializer)
    def get(self, request: Request, product: str) -> Response:
        """The probable cost of a run with `include_generation`, if no stored reply can be used."""
        slug = self.valid_query(EstimateQuery).get("pipeline")
        pipelines = self.product(product).pipelines
        pipeline = get_object_or_404(pipelines.filter(slug=slug) if slug else pipelines.filter(live=True))
        return Response(GradingEstimateSerializer(estimate_run(pipeline)).data)


class GradingView(ApiView):
    roles = {"GET": Role.VIEWER}

    @extend_schema(responses=GradingSerializer)
    def get(self, request: Request, run_id: UUID) -> Response:
        """Progress, figures, models, tokens and cost. 404 until grading has begun."""
        found = overview(get_object_or_404(Run, pk=run_id))
        if found is None:
            raise Http404(_("This run's answers have not been graded."))
        return Response(GradingSerializer(found).data)


class BudgetView(ApiView):
    roles = {"GET": Role.VIEWER}

    @extend_schema(responses=BudgetSerializer)
    def get(self, request: Request) -> Response:
        """This month's budget for Claude. Calls in progress count at the most that they can cost."""
        budget = {"budget": TenantSettings.load().eval_monthly_budget, "spent": spent_this_month()}
        return Response(BudgetSerializer(budget).data)


urlpatterns = [
    path("budget", BudgetView.as_view(), name="budget"),
    path("products/<slug:product>/grading-estimate", EstimateView.as_view(), name="grading-estimate"),
    path("runs/<uuid:run_id>/grading", GradingView.as_view(), name="run-grading"),
]
