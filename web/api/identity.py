"""Users, tokens, single sign-on and the audit log."""

from typing import Any

from django.shortcuts import get_object_or_404
from django.urls import path
from drf_spectacular.utils import extend_schema
from rest_framework import serializers
from rest_framework.request import Request
from rest_framework.response import Response

from accounts import audit, second_factor, sso, users
from accounts.models import AuditEntry, IdentityProvider, Token, User
from accounts.roles import Role
from accounts.tokens import create_token, revoke_token
from web.api.base import ApiView


def admins_only(*methods: str) -> dict[str, Role]:
    return dict.fromkeys(methods, Role.ADMIN)


class CallerSerializer(serializers.Serializer):
    name = serializers.CharField()
    role = serializers.ChoiceField(Role.choices)


class UserSerializer(serializers.ModelSerializer):
    invited = serializers.BooleanField(source="is_invited", read_only=True)
    second_factor = serializers.BooleanField(source="has_second_factor", read_only=True)

    class Meta:
        model = User
        fields = ["id", "email", "role", "language", "invited", "second_factor", "last_login"]
        read_only_fields = ["last_login"]
        extra_kwargs = {"email": {"validators": [], "max_length": 254}, "role": {"required": True}}


class InvitationSerializer(UserSerializer):
    invitation_link = serializers.CharField(read_only=True)
    email_sent = serializers.BooleanField(read_only=True)

    class Meta(UserSerializer.Meta):
        fields = [*UserSerializer.Meta.fields, "invitation_link", "email_sent"]


class UserChangeSerializer(serializers.Serializer):
    role = serializers.ChoiceField(Role.choices, required=False)


class TokenSerializer(serializers.ModelSerializer):
    class Meta:
        model = Token
        fields = ["id", "name", "role", "expires_at", "created_by", "created_at", "last_used_at"]


class NewTokenSerializer(TokenSerializer):
    token = serializers.CharField(read_only=True)

    class Meta(TokenSerializer.Meta):
        fields = [*TokenSerializer.Meta.fields, "token"]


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


class AuditEntrySerializer(serializers.ModelSerializer):
    class Meta:
        model = AuditEntry
        fields = ["id", "at", "actor", "action", "target", "details"]


class AuditFilterSerializer(serializers.Serializer):
    search = serializers.CharField(
        required=False, max_length=300, help_text="Part of the actor or the target"
    )
    action = serializers.CharField(required=False, max_length=60, help_text="`user.invite`, or just `user`")
    since = serializers.DateField(required=False)
    until = serializers.DateField(required=False)


class CallerView(ApiView):
    roles = {"GET": Role.VIEWER}

    @extend_schema(responses=CallerSerializer)
    def get(self, request: Request) -> Response:
        """Who is calling, as the audit log names them."""
        return Response(CallerSerializer(self.actor).data)


class UsersView(ApiView):
    roles = admins_only("GET", "POST")

    @extend_schema(responses=UserSerializer(many=True))
    def get(self, request: Request) -> Response:
        found = self.paginate_queryset(User.objects.members())
        return self.get_paginated_response(UserSerializer(found, many=True).data)

    @extend_schema(request=UserSerializer, responses={201: InvitationSerializer})
    def post(self, request: Request) -> Response:
        """Invite a user by email."""
        return _invited(users.invite_user(self.actor, **self.valid(UserSerializer)))


class UserView(ApiView):
    roles = admins_only("GET", "PATCH", "DELETE")

    @extend_schema(responses=UserSerializer)
    def get(self, request: Request, id: int) -> Response:
        return Response(UserSerializer(_member(id)).data)

    @extend_schema(request=UserChangeSerializer, responses=UserSerializer)
    def patch(self, request: Request, id: int) -> Response:
        """409 if no admin with a password would remain."""
        user = _member(id)
        if role := self.valid(UserChangeSerializer, echoed=InvitationSerializer).get("role"):
            users.set_role(self.actor, user, Role(role))
        return Response(UserSerializer(user).data)

    @extend_schema(responses={204: None})
    def delete(self, request: Request, id: int) -> Response:
        """409 if no admin with a password would remain."""
        users.remove_user(self.actor, _member(id))
        return Response(status=204)


class UserInvitationView(ApiView):
    roles = admins_only("POST")

    @extend_schema(request=None, responses={201: InvitationSerializer})
    def post(self, request: Request, id: int) -> Response:
        """Send a new invitation, which voids the old one. 409 once the user has joined."""
        return _invited(users.invite_again(self.actor, _member(id)))


class SecondFactorView(ApiView):
    roles = admins_only("DELETE")

    @extend_schema(responses={204: None})
    def delete(self, request: Request, id: int) -> Response:
        """Forget a user's lost device."""
        second_factor.disable(self.actor, _member(id))
        return Response(status=204)


class TokensView(ApiView):
    roles = admins_only("GET", "POST")

    @extend_schema(responses=TokenSerializer(many=True))
    def get(self, request: Request) -> Response:
        found = self.paginate_queryset(Token.objects.all())
        return self.get_paginated_response(TokenSerializer(found, many=True).data)

    @extend_schema(request=TokenSerializer, responses={201: NewTokenSerializer})
    def post(self, request: Request) -> Response:
        """Only this reply holds the token itself."""
        token, secret = create_token(self.actor, **self.valid(TokenSerializer))
        return _secret_reply(TokenSerializer(token).data | {"token": secret})


class TokenView(ApiView):
    roles = admins_only("GET", "DELETE")

    @extend_schema(responses=TokenSerializer)
    def get(self, request: Request, id: int) -> Response:
        return Response(TokenSerializer(get_object_or_404(Token, pk=id)).data)

    @extend_schema(responses={204: None})
    def delete(self, request: Request, id: int) -> Response:
        """Revoke the token."""
        revoke_token(self.actor, get_object_or_404(Token, pk=id))
        return Response(status=204)


class IdentityProviderView(ApiView):
    roles = admins_only("GET", "PATCH", "DELETE")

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


class AuditLogView(ApiView):
    roles = admins_only("GET")

    @extend_schema(parameters=[AuditFilterSerializer], responses=AuditEntrySerializer(many=True))
    def get(self, request: Request) -> Response:
        """Newest first."""
        found = self.paginate_queryset(audit.entries(**self.valid_query(AuditFilterSerializer)))
        return self.get_paginated_response(AuditEntrySerializer(found, many=True).data)


def _member(id: int) -> User:
    return get_object_or_404(User.objects.members(), pk=id)


def _invited(invitation: users.Invitation) -> Response:
    extra = {"invitation_link": invitation.link, "email_sent": invitation.send()}
    return _secret_reply(UserSerializer(invitation.user).data | extra)


def _secret_reply(data: dict[str, Any]) -> Response:
    return Response(data, status=201, headers={"Cache-Control": "no-store"})


urlpatterns = [
    path("me", CallerView.as_view(), name="me"),
    path("users", UsersView.as_view(), name="users"),
    path("users/<int:id>", UserView.as_view(), name="user"),
    path("users/<int:id>/invitation", UserInvitationView.as_view(), name="user-invitation"),
    path("users/<int:id>/second-factor", SecondFactorView.as_view(), name="user-second-factor"),
    path("tokens", TokensView.as_view(), name="tokens"),
    path("tokens/<int:id>", TokenView.as_view(), name="token"),
    path("sso", IdentityProviderView.as_view(), name="sso"),
    path("audit", AuditLogView.as_view(), name="audit-log"),
]
