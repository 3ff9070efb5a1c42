"""What the experiment routes take and give. Replies are built by `evaluation.experiments.describing`."""

from typing import Any

from rest_framework import serializers

from evaluation.experiments.grid import AXES, MAX_VARIANTS
from web.api.comparison_shapes import DifferenceSerializer
from web.api.run_shapes import RunProgressSerializer


class NewExperimentSerializer(serializers.Serializer):
    name = serializers.CharField(max_length=200, default="", allow_blank=True)
    grid = serializers.DictField(
        child=serializers.ListField(),
        default=dict,
        help_text=f"Lists of values for any of: {', '.join(AXES)}. The rest keep their live value.",
    )
    pipelines = serializers.ListField(
        child=serializers.SlugField(),
        default=list,
        max_length=MAX_VARIANTS,
        help_text="Saved ones to try too.",
    )
    include_generation = serializers.BooleanField(default=False)


class ExperimentNameSerializer(serializers.Serializer):
    name = serializers.CharField(max_length=200, allow_blank=True)


class ExperimentSerializer(serializers.Serializer):
    id = serializers.IntegerField()
    name = serializers.CharField()
    product = serializers.CharField()
    status = serializers.CharField(help_text="`running` | `completed` | `cancelled`")
    progress = RunProgressSerializer()
    corpus_version = serializers.IntegerField()
    question_count = serializers.IntegerField()
    include_generation = serializers.BooleanField()
    created_at = serializers.DateTimeField()
    finished_at = serializers.DateTimeField(allow_null=True)


class LeadSerializer(DifferenceSerializer):
    corrected_p_value = serializers.FloatField(help_text="For the number tried; it decides `significant`.")


class VariantSerializer(serializers.Serializer):
    number = serializers.IntegerField(help_text="0 is the reference.")
    label: Any = serializers.CharField()
    kind = serializers.CharField()
    config = serializers.DictField()
    run_id = serializers.UUIDField(allow_null=True)
    status = serializers.CharField(help_text="As for a run.")
    error = serializers.CharField(allow_null=True)
    metrics = serializers.DictField(child=serializers.FloatField(), allow_null=True)
    intervals = serializers.DictField(allow_null=True)
    grader_metrics = serializers.DictField()
    quality = serializers.FloatField(allow_null=True, help_text="The mean of Recall@5 and MRR.")
    seconds = serializers.FloatField(allow_null=True, help_text="For one question, with nothing reused.")
    characters = serializers.FloatField(allow_null=True, help_text="In the top five passages together.")
    efficient = serializers.BooleanField(help_text="Not below the reference, nor matched with less text.")
    compared = serializers.IntegerField()
    leads = serializers.DictField(
        child=LeadSerializer(),
        help_text="Over the reference: `search` (quality) and `answers` (share passed).",
    )


class StandingsSerializer(ExperimentSerializer):
    recommended = serializers.IntegerField(allow_null=True, help_text="A variant's number.")
    advice = serializers.CharField()
    variants = VariantSerializer(many=True, help_text="Best first.")


class VariantAnswerSerializer(serializers.Serializer):
    variant = serializers.IntegerField()
    answer = serializers.CharField(allow_null=True)
    failed = serializers.ListField(child=serializers.DictField(child=serializers.CharField()))


class AnsweredQuestionSerializer(serializers.Serializer):
    question_id = serializers.CharField()
    question = serializers.CharField()
    answers = VariantAnswerSerializer(many=True)
