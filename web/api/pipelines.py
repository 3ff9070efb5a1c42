"""A product's pipelines. In JSON, the settings of each kind stand beside `slug` and `kind`."""

from collections.abc import Mapping
from typing import Any

from django.shortcuts import get_object_or_404
from django.urls import path
from drf_spectacular.utils import extend_schema
from rest_framework import serializers
from rest_framework.request import Request
from rest_framework.response import Response

from accounts.roles import Role
from pipelines import catalogue
from pipelines.config import FUSIONS, MAX_CANDIDATES, MAX_PROMPT_CHARACTERS, MAX_WORDS, RETRIEVERS, STRATEGIES
from pipelines.editing import delete_pipeline, save_pipeline
from pipelines.kinds import Kind
from pipelines.models import Pipeline
from web.api.base import ApiView
from web.api.chatbots import HttpSettingsSerializer


class PipelineHeadSerializer(serializers.Serializer):
    slug = serializers.SlugField(max_length=50)
    kind = serializers.ChoiceField(Kind.values, default=Kind.BUILTIN.value)
    live = serializers.BooleanField(read_only=True)
    created_at = serializers.DateTimeField(read_only=True)


class ChunkingSerializer(serializers.Serializer):
    strategy = serializers.ChoiceField(list(STRATEGIES), required=False)
    words = serializers.IntegerField(min_value=1, max_value=MAX_WORDS, required=False)
    overlap = serializers.IntegerField(min_value=0, required=False, help_text="Only `fixed` reads it.")


class PipelineSerializer(PipelineHeadSerializer, HttpSettingsSerializer):
    """Settings that are left out take their defaults."""

    # These fields only describe: the settings are checked by the pipeline, for every front.
    chunking = ChunkingSerializer(required=False)
    retriever = serializers.ChoiceField(list(RETRIEVERS), required=False)
    fusion = serializers.ChoiceField(list(FUSIONS), required=False)
    embedder = serializers.CharField(required=False, allow_null=True, help_text="One of `GET models`.")
    ranker = serializers.CharField(required=False, allow_null=True, help_text="One of `GET models`.")
    candidates = serializers.IntegerField(min_value=1, max_value=MAX_CANDIDATES, required=False)
    prompt = serializers.CharField(max_length=MAX_PROMPT_CHARACTERS, required=False, allow_blank=True)


class ModelsOnOfferSerializer(serializers.Serializer):
    embedders = serializers.ListField(child=serializers.CharField())
    rankers = serializers.ListField(child=serializers.CharField())


def pipeline_json(pipeline: Pipeline) -> dict[str, Any]:
    return {**PipelineHeadSerializer(pipeline).data, **pipeline.config}


def _apply(pipeline: Pipeline, head: Mapping[str, Any], body: Any) -> Pipeline:
    """`chunking` keeps the keys that the body leaves out. Any other setting is replaced whole."""
    pipeline.slug = head.get("slug", pipeline.slug)
    pipeline.kind = head.get("kind", pipeline.kind)
    for name in body.keys() - PipelineHeadSerializer().fields.keys():
        old, new = pipeline.config.get(name), body[name]
        merges = name == "chunking" and isinstance(old, dict) and isinstance(new, dict)
        pipeline.config[name] = old | new if merges else new
    return pipeline


class PipelinesView(ApiView):
    roles = {"GET": Role.VIEWER, "POST": Role.EDITOR}

    @extend_schema(responses=PipelineSerializer(many=True), operation_id="pipelines_list")
    def get(self, request: Request, product: str) -> Response:
        rows = self.page(self.product(product).pipelines.all())
        return self.get_paginated_response([pipeline_json(row) for row in rows])

    @extend_schema(request=PipelineSerializer, responses={201: PipelineSerializer})
    def post(self, request: Request, product: str) -> Response:
        """Any kind but `builtin` needs `avs-admin`."""
        pipeline = Pipeline(product=self.product(product))
        _apply(pipeline, self.valid(PipelineHeadSerializer, strict=False), request.data)
        return Response(pipeline_json(save_pipeline(self.actor, pipeline)), status=201)


class PipelineView(ApiView):
    roles = {"GET": Role.VIEWER, "PATCH": Role.EDITOR, "DELETE": Role.EDITOR}

    def pipeline(self, product: str, slug: str) -> Pipeline:
        return get_object_or_404(self.product(product).pipelines, slug=slug)

    @extend_schema(responses=PipelineSerializer)
    def get(self, request: Request, product: str, slug: str) -> Response:
        return Response(pipeline_json(self.pipeline(product, slug)))

    @extend_schema(request=PipelineSerializer, responses=PipelineSerializer)
    def patch(self, request: Request, product: str, slug: str) -> Response:
        """409 for the live pipeline: copy it and promote the copy."""
        pipeline = self.pipeline(product, slug)
        _apply(pipeline, self.valid(PipelineHeadSerializer, partial=True, strict=False), request.data)
        return Response(pipeline_json(save_pipeline(self.actor, pipeline)))

    @extend_schema(responses={204: None})
    def delete(self, request: Request, product: str, slug: str) -> Response:
        """409 for the live pipeline. Past runs stay."""
        delete_pipeline(self.actor, self.pipeline(product, slug))
        return Response(status=204)


class ModelsView(ApiView):
    roles = {"GET": Role.VIEWER}

    @extend_schema(responses=ModelsOnOfferSerializer)
    def get(self, request: Request) -> Response:
        """The models that a built-in pipeline may name. The first of each list is the default."""
        return Response({"embedders": catalogue.embedders(), "rankers": catalogue.rankers()})


urlpatterns = [
    path("models", ModelsView.as_view(), name="models"),
    path("products/<slug:product>/pipelines", PipelinesView.as_view(), name="pipelines"),
    path("products/<slug:product>/pipelines/<slug:slug>", PipelineView.as_view(), name="pipeline"),
]
