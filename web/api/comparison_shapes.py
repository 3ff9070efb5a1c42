"""What the comparison routes take and give. Replies are built by `evaluation.comparison.describing`."""

from rest_framework import serializers


class BaselineQuery(serializers.Serializer):
    baseline = serializers.UUIDField(
        required=False, help_text="By default the product's pinned run, else the live run before this one."
    )


class PinSerializer(serializers.Serializer):
    run_id = serializers.UUIDField()


class PromoteSerializer(serializers.Serializer):
    force = serializers.BooleanField(default=False, help_text="Promote without asking the gate.")


class LivePipelineSerializer(serializers.Serializer):
    slug = serializers.CharField()
    kind = serializers.CharField()
    live = serializers.BooleanField()


class DifferenceSerializer(serializers.Serializer):
    baseline = serializers.FloatField()
    candidate = serializers.FloatField()
    difference = serializers.FloatField()
    interval = serializers.ListField(child=serializers.FloatField(), help_text="Of the difference, 95%.")
    p_value = serializers.FloatField()
    significant = serializers.BooleanField()


class ComparedGraderSerializer(serializers.Serializer):
    name = serializers.CharField()
    failed = serializers.IntegerField()
    judged = serializers.IntegerField()
    errors = serializers.IntegerField()  # type: ignore[assignment]
    threshold = serializers.FloatField(allow_null=True)
    version_changed = serializers.BooleanField()
    compared = serializers.IntegerField()
    failure_rate = DifferenceSerializer(allow_null=True)


class SuspectSerializer(serializers.Serializer):
    document = serializers.CharField()
    harm = serializers.CharField(help_text="`new` | `grew` | `rewritten` | `removed`")


class CulpritSerializer(SuspectSerializer):
    broke = serializers.IntegerField()
    lowered = serializers.IntegerField()


class MoveSerializer(serializers.Serializer):
    question_id = serializers.CharField()
    baseline_rank = serializers.IntegerField(allow_null=True)
    rank = serializers.IntegerField(allow_null=True)


class RegressionSerializer(MoveSerializer):
    broke = serializers.BooleanField(help_text="The right passage left the top 5.")
    displaced_by = serializers.ListField(child=serializers.CharField())
    cause = SuspectSerializer(allow_null=True)


class ImprovementSerializer(MoveSerializer):
    fixed = serializers.BooleanField(help_text="The right passage entered the top 5.")


class ComparisonSerializer(serializers.Serializer):
    run_id = serializers.UUIDField()
    baseline_run_id = serializers.UUIDField(allow_null=True)
    verdict = serializers.CharField(help_text="`pass` | `fail` | `inconclusive`")
    reasons = serializers.ListField(child=serializers.CharField())
    gate = serializers.DictField()
    conclusion = serializers.CharField(
        allow_null=True, help_text="`better` | `worse` | `mixed` | `identical` | `equivalent` | `too_few`"
    )
    summary = serializers.CharField(allow_null=True)
    cause = serializers.CharField(allow_null=True)
    compared = serializers.IntegerField()
    left_out = serializers.IntegerField()
    changed = serializers.ListField(child=serializers.CharField())
    changed_documents = serializers.ListField(child=serializers.CharField())
    document_changes = serializers.DictField(child=serializers.ListField(child=serializers.CharField()))
    question_changes = serializers.DictField(child=serializers.IntegerField())
    metrics = serializers.DictField(child=DifferenceSerializer())
    graders = serializers.DictField(child=ComparedGraderSerializer())
    culprits = CulpritSerializer(many=True)
    regressed = RegressionSerializer(many=True)
    improved = ImprovementSerializer(many=True)
