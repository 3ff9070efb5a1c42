"""The audit log."""

from django.urls import path
from drf_spectacular.utils import extend_schema
from rest_framework import serializers
from rest_framework.request import Request
from rest_framework.response import Response

from accounts import audit
from accounts.models import AuditEntry
from accounts.roles import Role
from web.api.base import ApiView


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


class AuditLogView(ApiView):
    roles = {"GET": Role.ADMIN}

    @extend_schema(parameters=[AuditFilterSerializer], responses=AuditEntrySerializer(many=True))
    def get(self, request: Request) -> Response:
        """Newest first."""
        return self.listed(AuditEntrySerializer, audit.entries(**self.valid_query(AuditFilterSerializer)))


urlpatterns = [path("audit", AuditLogView.as_view(), name="audit-log")]
