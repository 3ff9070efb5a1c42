"""The shapes of questions in requests and replies. `questions.parsing` holds the rules for their values."""

from typing import Any

from rest_framework import serializers

from questions.editing import Saved
from questions.models import Question


class EvidenceSerializer(serializers.Serializer):
    """Needs at least one of `document`, `quote` and `chunk_id`."""

    document = serializers.CharField(required=False, allow_null=True)
    quote = serializers.CharField(required=False, allow_null=True)
    chunk_id = serializers.CharField(required=False, allow_null=True)
    page = serializers.IntegerField(required=False, allow_null=True, min_value=1)
    grade = serializers.IntegerField(default=1, min_value=0)


class QuestionContentSerializer(serializers.Serializer):
    id = serializers.CharField(required=False, help_text="Made from the text if left out.")
    question = serializers.CharField()
    evidence = EvidenceSerializer(many=True, required=False)
    reference_answer = serializers.CharField(required=False, allow_null=True)
    tags = serializers.ListField(child=serializers.CharField(), required=False)
    active = serializers.BooleanField(required=False)
    answerable = serializers.BooleanField(required=False)
    record = serializers.DictField(required=False, allow_null=True)


class QuestionChangeSerializer(QuestionContentSerializer):
    revision = serializers.IntegerField(
        required=False, help_text="The revision that you read. The reply is 409 if it is no longer current."
    )


class RecentRankSerializer(serializers.Serializer):
    run_id = serializers.UUIDField()
    scored = serializers.BooleanField()
    rank = serializers.IntegerField(allow_null=True)


class QuestionSerializer(QuestionContentSerializer):
    revision = serializers.IntegerField()
    evidence_missing = serializers.BooleanField()
    draft = serializers.BooleanField()
    model_labelled = serializers.BooleanField()
    updated_at = serializers.DateTimeField()
    ranks = RecentRankSerializer(many=True, required=False, help_text="In recent live runs, oldest first.")


class SimilarQuestionSerializer(serializers.Serializer):
    id = serializers.CharField(source="key")
    question = serializers.CharField()


class SavedQuestionSerializer(QuestionSerializer):
    warnings = serializers.ListField(child=serializers.CharField())
    similar = SimilarQuestionSerializer(many=True)


class RevisionSerializer(serializers.Serializer):
    revision = serializers.IntegerField(required=False)


_READ_ONLY = SavedQuestionSerializer().fields.keys() - QuestionContentSerializer().fields.keys()


def writable(body: Any) -> dict[str, Any]:
    """Without what only replies have, so that a reply can be edited and sent back."""
    return {name: value for name, value in body.items() if name not in _READ_ONLY}


def question_json(question: Question) -> dict[str, Any]:
    return question.spec().to_json() | {
        "revision": question.revision,
        "evidence_missing": question.evidence_missing,
        "draft": question.draft,
        "model_labelled": question.model_labelled,
        "updated_at": question.updated_at,
    }


def saved_json(saved: Saved) -> dict[str, Any]:
    similar = SimilarQuestionSerializer(saved.similar, many=True).data
    return question_json(saved.question) | {"warnings": saved.warnings, "similar": similar}
