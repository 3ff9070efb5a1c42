"""What only a pipeline of kind `http` has: its settings' description, the test, and renewing headers."""

from django.shortcuts import get_object_or_404
from django.urls import path
from drf_spectacular.utils import extend_schema, inline_serializer
from rest_framework import serializers
from rest_framework.request import Request
from rest_framework.response import Response

from accounts.roles import Role
from evaluation.runs.chatbots import try_chatbot
from pipelines.kinds import Kind
from pipelines.models import Pipeline
from pipelines.outside.config import EXPRESSIONS, PRESETS, RANGES
from pipelines.outside.headers import replace_headers
from web.api.base import ApiView
from web.api.search import FoundPassageSerializer


class HttpSettingsSerializer(serializers.Serializer):
    """Only describes: the pipeline checks its settings, for every front."""

    preset = serializers.ChoiceField(list(PRESETS), required=False, write_only=True)
    url = serializers.CharField(required=False, help_text="Required for the kind `http`.")
    headers = serializers.DictField(child=serializers.CharField(), required=False, write_only=True)
    request = serializers.DictField(required=False, help_text="With `{{question}}` and `{{top_k}}`.")
    answer_url = serializers.CharField(required=False, allow_blank=True)
    answer_request = serializers.DictField(required=False, allow_null=True)
    document_names = serializers.DictField(child=serializers.CharField(), required=False)
    strip_folders = serializers.BooleanField(required=False)

    def get_fields(self) -> dict[str, serializers.Field]:
        fields = super().get_fields()
        for name in EXPRESSIONS:
            fields[name] = serializers.CharField(required=False, allow_blank=True, help_text="JMESPath")
        for name, (least, most) in RANGES.items():
            fields[name] = serializers.IntegerField(required=False, min_value=least, max_value=most)
        return fields


class HeadersSerializer(serializers.Serializer):
    headers = serializers.DictField(child=serializers.CharField())


class TrialRequestSerializer(serializers.Serializer):
    include_generation = serializers.BooleanField(default=False)


class TrialSerializer(serializers.Serializer):
    question = serializers.CharField()
    scored = serializers.BooleanField()
    rank = serializers.IntegerField(allow_null=True)
    error = serializers.CharField(allow_null=True)
    retrieved = FoundPassageSerializer(source="retrieval.passages", many=True)
    answer = serializers.CharField(source="retrieval.answer", allow_null=True)
    reply = serializers.CharField(help_text="The start of the reply as it came.")


class ChatbotView(ApiView):
    def pipeline(self, product: str, slug: str) -> Pipeline:
        return get_object_or_404(self.product(product).pipelines, slug=slug, kind=Kind.HTTP)


class TrialView(ChatbotView):
    roles = {"POST": Role.ADMIN}

    @extend_schema(
        request=TrialRequestSerializer,
        responses=inline_serializer("Trials", {"results": TrialSerializer(many=True)}),
    )
    def post(self, request: Request, product: str, slug: str) -> Response:
        """Ask an `http` pipeline three of the product's questions, without making a run."""
        answers = self.valid(TrialRequestSerializer)["include_generation"]
        trials = try_chatbot(self.actor, self.pipeline(product, slug), answers=answers)
        return Response({"results": TrialSerializer(trials, many=True).data})


class HeadersView(ChatbotView):
    roles = {"PUT": Role.ADMIN}

    @extend_schema(request=HeadersSerializer, responses={204: None})
    def put(self, request: Request, product: str, slug: str) -> Response:
        """Replace the secret headers, also those of the live pipeline."""
        replace_headers(self.actor, self.pipeline(product, slug), self.valid(HeadersSerializer)["headers"])
        return Response(status=204)


urlpatterns = [
    path("products/<slug:product>/pipelines/<slug:slug>/test", TrialView.as_view(), name="chatbot-test"),
    path(
        "products/<slug:product>/pipelines/<slug:slug>/headers", HeadersView.as_view(), name="chatbot-headers"
    ),
]
