"""Asking a product's live pipeline one question."""

from django.urls import path
from drf_spectacular.utils import extend_schema
from rest_framework import serializers
from rest_framework.request import Request
from rest_framework.response import Response

from accounts.roles import Role
from pipelines import interactive
from questions.limits import MAX_QUESTION_LENGTH
from web.api.base import ApiView


class SearchSerializer(serializers.Serializer):
    question = serializers.CharField(max_length=MAX_QUESTION_LENGTH)


class FoundPassageSerializer(serializers.Serializer):
    document = serializers.CharField(allow_null=True)
    chunk_id = serializers.CharField(allow_null=True)
    text = serializers.CharField(allow_null=True)
    score = serializers.FloatField(allow_null=True)
    pages = serializers.ListField(child=serializers.IntegerField())


class FoundSerializer(serializers.Serializer):
    retrieved = FoundPassageSerializer(many=True)


class SearchView(ApiView):
    roles = {"POST": Role.VIEWER}

    @extend_schema(request=SearchSerializer, responses=FoundSerializer)
    def post(self, request: Request, product: str) -> Response:
        """What the live pipeline returns today, best first. 503 while documents are being indexed."""
        passages = interactive.passages_for(self.product(product), self.valid(SearchSerializer)["question"])
        return Response(FoundSerializer({"retrieved": passages}).data)


urlpatterns = [path("products/<slug:product>/search", SearchView.as_view(), name="search")]
