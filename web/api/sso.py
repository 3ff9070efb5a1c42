"""The tenant's identity provider."""

from django.shortcuts import get_object_or_404
from django.urls import path
from drf_spectacular.utils import extend_schema
from rest_framework import serializers
from rest_framework.request import Request
from rest_framework.response import Response

from accounts import sso
from accounts.models import IdentityProvider
from accounts.roles import Role
from web.api.base import ApiView


def _groups() -> serializers.ListField:
    return serializers.ListField(child=serializers.CharField(max_length=500), max_length=100, required=False)


class IdentityProviderSerializer(serializers.ModelSerializer):
    client_secret = serializers.CharField(write_only=True, required=False, max_length=2000)
    viewer_groups = _groups()
    editor_groups = _groups()
    admin_groups = _groups()

    class Meta:
        model = IdentityProvider
        fields = [
            "issuer",
            "client_id",
            "client_secret",
            "scopes",
            "groups_claim",
            *sso.GROUP_FIELDS.values(),
        ]


class IdentityProviderView(ApiView):
    roles = {"GET": Role.ADMIN, "PATCH": Role.ADMIN, "DELETE": Role.ADMIN}

    @extend_schema(responses=IdentityProviderSerializer)
    def get(self, request: Request) -> Response:
        """404 while there is none."""
        return Response(IdentityProviderSerializer(get_object_or_404(IdentityProvider)).data)

    @extend_schema(request=IdentityProviderSerializer, responses=IdentityProviderSerializer)
    def patch(self, request: Request) -> Response:
        """Set up or change the OpenID Connect provider. A new `issuer` needs `client_secret` again."""
        provider = sso.save_provider(self.actor, self.valid(IdentityProviderSerializer, partial=True))
        return Response(IdentityProviderSerializer(provider).data)

    @extend_schema(responses={204: None})
    def delete(self, request: Request) -> Response:
        """Users without a password are removed with it."""
        sso.remove_provider(self.actor, get_object_or_404(IdentityProvider))
        return Response(status=204)


urlpatterns = [path("sso", IdentityProviderView.as_view(), name="sso")]
