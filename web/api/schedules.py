"""A product's schedule."""

from django.shortcuts import get_object_or_404
from django.urls import path
from rest_framework import serializers
from rest_framework.request import Request
from rest_framework.response import Response

from accounts.roles import Role
from evaluation.alerts.models import Schedule
from evaluation.alerts.schedules import delete_schedule, save_schedule
from web.api.base import ApiView


class ScheduleSerializer(serializers.ModelSerializer):
    class Meta:
        model = Schedule
        exclude = ["product"]
        extra_kwargs = {"weekday": {"help_text": "0 is Monday"}}


class ScheduleView(ApiView):
    roles = {"GET": Role.VIEWER, "PUT": Role.EDITOR, "DELETE": Role.EDITOR}
    serializer_class = ScheduleSerializer

    def get(self, request: Request, product: str) -> Response:
        return Response(ScheduleSerializer(get_object_or_404(Schedule, product=self.product(product))).data)

    def put(self, request: Request, product: str) -> Response:
        """Set when the product is evaluated, whether or not anything has changed."""
        schedule = Schedule(product=self.product(product), **self.valid(ScheduleSerializer))
        save_schedule(self.actor, schedule)
        return Response(ScheduleSerializer(schedule).data)

    def delete(self, request: Request, product: str) -> Response:
        delete_schedule(self.actor, get_object_or_404(Schedule, product=self.product(product)))
        return Response(status=204)


urlpatterns = [path("products/<slug:product>/schedule", ScheduleView.as_view(), name="schedule")]
