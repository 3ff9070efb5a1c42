from django.urls import path
from drf_spectacular.utils import extend_schema
from rest_framework import serializers
from rest_framework.request import Request
from rest_framework.response import Response

from accounts.roles import Role
from documents.limits import MAX_NAME_LENGTH
from evaluation.retention.erasing import erase_document
from web.api.base import ApiView


class ErasureSerializer(serializers.Serializer):
    document = serializers.CharField(write_only=True, max_length=2 * MAX_NAME_LENGTH)
    versions = serializers.IntegerField(read_only=True)
    results = serializers.IntegerField(read_only=True)
    questions = serializers.IntegerField(read_only=True)
    copies = serializers.ListField(
        child=serializers.CharField(), read_only=True, help_text="Other documents that keep the same text."
    )


class Erasures(ApiView):
    roles = {"POST": Role.ADMIN}

    @extend_schema(request=ErasureSerializer, responses=ErasureSerializer)
    def post(self, request: Request, product: str) -> Response:
        """Remove a document's text for good, also from old versions, results and questions. Scores stay."""
        erased = erase_document(self.actor, self.product(product), self.valid(ErasureSerializer)["document"])
        return Response(ErasureSerializer(erased).data)


urlpatterns = [path("products/<slug:product>/erasures", Erasures.as_view(), name="erasures")]
