"""The review queue, labels, and how well judges agree with them."""

from typing import Any
from uuid import UUID

from django.shortcuts import get_object_or_404
from django.urls import path
from drf_spectacular.utils import extend_schema
from rest_framework import serializers
from rest_framework.parsers import MultiPartParser
from rest_framework.request import Request
from rest_framework.response import Response

from accounts.roles import Role
from evaluation.grading.samples import samples_of
from evaluation.review.calibration import calibrate, calibrate_run
from evaluation.review.importing import import_labels
from evaluation.review.labelling import MAX_NOTE, Opinion, delete_label, failure_kinds, save_labels
from evaluation.review.models import Label
from evaluation.review.queue import waiting
from evaluation.runs.models import Run
from graders.models import GraderVersion
from settings_app.models import TenantSettings
from web.api.base import ApiView


def _interval(**kwargs: Any) -> serializers.ListField:
    return serializers.ListField(child=serializers.FloatField(), **kwargs)


class ReviewQuery(serializers.Serializer):
    grader = serializers.SlugField(required=False)


class ReviewItemSerializer(serializers.Serializer):
    run_id = serializers.UUIDField()
    question_id = serializers.CharField()
    grader = serializers.CharField()
    question = serializers.CharField(source="sample.question")
    answerable = serializers.BooleanField(source="sample.answerable")
    reference_answer = serializers.CharField(source="sample.reference", allow_null=True)
    record = serializers.DictField(source="sample.record", allow_null=True)
    passages = serializers.ListField(source="sample.passages", child=serializers.CharField())
    tool_calls = serializers.ListField(source="sample.tool_calls", child=serializers.DictField())
    answer = serializers.CharField(source="sample.answer", allow_blank=True)


class OpinionSerializer(serializers.Serializer):
    question_id = serializers.CharField()
    grader = serializers.CharField()
    failed = serializers.BooleanField(required=False, allow_null=True)
    score = serializers.IntegerField(min_value=0, max_value=5, required=False, allow_null=True)
    note = serializers.CharField(max_length=MAX_NOTE, required=False, allow_blank=True)


class LabelSerializer(serializers.ModelSerializer):
    question_id = serializers.CharField(source="question_key")

    class Meta:
        model = Label
        fields = ("id", "question_id", "grader", "failed", "score", "note", "reviewer", "created_at")


class LabelFileSerializer(serializers.Serializer):
    file = serializers.FileField()


class ImportedLabelsSerializer(serializers.Serializer):
    saved = serializers.IntegerField()


class FailureKindSerializer(serializers.Serializer):
    note = serializers.CharField()
    answers = serializers.IntegerField()


class ShareSerializer(serializers.Serializer):
    rate = serializers.FloatField(allow_null=True)
    interval = _interval(allow_null=True)
    count = serializers.IntegerField()
    total = serializers.IntegerField()


class DisagreementSerializer(serializers.Serializer):
    person = LabelSerializer(source="label")
    judge_failed = serializers.BooleanField(source="failed")
    judge_score = serializers.FloatField(source="score", allow_null=True)


class TrustSerializer(serializers.Serializer):
    grader = serializers.CharField(source="version.slug")
    version = serializers.CharField(source="version.digest")
    number = serializers.IntegerField(source="version.number")
    labels = serializers.IntegerField(source="confusion.total")
    kappa = serializers.FloatField(allow_null=True)
    trusted = serializers.BooleanField()


class CalibrationSerializer(TrustSerializer):
    weighted = serializers.BooleanField(help_text="Whether kappa is weighted, on scores from 0 to 5.")
    examples_left_out = serializers.IntegerField()
    agreement = ShareSerializer()
    true_positive_rate = ShareSerializer(
        help_text="Of the answers that people failed, those the judge failed."
    )
    true_negative_rate = ShareSerializer()
    disagreements = DisagreementSerializer(many=True)


class CorrectedSerializer(serializers.Serializer):
    rate = serializers.FloatField()
    interval = _interval()
    method = serializers.CharField(help_text="`same_run` or `rogan_gladen`.")
    labels = serializers.IntegerField()


class RunCalibrationSerializer(serializers.Serializer):
    judge = TrustSerializer(source="calibration")
    failure_rate = serializers.FloatField()
    corrected = CorrectedSerializer(allow_null=True, help_text="Null unless the judge is better than chance.")


class QueueView(ApiView):
    roles = {"GET": Role.VIEWER}

    @extend_schema(parameters=[ReviewQuery], responses=ReviewItemSerializer(many=True))
    def get(self, request: Request, product: str) -> Response:
        """The drawn answers that still need a label, without the judge's verdict."""
        queue = waiting(self.product(product)).filter(**self.valid_query(ReviewQuery))
        grades = self.page(queue.select_related("result__version"))
        samples = samples_of([grade.result for grade in grades])
        items = [
            {
                "run_id": g.result.run_id,
                "question_id": g.result.key,
                "grader": g.grader,
                "sample": samples[g.result_id],
            }
            for g in grades
        ]
        return self.get_paginated_response(ReviewItemSerializer(items, many=True).data)


class RunLabelsView(ApiView):
    roles = {"POST": Role.EDITOR}

    @extend_schema(request=OpinionSerializer, responses={201: LabelSerializer})
    def post(self, request: Request, run_id: UUID) -> Response:
        """Label one answer of this run with `failed` or, for a rubric, `score`."""
        run = get_object_or_404(Run, pk=run_id)
        opinion = Opinion(**self.valid(OpinionSerializer, echoed=LabelSerializer))
        [label] = save_labels(self.actor, run, [opinion])
        return Response(LabelSerializer(label).data, status=201)


class LabelImportView(ApiView):
    roles = {"POST": Role.EDITOR}
    parser_classes = [MultiPartParser]

    @extend_schema(request=LabelFileSerializer, responses=ImportedLabelsSerializer)
    def post(self, request: Request, run_id: UUID) -> Response:
        """CSV, XLSX, JSON or JSON Lines. 400 with `errors` by row, and nothing saved."""
        run = get_object_or_404(Run, pk=run_id)
        return Response({"saved": import_labels(self.actor, run, self.valid(LabelFileSerializer)["file"])})


class LabelsView(ApiView):
    roles = {"GET": Role.VIEWER}

    @extend_schema(parameters=[ReviewQuery], responses=LabelSerializer(many=True))
    def get(self, request: Request, product: str) -> Response:
        labels = Label.objects.filter(product=self.product(product), **self.valid_query(ReviewQuery))
        return self.listed(LabelSerializer, labels.order_by("pk"))


class LabelView(ApiView):
    roles = {"DELETE": Role.EDITOR}

    @extend_schema(responses={204: None})
    def delete(self, request: Request, product: str, id: int) -> Response:
        delete_label(self.actor, get_object_or_404(Label, product=self.product(product), pk=id))
        return Response(status=204)


class FailureKindsView(ApiView):
    roles = {"GET": Role.VIEWER}

    @extend_schema(responses=FailureKindSerializer(many=True))
    def get(self, request: Request, product: str) -> Response:
        """The tally of the reviewers' notes."""
        kinds = [{"note": note, "answers": count} for note, count in failure_kinds(self.product(product))]
        return self.get_paginated_response(self.page(kinds))


class CalibrationView(ApiView):
    roles = {"GET": Role.VIEWER}

    @extend_schema(responses=CalibrationSerializer(many=True))
    def get(self, request: Request, product: str, slug: str) -> Response:
        """One entry for each of a judge's versions, newest first."""
        versions = GraderVersion.objects.filter(product=self.product(product), slug=slug).exclude(model="")
        settings = TenantSettings.load()
        found = [calibrate(each, settings) for each in self.page(versions.order_by("-number"))]
        return self.get_paginated_response(CalibrationSerializer(found, many=True).data)


class RunCalibrationView(ApiView):
    roles = {"GET": Role.VIEWER}

    @extend_schema(responses=RunCalibrationSerializer(many=True))
    def get(self, request: Request, run_id: UUID) -> Response:
        """Each judge's raw and corrected failure rate, by today's labels."""
        return self.listed(
            RunCalibrationSerializer, list(calibrate_run(get_object_or_404(Run, pk=run_id)).values())
        )


_PRODUCT = "products/<slug:product>"
urlpatterns = [
    path(f"{_PRODUCT}/review-queue", QueueView.as_view(), name="review-queue"),
    path(f"{_PRODUCT}/labels", LabelsView.as_view(), name="labels"),
    path(f"{_PRODUCT}/labels/<int:id>", LabelView.as_view(), name="label"),
    path(f"{_PRODUCT}/failure-kinds", FailureKindsView.as_view(), name="failure-kinds"),
    path(f"{_PRODUCT}/graders/<slug:slug>/calibration", CalibrationView.as_view(), name="calibration"),
    path("runs/<uuid:run_id>/labels", RunLabelsView.as_view(), name="run-labels"),
    path("runs/<uuid:run_id>/labels/import", LabelImportView.as_view(), name="label-import"),
    path("runs/<uuid:run_id>/calibration", RunCalibrationView.as_view(), name="run-calibration"),
]
