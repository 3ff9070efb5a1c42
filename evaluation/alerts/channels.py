"""Maintaining the channels that alerts go to."""

import base64
import secrets

from django.core.exceptions import ValidationError
from django.db import transaction
from django.utils.translation import gettext as _

from accounts import audit
from accounts.actors import Actor
from evaluation.alerts.deliveries import queue_for_channel
from evaluation.alerts.models import Channel, Delivery
from evaluation.alerts.senders import CHANNEL_GONE

MAX_CHANNELS = 50


@transaction.atomic
def save_channel(actor: Actor, channel: Channel) -> str | None:
    """Returns a webhook's signing secret when a new one was made. Each new URL gets its own."""
    channel.full_clean()
    before = Channel.objects.filter(pk=channel.pk).first()
    if before is None and Channel.objects.count() >= MAX_CHANNELS:
        raise ValidationError(_("A tenant can have at most %(limit)s channels.") % {"limit": MAX_CHANNELS})
    if before and before.kind != channel.kind:
        raise ValidationError({"kind": _("A channel keeps its kind. Add a new one instead.")})
    renew = channel.kind == Channel.Kind.WEBHOOK and (before is None or before.url != channel.url)
    if renew:
        channel.secret = f"whsec_{base64.b64encode(secrets.token_bytes(32)).decode()}"
    channel.save()
    action = "channel.change" if before else "channel.create"
    audit.record(actor, action, channel, kind=channel.kind, host=channel.host)
    return channel.secret if renew else None


@transaction.atomic
def delete_channel(actor: Actor, channel: Channel) -> None:
    audit.record(actor, "channel.delete", channel)
    channel.deliveries.filter(state=Delivery.State.PENDING).update(
        state=Delivery.State.FAILED, error=CHANNEL_GONE.to_json()
    )
    channel.delete()


@transaction.atomic
def send_test(actor: Actor, channel: Channel) -> list[Delivery]:
    audit.record(actor, "channel.test", channel)
    channel.deliveries.filter(alert=None).delete()
    return queue_for_channel(channel, None)
