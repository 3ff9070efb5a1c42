"""What comparisons keep: a pinned baseline, each run's explanation, and the promotions made."""

from django.db import models
from django.utils import timezone

from documents.models import Product
from evaluation.runs.models import Run
from pipelines.models import Pipeline


class PinnedBaseline(models.Model):
    """The run that the gate compares with, so that small drops cannot add up."""

    product = models.OneToOneField(Product, models.CASCADE, primary_key=True, related_name="+")
    run = models.OneToOneField(Run, models.RESTRICT, related_name="pin")

    def __str__(self) -> str:
        return str(self.run_id)


class Explanation(models.Model):
    """A scored run against the live run before it. Sentences are stored messages."""

    run = models.OneToOneField(Run, models.CASCADE, primary_key=True, related_name="explanation")
    previous = models.ForeignKey(Run, models.SET_NULL, null=True, related_name="+")
    marks = models.JSONField(default=list)
    """Which of `documents`, `questions` and `pipeline` changed."""
    changes = models.JSONField(default=list)
    conclusion = models.JSONField(null=True)
    cause = models.JSONField(null=True)
    culprits = models.JSONField(default=list)
    regressed_count = models.PositiveIntegerField(default=0)
    improved_count = models.PositiveIntegerField(default=0)
    broke_count = models.PositiveIntegerField(default=0)
    fixed_count = models.PositiveIntegerField(default=0)

    def __str__(self) -> str:
        return str(self.run_id)


class Promotion(models.Model):
    """A change of the live pipeline, with what a rollback needs. A rollback is one too."""

    product = models.ForeignKey(Product, models.CASCADE, related_name="+")
    pipeline = models.ForeignKey(Pipeline, models.SET_NULL, null=True, related_name="+")
    previous = models.ForeignKey(Pipeline, models.SET_NULL, null=True, related_name="+")
    previous_slug = models.CharField(max_length=100)
    previous_kind = models.CharField(max_length=20)
    previous_config = models.JSONField()
    """Once a pipeline is no longer live it can be edited or deleted."""
    created_at = models.DateTimeField(default=timezone.now)

    def __str__(self) -> str:
        return f"from {self.previous_slug}"
