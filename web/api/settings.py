"""The tenant's settings."""

from django.urls import path
from rest_framework import serializers
from rest_framework.request import Request
from rest_framework.response import Response

from accounts.roles import Role
from evaluation.alerts.settings import change_settings
from settings_app.models import TenantSettings
from web.api.base import ApiView


class SettingsSerializer(serializers.ModelSerializer):
    has_anthropic_api_key = serializers.SerializerMethodField()

    class Meta:
        model = TenantSettings
        exclude = ["id"]
        extra_kwargs = {"anthropic_api_key": {"write_only": True, "allow_null": True}}

    def get_has_anthropic_api_key(self, settings: TenantSettings) -> bool:
        return bool(settings.anthropic_api_key)

    def validate_anthropic_api_key(self, key: str | None) -> str:
        return key or ""


class SettingsView(ApiView):
    roles = {"GET": Role.VIEWER, "PATCH": Role.ADMIN}
    serializer_class = SettingsSerializer

    def get(self, request: Request) -> Response:
        """The tenant's settings. The API key is never shown."""
        return Response(SettingsSerializer(TenantSettings.load()).data)

    def patch(self, request: Request) -> Response:
        """Change settings. New thresholds apply to the current state at once; past runs keep theirs."""
        values = self.valid(SettingsSerializer, partial=True)
        return Response(SettingsSerializer(change_settings(self.actor, values)).data)


urlpatterns = [path("settings", SettingsView.as_view(), name="settings")]
