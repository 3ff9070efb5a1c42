"""Serves the OpenAPI schema."""

from django.urls import path
from drf_spectacular.generators import SchemaGenerator
from drf_spectacular.utils import extend_schema
from rest_framework.request import Request
from rest_framework.response import Response

from accounts.roles import Role
from web.api.base import ApiView


class SchemaView(ApiView):
    roles = {"GET": Role.VIEWER}

    @extend_schema(exclude=True)
    def get(self, request: Request) -> Response:
        return Response(SchemaGenerator().get_schema(public=True))


urlpatterns = [path("openapi.json", SchemaView.as_view(), name="schema")]
