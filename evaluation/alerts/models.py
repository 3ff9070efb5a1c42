"""Each change of a product's state is an alert. Each attempt to tell someone is a delivery."""

import uuid
from datetime import time
from functools import cache
from urllib.parse import urlsplit
from zoneinfo import available_timezones

from django.conf import settings
from django.contrib.postgres.fields import ArrayField
from django.core.exceptions import ValidationError
from django.core.validators import MaxValueValidator
from django.db import models
from django.utils.translation import gettext_lazy as _

from documents.models import Product
from evaluation.runs.models import Level, Run
from tenants.encryption import EncryptedTextField
from tenants.outbound import validate_url

MAX_ADDRESSES = 50


class AlertQuerySet(models.QuerySet["Alert"]):
    def with_details(self) -> "AlertQuerySet":
        return self.select_related("product").prefetch_related("deliveries")

    def open(self) -> "AlertQuerySet":
        return self.filter(acknowledged_at=None).exclude(level=Level.OK)


class Alert(models.Model):
    class Kind(models.TextChoices):
        QUALITY = "quality", _("Search quality")
        ANSWERS = "answers", _("Answer quality")
        FAILURE = "failure", _("Failed run")
        SCHEDULE = "schedule", _("Missed schedule")

    product = models.ForeignKey(Product, models.CASCADE, related_name="alerts")
    run = models.ForeignKey(Run, models.SET_NULL, null=True, related_name="alerts")
    kind = models.CharField(max_length=10, choices=Kind)
    level = models.CharField(max_length=8, choices=Level)
    headline = models.JSONField()
    reasons = models.JSONField(default=list)
    created_at = models.DateTimeField(auto_now_add=True)
    acknowledged_at = models.DateTimeField(null=True)
    acknowledged_by = models.CharField(max_length=300, blank=True)

    objects = AlertQuerySet.as_manager()

    class Meta:
        ordering = ["-pk"]

    @property
    def is_open(self) -> bool:
        return self.level != Level.OK and self.acknowledged_at is None


class Watch(models.Model):
    """What people were last told about a product, and up to when its runs have been looked at."""

    product = models.OneToOneField(Product, models.CASCADE, primary_key=True)
    levels = models.JSONField(default=dict)
    seen_until = models.DateTimeField(null=True)


class Channel(models.Model):
    class Kind(models.TextChoices):
        EMAIL = "email", _("Email")
        SLACK = "slack", "Slack"
        TEAMS = "teams", "Microsoft Teams"
        WEBHOOK = "webhook", _("Signed webhook")

    name = models.CharField(_("name"), max_length=100)
    kind = models.CharField(_("kind"), max_length=8, choices=Kind)
    addresses = ArrayField(models.EmailField(), verbose_name=_("email addresses"), default=list, blank=True)
    # Whoever has the URL of a Slack or Teams webhook can post there, so it is a secret.
    url = EncryptedTextField(_("webhook URL"), blank=True, validators=[validate_url])
    secret = EncryptedTextField(blank=True, editable=False)
    product = models.ForeignKey(Product, models.CASCADE, null=True, blank=True, verbose_name=_("product"))
    language = models.CharField(_("language"), max_length=8, choices=settings.LANGUAGES, default="de")
    active = models.BooleanField(_("active"), default=True)

    class Meta:
        ordering = ["pk"]

    def __str__(self) -> str:
        return self.name

    @property
    def host(self) -> str:
        return urlsplit(self.url).hostname or ""

    def clean(self) -> None:
        if self.kind == self.Kind.EMAIL:
            self.url = ""
            if not 0 < len(self.addresses) <= MAX_ADDRESSES:
                text = _("Enter between 1 and %(limit)s email addresses.") % {"limit": MAX_ADDRESSES}
                raise ValidationError({"addresses": text})
        elif self.kind:
            self.addresses = []
            if not self.url:
                raise ValidationError({"url": _("Enter the URL of the webhook.")})


class Delivery(models.Model):
    """Without an alert it is a test message. Without a channel it is an email to an administrator."""

    class State(models.TextChoices):
        PENDING = "pending", _("Being sent")
        SENT = "sent", _("Sent")
        FAILED = "failed", _("Not delivered")

    id = models.UUIDField(primary_key=True, default=uuid.uuid4)
    alert = models.ForeignKey(Alert, models.CASCADE, null=True, related_name="deliveries")
    channel = models.ForeignKey(Channel, models.SET_NULL, null=True, related_name="deliveries")
    kind = models.CharField(max_length=8, choices=Channel.Kind)
    recipient = models.CharField(max_length=254)
    language = models.CharField(max_length=8)
    state = models.CharField(max_length=8, choices=State, default=State.PENDING)
    attempts = models.PositiveSmallIntegerField(default=0)
    error = models.JSONField(null=True)
    created_at = models.DateTimeField(auto_now_add=True)

    class Meta:
        ordering = ["created_at"]


def default_time_zone() -> str:
    return settings.TIME_ZONE


@cache
def time_zones() -> list[str]:
    """Kept, because `available_timezones` opens every zone's file."""
    return sorted(available_timezones())


def validate_time_zone(name: str) -> None:
    if name not in time_zones():
        raise ValidationError(_("Enter a time zone such as Europe/Berlin."))


class Schedule(models.Model):
    class Cadence(models.TextChoices):
        HOURLY = "hourly", _("Every hour")
        DAILY = "daily", _("Every day")
        WEEKLY = "weekly", _("Every week")

    product = models.OneToOneField(Product, models.CASCADE, primary_key=True)
    cadence = models.CharField(_("how often"), max_length=8, choices=Cadence, default=Cadence.DAILY)
    at = models.TimeField(_("time of day"), default=time(6), help_text=_("Hourly runs use its minutes."))
    weekday = models.PositiveSmallIntegerField(_("weekday"), default=0, validators=[MaxValueValidator(6)])
    time_zone = models.CharField(
        _("time zone"), max_length=64, default=default_time_zone, validators=[validate_time_zone]
    )
    include_generation = models.BooleanField(_("Also grade the answers"), default=False)
    next_at = models.DateTimeField(editable=False)
