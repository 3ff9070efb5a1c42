"""Where alerts are sent."""

from django.shortcuts import get_object_or_404
from django.urls import path
from drf_spectacular.utils import extend_schema
from rest_framework import serializers
from rest_framework.request import Request
from rest_framework.response import Response

from accounts.roles import Role
from documents.models import Product
from evaluation.alerts.channels import delete_channel, save_channel, send_test
from evaluation.alerts.models import Channel
from settings_app.models import TenantSettings
from web.api.alerts import DeliverySerializer
from web.api.base import ApiView

CHANNELS = Channel.objects.select_related("product")


class ChannelSerializer(serializers.ModelSerializer):
    product = serializers.SlugRelatedField(
        slug_field="slug", queryset=Product.objects.all(), required=False, allow_null=True
    )
    host = serializers.CharField(read_only=True)
    signing_secret = serializers.SerializerMethodField(
        help_text="Only in the reply that sets a webhook's URL"
    )

    class Meta:
        model = Channel
        exclude = ["secret"]
        extra_kwargs = {"url": {"write_only": True}}

    def get_signing_secret(self, channel: Channel) -> str | None:
        return self.context.get("secret")


class ChannelBase(ApiView):
    serializer_class = ChannelSerializer

    def save(self, channel: Channel, status: int) -> Response:
        for name, value in self.valid(ChannelSerializer, partial=bool(channel.pk)).items():
            setattr(channel, name, value)
        secret = save_channel(self.actor, channel)
        return Response(ChannelSerializer(channel, context={"secret": secret}).data, status=status)


class ChannelsView(ChannelBase):
    roles = {"GET": Role.ADMIN, "POST": Role.ADMIN}

    @extend_schema(responses=ChannelSerializer(many=True))
    def get(self, request: Request) -> Response:
        return self.listed(ChannelSerializer, CHANNELS.all())

    @extend_schema(responses={201: ChannelSerializer})
    def post(self, request: Request) -> Response:
        """Add a channel. `email` takes `addresses`, the other kinds a `url`."""
        return self.save(Channel(language=TenantSettings.load().language), 201)


class ChannelView(ChannelBase):
    roles = {"GET": Role.ADMIN, "PATCH": Role.ADMIN, "DELETE": Role.ADMIN}

    def get(self, request: Request, id: int) -> Response:
        return Response(ChannelSerializer(get_object_or_404(CHANNELS, pk=id)).data)

    def patch(self, request: Request, id: int) -> Response:
        return self.save(get_object_or_404(CHANNELS, pk=id), 200)

    def delete(self, request: Request, id: int) -> Response:
        delete_channel(self.actor, get_object_or_404(CHANNELS, pk=id))
        return Response(status=204)


class ChannelDeliveriesView(ApiView):
    roles = {"GET": Role.ADMIN, "POST": Role.ADMIN}

    @extend_schema(responses=DeliverySerializer(many=True))
    def get(self, request: Request, id: int) -> Response:
        """What was sent to this channel, newest first."""
        return self.listed(DeliverySerializer, get_object_or_404(CHANNELS, pk=id).deliveries.reverse())

    @extend_schema(request=None, responses={202: None})
    def post(self, request: Request, id: int) -> Response:
        """Send a test message."""
        send_test(self.actor, get_object_or_404(CHANNELS, pk=id))
        return Response(status=202)


urlpatterns = [
    path("channels", ChannelsView.as_view(), name="channels"),
    path("channels/<int:id>", ChannelView.as_view(), name="channel"),
    path("channels/<int:id>/deliveries", ChannelDeliveriesView.as_view(), name="channel-deliveries"),
]
