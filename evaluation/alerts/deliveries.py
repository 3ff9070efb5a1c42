"""Sends alerts to their channels, and keeps trying."""

from datetime import timedelta

from django.db import transaction
from django.db.models import Q
from django.utils import timezone, translation

from accounts.models import User
from accounts.roles import Role
from evaluation.alerts.models import Alert, Channel, Delivery
from evaluation.alerts.senders import send
from settings_app.models import TenantSettings
from tenants.jobs import wake
from tenants.messages import message
from tenants.outbound import OutboundError

# Seconds before each further attempt: about a day in all.
BACK_OFF = (10, 60, 300, 1800, 7200, 21600, 57600)


def announce(alert: Alert) -> None:
    """Where no channel covers the product, the administrators get an email, so that someone always knows."""
    channels = Channel.objects.filter(Q(product=None) | Q(product=alert.product), active=True)
    for channel in channels:
        queue_for_channel(channel, alert)
    if not channels:
        usual = TenantSettings.load().language
        for user in User.objects.members().filter(role=Role.ADMIN):
            _queue(alert, None, user.email, user.language or usual)


def queue_for_channel(channel: Channel, alert: Alert | None) -> list[Delivery]:
    return [_queue(alert, channel, to, channel.language) for to in channel.addresses or [channel.name]]


def deliver(delivery_id: str, attempt: int) -> None:
    """Marked as sent only after sending: a crash in between sends twice, and never not at all."""
    waiting = Delivery.objects.filter(pk=delivery_id, state=Delivery.State.PENDING, attempts=attempt)
    delivery = waiting.select_related("alert__product", "alert__run", "channel").first()
    if delivery is None:
        return
    if attempt and _is_overtaken(delivery):
        newer = message("A newer alert was delivered first.")
        waiting.update(state=Delivery.State.FAILED, error=newer.to_json())
        return
    try:
        with translation.override(delivery.language):
            send(delivery)
    except OutboundError as error:
        again = error.retryable and delivery.alert is not None and attempt < len(BACK_OFF)
        state = Delivery.State.PENDING if again else Delivery.State.FAILED
        with transaction.atomic():
            if waiting.update(state=state, attempts=attempt + 1, error=error.message.to_json()) and again:
                seconds = min(max(BACK_OFF[attempt], error.retry_after or 0), BACK_OFF[-1])
                wake(
                    "alerts.deliver", delivery_id, attempt + 1, at=timezone.now() + timedelta(seconds=seconds)
                )
    else:
        waiting.update(state=Delivery.State.SENT, attempts=attempt + 1, error=None)


def abandon(delivery_id: str, attempt: int) -> None:
    Delivery.objects.filter(pk=delivery_id, state=Delivery.State.PENDING).update(
        state=Delivery.State.FAILED, error=message("Sending was interrupted too often.").to_json()
    )


def _is_overtaken(delivery: Delivery) -> bool:
    """A late "fine again" must not be the last word after a newer "critical"."""
    if (alert := delivery.alert) is None:
        return False
    newer = Delivery.objects.filter(alert__product=alert.product, alert__kind=alert.kind, alert__gt=alert.pk)
    sent = newer.filter(channel=delivery.channel, recipient=delivery.recipient, state=Delivery.State.SENT)
    return sent.exists()


def _queue(alert: Alert | None, channel: Channel | None, recipient: str, language: str) -> Delivery:
    kind = channel.kind if channel else Channel.Kind.EMAIL
    delivery = Delivery.objects.create(
        alert=alert, channel=channel, kind=kind, recipient=recipient, language=language
    )
    wake("alerts.deliver", str(delivery.pk), 0)
    return delivery
