"""Suggested evidence, and accepting it."""

from drf_spectacular.utils import extend_schema
from rest_framework import serializers
from rest_framework.request import Request
from rest_framework.response import Response

from accounts.roles import Role
from evaluation.runs.question_results import suggest
from questions.suggesting import accept
from web.api.base import ApiView
from web.api.questions import shapes
from web.api.questions.collection import find_question


class AcceptanceSerializer(shapes.RevisionSerializer):
    evidence = shapes.EvidenceSerializer()
    replaces = serializers.IntegerField(
        default=None, allow_null=True, min_value=0, help_text="A position in the evidence, from 0."
    )


class SuggestionSerializer(AcceptanceSerializer):
    reason = serializers.CharField(help_text="`no_evidence`, `evidence_missing` or `chunk_text`.")
    before = serializers.CharField()
    after = serializers.CharField()


class Suggestions(ApiView):
    roles = {"GET": Role.EDITOR, "POST": Role.EDITOR}

    @extend_schema(responses=SuggestionSerializer(many=True))
    def get(self, request: Request, product: str, key: str) -> Response:
        """For a question whose evidence is absent, lost, or only a chunk id. Best first."""
        question = find_question(self.product(product), key)
        found = SuggestionSerializer(self.page(suggest(question)), many=True).data
        return self.get_paginated_response([{**each, "revision": question.revision} for each in found])

    @extend_schema(request=AcceptanceSerializer, responses=shapes.SavedQuestionSerializer)
    def post(self, request: Request, product: str, key: str) -> Response:
        """Accept a suggestion by sending it back."""
        question = find_question(self.product(product), key)
        body = self.valid(AcceptanceSerializer, echoed=SuggestionSerializer)
        saved = accept(self.actor, question, body["evidence"], body["replaces"], body.get("revision"))
        return Response(shapes.saved_json(saved))
