from django.contrib.postgres.fields import ArrayField
from django.contrib.postgres.indexes import GinIndex
from django.db import models
from django.utils import timezone


class Month(models.Model):
    """What a calendar month has cost, open calls at their worst case. Its lock guards the budget."""

    start = models.DateField(primary_key=True)
    cost = models.DecimalField(max_digits=16, decimal_places=8, default=0)

    def __str__(self) -> str:
        return f"{self.start:%Y-%m}"


class Call(models.Model):
    """One request to Claude and what it cost. It holds neither the request nor the reply."""

    class State(models.TextChoices):
        OPEN = "open"
        ANSWERED = "answered"
        CUT_OFF = "cut_off"
        UNUSABLE = "unusable"
        REJECTED = "rejected"
        THROTTLED = "throttled"
        FAILED = "failed"
        # No reply arrived, so the call may have been billed. It keeps its worst-case cost.
        LOST = "lost"
        # All the calls of an account that has long been closed.
        SUMMED = "summed"

    month = models.ForeignKey(Month, models.PROTECT)
    account = models.CharField(max_length=100, db_index=True)
    digest = models.CharField(max_length=64)
    model = models.CharField(max_length=200)
    state = models.CharField(max_length=10, choices=State, default=State.OPEN)
    calls = models.PositiveIntegerField(default=1)
    input_tokens = models.PositiveBigIntegerField(default=0)
    cache_write_tokens = models.PositiveBigIntegerField(default=0)
    cache_read_tokens = models.PositiveBigIntegerField(default=0)
    output_tokens = models.PositiveBigIntegerField(default=0)
    cost = models.DecimalField(max_digits=16, decimal_places=8)
    error = models.JSONField(null=True, blank=True)
    created_at = models.DateTimeField(auto_now_add=True)

    class Meta:
        indexes = (models.Index(fields=["digest"], condition=models.Q(state="open"), name="claude_open"),)

    def __str__(self) -> str:
        return f"{self.account} {self.state}"


class StoredReply(models.Model):
    """A usable reply, under everything that determined it."""

    digest = models.CharField(max_length=64, primary_key=True)
    content = models.JSONField()
    sources = ArrayField(models.CharField(max_length=64), default=list)
    used_on = models.DateField(default=timezone.localdate)

    class Meta:
        indexes = (GinIndex(fields=["sources"], name="claude_reply_sources"),)

    def __str__(self) -> str:
        return self.digest
