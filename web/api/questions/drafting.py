"""Having Claude draft questions. Drafts are questions with `draft`: activate or delete them."""

from dataclasses import asdict
from typing import Any

from django.shortcuts import get_object_or_404
from drf_spectacular.utils import extend_schema
from rest_framework import serializers
from rest_framework.request import Request
from rest_framework.response import Response

from accounts.roles import Role
from questions.drafting.excerpts import MAX_DOCUMENTS, MAX_PER_DOCUMENT, USUAL_DOCUMENTS, USUAL_PER_DOCUMENT
from questions.drafting.starting import cancel_drafting, estimate_drafting, start_drafting
from questions.models import Drafting
from settings_app.claude.ledger import usage_of
from web.api.base import ApiView
from web.api.fields import MessageField


class DraftingOrderSerializer(serializers.Serializer):
    per_document = serializers.IntegerField(
        default=USUAL_PER_DOCUMENT, min_value=1, max_value=MAX_PER_DOCUMENT
    )
    documents = serializers.IntegerField(
        default=USUAL_DOCUMENTS, min_value=1, max_value=MAX_DOCUMENTS, help_text="At most this many."
    )


class DraftingEstimateSerializer(serializers.Serializer):
    documents = serializers.IntegerField()
    calls = serializers.IntegerField()
    cost = serializers.FloatField(help_text="In US dollars.")
    budget_left = serializers.FloatField()


class DraftingSerializer(serializers.ModelSerializer):
    status = serializers.CharField(help_text="`running`, `completed`, `failed` or `cancelled`.")
    done = serializers.IntegerField()
    error = MessageField()

    class Meta:
        model = Drafting
        fields = (
            *("id", "status", "done", "total", "drafted", "unverified", "duplicates", "failed"),
            *("error", "model", "created_at"),
        )


class DraftingDetailSerializer(DraftingSerializer):
    usage = serializers.SerializerMethodField(help_text="Calls, tokens, and the cost in US dollars.")

    class Meta:
        model = Drafting
        fields = (*DraftingSerializer.Meta.fields, "usage")

    def get_usage(self, drafting: Drafting) -> dict[str, Any]:
        usage = usage_of(str(drafting))
        return asdict(usage) | {"cost": float(usage.cost)}


class Draftings(ApiView):
    roles = {"GET": Role.VIEWER, "POST": Role.EDITOR}

    @extend_schema(responses=DraftingSerializer(many=True))
    def get(self, request: Request, product: str) -> Response:
        return self.listed(DraftingSerializer, self.product(product).draftings.all())

    @extend_schema(request=DraftingOrderSerializer, responses={202: DraftingSerializer})
    def post(self, request: Request, product: str) -> Response:
        """For the documents that no question tests. The reply is 409 while another drafting runs."""
        drafting = start_drafting(self.actor, self.product(product), **self.valid(DraftingOrderSerializer))
        return Response(DraftingSerializer(drafting).data, status=202)


class DraftingEstimate(ApiView):
    roles = {"GET": Role.EDITOR}

    @extend_schema(parameters=[DraftingOrderSerializer], responses=DraftingEstimateSerializer)
    def get(self, request: Request, product: str) -> Response:
        documents, cost = estimate_drafting(
            self.product(product), **self.valid_query(DraftingOrderSerializer)
        )
        return Response(DraftingEstimateSerializer({"documents": documents, **asdict(cost)}).data)


class OneDrafting(ApiView):
    roles = {"GET": Role.VIEWER}

    @extend_schema(responses=DraftingDetailSerializer)
    def get(self, request: Request, product: str, pk: int) -> Response:
        return Response(
            DraftingDetailSerializer(get_object_or_404(self.product(product).draftings, pk=pk)).data
        )


class DraftingCancel(ApiView):
    roles = {"POST": Role.EDITOR}

    @extend_schema(request=None, responses=DraftingSerializer)
    def post(self, request: Request, product: str, pk: int) -> Response:
        drafting = get_object_or_404(self.product(product).draftings, pk=pk)
        cancel_drafting(self.actor, drafting)
        return Response(DraftingSerializer(drafting).data)
