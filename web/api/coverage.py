from django.urls import path
from drf_spectacular.utils import OpenApiParameter, extend_schema
from rest_framework import serializers
from rest_framework.request import Request
from rest_framework.response import Response

from accounts.roles import Role
from questions.coverage import coverage_of
from web.api.base import ApiView
from web.api.documents import DocumentSerializer


class CoverageSerializer(serializers.Serializer):
    documents = serializers.IntegerField(help_text="Documents in use.")
    tested = serializers.IntegerField()
    count = serializers.IntegerField(help_text="Documents that no question tests.")
    next = serializers.URLField(allow_null=True)
    results = DocumentSerializer(many=True)


class ProductCoverage(ApiView):
    roles = {"GET": Role.VIEWER}

    @extend_schema(
        parameters=[OpenApiParameter("limit", int), OpenApiParameter("offset", int)],
        responses=CoverageSerializer,
    )
    def get(self, request: Request, product: str) -> Response:
        """The documents in use in which no active question has its evidence."""
        coverage = coverage_of(self.product(product))
        listed = self.listed(DocumentSerializer, coverage.untested).data
        return Response({"documents": coverage.documents, "tested": coverage.tested, **listed})


urlpatterns = [path("products/<slug:product>/coverage", ProductCoverage.as_view(), name="coverage")]
