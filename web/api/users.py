"""Users, and who is calling."""

from django.shortcuts import get_object_or_404
from django.urls import path
from django.utils.translation import gettext as _
from drf_spectacular.utils import extend_schema
from rest_framework import serializers
from rest_framework.exceptions import ValidationError
from rest_framework.request import Request
from rest_framework.response import Response

from accounts import second_factor, users
from accounts.models import User
from accounts.roles import Role
from web.api.base import ApiView, secret_reply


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


class CallerView(ApiView):
    roles = {"GET": Role.VIEWER}

    @extend_schema(responses=CallerSerializer)
    def get(self, request: Request) -> Response:
        """Who is calling, as the audit log names them."""
        return Response(CallerSerializer(self.actor).data)


class UsersView(ApiView):
    roles = {"GET": Role.ADMIN, "POST": Role.ADMIN}

    @extend_schema(responses=UserSerializer(many=True))
    def get(self, request: Request) -> Response:
        return self.listed(UserSerializer, User.objects.members())

    @extend_schema(request=UserSerializer, responses={201: InvitationSerializer})
    def post(self, request: Request) -> Response:
        """Invite a user by email."""
        return _invited(users.invite_user(self.actor, **self.valid(UserSerializer)))


class UserView(ApiView):
    roles = {"GET": Role.ADMIN, "PATCH": Role.ADMIN, "DELETE": Role.ADMIN}

    @extend_schema(responses=UserSerializer)
    def get(self, request: Request, id: int) -> Response:
        return Response(UserSerializer(_member(id)).data)

    @extend_schema(request=UserChangeSerializer, responses=UserSerializer)
    def patch(self, request: Request, id: int) -> Response:
        """409 if no admin with a password would remain."""
        user = _member(id)
        for name in ("email", "language"):
            if name in request.data and dict(request.data)[name] != getattr(user, name):
                raise ValidationError({name: _("Only a user's role can be changed here.")})
        if role := self.valid(UserChangeSerializer, echoed=InvitationSerializer).get("role"):
            users.set_role(self.actor, user, Role(role))
        return Response(UserSerializer(user).data)

    @extend_schema(responses={204: None})
    def delete(self, request: Request, id: int) -> Response:
        """409 if no admin with a password would remain."""
        users.remove_user(self.actor, _member(id))
        return Response(status=204)


class UserInvitationView(ApiView):
    roles = {"POST": Role.ADMIN}

    @extend_schema(request=None, responses={201: InvitationSerializer})
    def post(self, request: Request, id: int) -> Response:
        """Send a new invitation, which voids the old one. 409 once the user has joined."""
        return _invited(users.invite_again(self.actor, _member(id)))


class SecondFactorView(ApiView):
    roles = {"DELETE": Role.ADMIN}

    @extend_schema(responses={204: None})
    def delete(self, request: Request, id: int) -> Response:
        """Forget a user's lost device."""
        second_factor.disable(self.actor, _member(id))
        return Response(status=204)


def _member(id: int) -> User:
    return get_object_or_404(User.objects.members(), pk=id)


def _invited(invitation: users.Invitation) -> Response:
    extra = {"invitation_link": invitation.link, "email_sent": invitation.send()}
    return secret_reply(UserSerializer(invitation.user).data | extra)


urlpatterns = [
    path("me", CallerView.as_view(), name="me"),
    path("users", UsersView.as_view(), name="users"),
    path("users/<int:id>", UserView.as_view(), name="user"),
    path("users/<int:id>/invitation", UserInvitationView.as_view(), name="user-invitation"),
    path("users/<int:id>/second-factor", SecondFactorView.as_view(), name="user-second-factor"),
]
