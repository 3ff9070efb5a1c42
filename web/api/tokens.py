"""API tokens."""

from django.shortcuts import get_object_or_404
from django.urls import path
from drf_spectacular.utils import extend_schema
from rest_framework import serializers
from rest_framework.request import Request
from rest_framework.response import Response

from accounts.models import Token
from accounts.roles import Role
from accounts.tokens import create_token, revoke_token
from web.api.base import ApiView, secret_reply


class TokenSerializer(serializers.ModelSerializer):
    class Meta:
        model = Token
        fields = ["id", "name", "role", "expires_at", "created_by", "created_at", "last_used_at"]


class NewTokenSerializer(TokenSerializer):
    token = serializers.CharField(read_only=True)

    class Meta(TokenSerializer.Meta):
        fields = [*TokenSerializer.Meta.fields, "token"]


class TokensView(ApiView):
    roles = {"GET": Role.ADMIN, "POST": Role.ADMIN}

    @extend_schema(responses=TokenSerializer(many=True))
    def get(self, request: Request) -> Response:
        return self.listed(TokenSerializer, Token.objects.all())

    @extend_schema(request=TokenSerializer, responses={201: NewTokenSerializer})
    def post(self, request: Request) -> Response:
        """Only this reply holds the token itself."""
        token, secret = create_token(self.actor, **self.valid(TokenSerializer))
        return secret_reply(TokenSerializer(token).data | {"token": secret})


class TokenView(ApiView):
    roles = {"GET": Role.ADMIN, "DELETE": Role.ADMIN}

    @extend_schema(responses=TokenSerializer)
    def get(self, request: Request, id: int) -> Response:
        return Response(TokenSerializer(get_object_or_404(Token, pk=id)).data)

    @extend_schema(responses={204: None})
    def delete(self, request: Request, id: int) -> Response:
        """Revoke the token."""
        revoke_token(self.actor, get_object_or_404(Token, pk=id))
        return Response(status=204)


urlpatterns = [
    path("tokens", TokensView.as_view(), name="tokens"),
    path("tokens/<int:id>", TokenView.as_view(), name="token"),
]
