"""The alert history."""

from typing import Any

from django.shortcuts import get_object_or_404
from django.urls import path
from drf_spectacular.utils import extend_schema
from rest_framework import serializers
from rest_framework.request import Request
from rest_framework.response import Response

from accounts.roles import Role
from evaluation.alerts.models import Alert, Delivery
from evaluation.alerts.noticing import acknowledge
from tenants.messages import show
from web.api.base import ApiView
from web.api.fields import MessageField

ALERTS = Alert.objects.with_details()


class DeliverySerializer(serializers.ModelSerializer):
    kind = serializers.CharField()
    state = serializers.CharField(help_text="`pending`, `sent` or `failed`")
    error = MessageField()

    class Meta:
        model = Delivery
        fields = ["id", "kind", "recipient", "state", "attempts", "error", "created_at"]


class AlertSerializer(serializers.ModelSerializer):
    product = serializers.CharField(source="product.slug")
    run_id = serializers.UUIDField(allow_null=True)
    kind = serializers.CharField(help_text="`quality`, `answers`, `failure` or `schedule`")
    level = serializers.CharField(help_text="`warning`, `critical`, or `ok` for a recovery")
    headline = MessageField()
    reasons = serializers.SerializerMethodField()
    deliveries = DeliverySerializer(many=True)

    class Meta:
        model = Alert
        exclude = ["run"]

    def get_reasons(self, alert: Alert) -> list[str]:
        return [str(show(reason)) for reason in alert.reasons]


class AlertFilter(serializers.Serializer):
    product = serializers.SlugField(required=False)
    open = serializers.BooleanField(default=False, help_text="Only those that nobody has acknowledged")


class AlertsView(ApiView):
    roles = {"GET": Role.VIEWER}

    @extend_schema(parameters=[AlertFilter], responses=AlertSerializer(many=True))
    def get(self, request: Request) -> Response:
        """Alerts and recoveries, newest first."""
        wanted = self.valid_query(AlertFilter)
        alerts: Any = ALERTS.open() if wanted["open"] else ALERTS.all()
        if "product" in wanted:
            alerts = alerts.filter(product=self.product(wanted["product"]))
        return self.listed(AlertSerializer, alerts)


class AcknowledgeView(ApiView):
    roles = {"POST": Role.EDITOR}

    @extend_schema(request=None, responses=AlertSerializer)
    def post(self, request: Request, id: int) -> Response:
        """Note that someone is looking into an alert."""
        alert = get_object_or_404(ALERTS, pk=id)
        acknowledge(self.actor, alert)
        return Response(AlertSerializer(alert).data)


urlpatterns = [
    path("alerts", AlertsView.as_view(), name="alerts"),
    path("alerts/<int:id>/acknowledge", AcknowledgeView.as_view(), name="alert-acknowledge"),
]
