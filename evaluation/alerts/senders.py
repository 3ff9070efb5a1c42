"""One delivery as an email, a Slack or Teams message or a signed webhook. Users' text goes as plain text."""

import html
import json
import smtplib
from dataclasses import dataclass
from typing import Any

from django.core.mail import send_mail
from django.utils import timezone
from django.utils.translation import gettext as _
from standardwebhooks import Webhook

from evaluation.alerts.models import Channel, Delivery
from evaluation.runs.labels import MEASURED
from tenants.context import current_tenant
from tenants.messages import Message, message
from tenants.outbound import Client, OutboundError

CHANNEL_GONE = message("The channel has been deleted.")


@dataclass(frozen=True)
class Notification:
    title: str
    lines: list[str]
    link: str


def send(delivery: Delivery) -> None:
    """Raises `OutboundError` unless the other side accepted it."""
    note = _compose(delivery)
    if delivery.kind == Channel.Kind.EMAIL:
        _email(delivery.recipient, note)
        return
    channel = delivery.channel
    if channel is None:
        raise OutboundError(CHANNEL_GONE)
    headers = {"Content-Type": "application/json"}
    if channel.kind == Channel.Kind.WEBHOOK:
        body, now = json.dumps(_event(delivery, note)), timezone.now()
        headers |= {
            "webhook-id": str(delivery.pk),
            "webhook-timestamp": str(int(now.timestamp())),
            "webhook-signature": Webhook(channel.secret).sign(str(delivery.pk), now, body),
        }
    else:
        body = json.dumps(_slack(note) if channel.kind == Channel.Kind.SLACK else _teams(note))
    client = Client.for_tenant(current_tenant())
    client.request("POST", channel.url, headers=headers, body=body.encode()).raise_for_status()


def _compose(delivery: Delivery) -> Notification:
    tenant, alert = current_tenant(), delivery.alert
    if alert is None:
        return Notification(
            _("Test message from avs-eval"), [_("This channel works.")], tenant.url("/admin/")
        )
    lines = [str(Message.from_json(reason)) for reason in alert.reasons]
    if alert.run:
        lines.append(_("Measured: %(system)s") % {"system": MEASURED[alert.run.kind]})
    title = f"{alert.product.name}: {Message.from_json(alert.headline)}"
    return Notification(" ".join(title.split()), lines, tenant.url(f"/admin/alerts/{alert.pk}/"))


def _email(address: str, note: Notification) -> None:
    try:
        send_mail(f"[avs-eval] {note.title}", "\n\n".join([*note.lines, note.link]), None, [address])
    except (smtplib.SMTPException, OSError) as error:
        raise OutboundError(message("The mail server did not accept the message."), retryable=True) from error


def _slack(note: Notification) -> dict[str, Any]:
    def plain(text: str, limit: int) -> dict[str, Any]:
        return {"type": "plain_text", "text": text[:limit], "emoji": False}

    return {
        "text": html.escape(note.title, quote=False),
        "mrkdwn": False,
        "blocks": [
            {"type": "header", "text": plain(note.title, 150)},
            *({"type": "section", "text": plain(line, 3000)} for line in note.lines[:40]),
            {"type": "section", "text": {"type": "mrkdwn", "text": f"<{note.link}|{_('Open in avs-eval')}>"}},
        ],
    }


def _teams(note: Notification) -> dict[str, Any]:
    def plain(text: str, **style: str) -> dict[str, Any]:
        # Unlike a TextBlock, a TextRun is not read as Markdown.
        return {"type": "RichTextBlock", "inlines": [{"type": "TextRun", "text": text, **style}]}

    card = {
        "type": "AdaptiveCard",
        "version": "1.2",
        "body": [plain(note.title, weight="bolder"), *map(plain, note.lines)],
        "actions": [{"type": "Action.OpenUrl", "title": _("Open in avs-eval"), "url": note.link}],
    }
    return {
        "type": "message",
        "attachments": [{"contentType": "application/vnd.microsoft.card.adaptive", "content": card}],
    }


def _event(delivery: Delivery, note: Notification) -> dict[str, Any]:
    data: dict[str, Any] = {
        "tenant": current_tenant().slug,
        "title": note.title,
        "reasons": note.lines,
        "url": note.link,
    }
    if alert := delivery.alert:
        data |= {
            "alert_id": alert.pk,
            "product": alert.product.slug,
            "level": alert.level,
            "run_id": alert.run and str(alert.run.pk),
            "metrics": alert.run.metrics if alert.run else {},
        }
    kind = f"alert.{alert.kind}" if alert else "test"
    return {"type": kind, "timestamp": delivery.created_at.isoformat(), "data": data}
