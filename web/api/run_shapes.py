"""What the run routes take and give. Replies are built by `evaluation.runs.describing`."""

from typing import Any

from django.core.exceptions import ValidationError as DjangoValidationError
from django.utils.translation import gettext as _
from drf_spectacular.utils import extend_schema_field
from rest_framework import serializers
from rest_framework.fields import get_error_detail

from evaluation.grading.reading import Cause
from evaluation.runs.models import Level, Phase, QuestionSource, Status, Trigger
from evaluation.scoring.diagnosis import Diagnosis
from pipelines.kinds import Kind
from questions.parsing import spec_from_json
from questions.spec import QuestionSpec
from tenants.quotas import check_quota
from web.api.graders import VerdictSerializer


def _one_of(values: Any, **options: Any) -> serializers.CharField:
    return serializers.CharField(help_text=" | ".join(f"`{value}`" for value in values), **options)


@extend_schema_field({"type": "array", "items": {"type": "object"}})
class QuestionsField(serializers.Field):
    def __init__(self) -> None:
        text = "Questions to score in place of the stored ones, which stay as they are."
        super().__init__(required=False, allow_null=True, help_text=text)

    def to_internal_value(self, data: Any) -> list[QuestionSpec]:
        if not isinstance(data, list):
            raise serializers.ValidationError(_("Expected a list."))
        check_quota("questions", len(data))
        specs: dict[str, QuestionSpec] = {}
        for index, item in enumerate(data):
            try:
                spec = spec_from_json(item)
                if specs.setdefault(spec.key, spec) is not spec:
                    raise DjangoValidationError(_("The id “%(id)s” is used twice.") % {"id": spec.key})
            except DjangoValidationError as error:
                raise serializers.ValidationError({str(index): get_error_detail(error)}) from None
        return list(specs.values())


class StartSerializer(serializers.Serializer):
    product = serializers.CharField(required=False, allow_null=True)
    pipeline = serializers.CharField(required=False, allow_null=True, help_text="By default the live one.")
    include_generation = serializers.BooleanField(default=False)
    questions = QuestionsField()


class SubmittedPassageSerializer(serializers.Serializer):
    document = serializers.CharField(required=False, allow_null=True)
    chunk_id = serializers.CharField(required=False, allow_null=True)
    text = serializers.CharField(required=False, allow_null=True)
    score = serializers.FloatField(required=False, allow_null=True)
    pages = serializers.ListField(child=serializers.IntegerField(min_value=1), required=False)


class SubmittedResultSerializer(serializers.Serializer):
    question_id = serializers.CharField()
    retrieved = SubmittedPassageSerializer(many=True, help_text="Best first.")
    answer = serializers.CharField(required=False, allow_null=True)
    tool_calls = serializers.ListField(child=serializers.DictField(), required=False)
    seconds = serializers.FloatField(required=False)
    error = serializers.CharField(required=False, allow_null=True, help_text="Why there is no result.")


@extend_schema_field(SubmittedResultSerializer(many=True))
class SubmittedResultsField(serializers.Field):
    def to_internal_value(self, data: Any) -> Any:
        """`evaluation.runs.submitted` checks them, for the API and the admin alike."""
        return data


class SubmissionSerializer(serializers.Serializer):
    pipeline = serializers.CharField(help_text="A slug. The pipeline is created on first use.")
    results = SubmittedResultsField()
    include_generation = serializers.BooleanField(default=False)
    commit = serializers.CharField(max_length=200, required=False, allow_blank=True, allow_null=True)
    live = serializers.BooleanField(default=False)
    questions = QuestionsField()


class ProductQuery(serializers.Serializer):
    product = serializers.CharField(required=False, help_text="May be left out while there is only one.")


class TrendQuery(ProductQuery):
    limit = serializers.IntegerField(min_value=1, required=False, help_text="Default and maximum: 20.")


class RunsQuery(serializers.Serializer):
    product = serializers.CharField(required=False)
    pipeline = serializers.CharField(required=False)
    commit = serializers.CharField(required=False)
    status = serializers.ChoiceField(Status.values, required=False)
    live = serializers.BooleanField(required=False)


class ResultsQuery(serializers.Serializer):
    diagnosis = serializers.ChoiceField(
        [each.value for each in (*Diagnosis, Cause.GENERATION)], required=False
    )
    order = serializers.ChoiceField(["asked", "worst"], default="asked")


class RunProgressSerializer(serializers.Serializer):
    done = serializers.IntegerField()
    total = serializers.IntegerField()


class RunSerializer(serializers.Serializer):
    run_id = serializers.UUIDField()
    product = serializers.CharField()
    pipeline = serializers.CharField()
    pipeline_kind = _one_of(Kind.values)
    trigger = _one_of(Trigger.values)
    status = _one_of(Status.values)
    phase = _one_of(Phase.values, allow_null=True)
    progress = RunProgressSerializer()
    error = serializers.CharField(allow_null=True)
    live = serializers.BooleanField()
    commit = serializers.CharField(allow_null=True)
    question_source = _one_of(QuestionSource.values)
    corpus_version = serializers.IntegerField()
    question_count = serializers.IntegerField()
    scored_count = serializers.IntegerField()
    error_count = serializers.IntegerField()
    metrics = serializers.DictField(child=serializers.FloatField(), allow_null=True)
    intervals = serializers.DictField(
        child=serializers.ListField(child=serializers.FloatField()), allow_null=True
    )
    diagnoses = serializers.DictField(child=serializers.IntegerField())
    thresholds = serializers.DictField(allow_null=True)
    alert_level = _one_of(Level.values, allow_null=True)
    include_generation = serializers.BooleanField()
    grader_metrics = serializers.DictField()
    grading_error = serializers.CharField(allow_null=True)
    details_trimmed = serializers.BooleanField()
    created_at = serializers.DateTimeField()
    started_at = serializers.DateTimeField(allow_null=True)
    published_at = serializers.DateTimeField(allow_null=True)
    finished_at = serializers.DateTimeField(allow_null=True)


class LatestRunSerializer(RunSerializer):
    alert_level = serializers.CharField(help_text="The product's level under today's thresholds.")
    run_alert_level = serializers.CharField(help_text="The level that the run had when it was published.")
    stale = serializers.BooleanField()
    last_failure = RunSerializer(allow_null=True)


class TrendSerializer(serializers.Serializer):
    runs = RunSerializer(many=True)


class BreakdownRowSerializer(serializers.Serializer):
    name = serializers.CharField()
    questions = serializers.IntegerField()
    missed = serializers.IntegerField()
    diagnoses = serializers.DictField(child=serializers.IntegerField())


class RunDetailSerializer(RunSerializer):
    pipeline_config = serializers.DictField()
    model_revisions = serializers.DictField()
    by_tag = BreakdownRowSerializer(many=True)
    by_document = BreakdownRowSerializer(many=True)


class RetrievedPassageSerializer(SubmittedPassageSerializer):
    candidate_rank = serializers.IntegerField(allow_null=True, help_text="Its rank before the ranker.")


class FoundEvidenceSerializer(serializers.Serializer):
    document = serializers.CharField(allow_null=True)
    quote = serializers.CharField(allow_null=True)
    chunk_id = serializers.CharField(allow_null=True)
    page = serializers.IntegerField(allow_null=True)
    grade = serializers.IntegerField()
    rank = serializers.IntegerField(allow_null=True)
    candidate_rank = serializers.IntegerField(allow_null=True)
    diagnosis = _one_of(Diagnosis, allow_null=True)
    matched_by = _one_of(["quote", "chunk_id", "document"], allow_null=True)


class GradeSerializer(VerdictSerializer):
    grader = serializers.CharField()
    version = serializers.CharField()


class ResultSerializer(serializers.Serializer):
    question_id = serializers.CharField()
    question = serializers.CharField()
    scored = serializers.BooleanField()
    error = serializers.CharField(allow_null=True)
    rank = serializers.IntegerField(allow_null=True)
    diagnosis = _one_of([*Diagnosis, Cause.GENERATION], allow_null=True)
    answer_diagnosis = _one_of(Cause.values, allow_null=True)
    scores = serializers.DictField(child=serializers.FloatField(), allow_null=True)
    evidence = FoundEvidenceSerializer(many=True)
    retrieved = RetrievedPassageSerializer(many=True)
    answer = serializers.CharField(allow_null=True)
    tool_calls = serializers.ListField(child=serializers.DictField())
    seconds = serializers.FloatField()
    grades = GradeSerializer(many=True)
