"""An experiment tries several pipelines on one frozen corpus and set of questions."""

from django.contrib.postgres.fields import ArrayField
from django.db import models
from django.db.models import Count, F, Q
from django.utils import timezone
from django.utils.translation import gettext_lazy as _

from documents.models import Product
from evaluation.runs.models import Run
from pipelines.models import Pipeline


class State(models.TextChoices):
    RUNNING = "running", _("Running")
    COMPLETED = "completed", _("Completed")
    CANCELLED = "cancelled", _("Cancelled")


class Experiment(models.Model):
    product = models.ForeignKey(Product, models.CASCADE, related_name="experiments")
    name = models.CharField(_("name"), max_length=200, blank=True)
    status = models.CharField(max_length=9, choices=State, default=State.RUNNING)
    corpus_version = models.PositiveIntegerField()
    version_ids = ArrayField(models.BigIntegerField())
    """The versions of the questions."""
    question_source = models.CharField(max_length=8)
    include_generation = models.BooleanField(default=False)
    started_by = models.CharField(max_length=254)
    created_at = models.DateTimeField(default=timezone.now)
    finished_at = models.DateTimeField(null=True, blank=True)

    done: int
    total: int
    question_count: int
    """Set by `with_progress`. The first two count variants."""

    def __str__(self) -> str:
        return self.name or _("Experiment %(number)s") % {"number": self.pk}

    @classmethod
    def with_progress(cls) -> "models.QuerySet[Experiment]":
        done = Count("variants", filter=Q(variants__ended=True))
        counted = cls.objects.annotate(
            done=done, total=Count("variants"), question_count=F("version_ids__len")
        )
        return counted.select_related("product").defer("version_ids").order_by("-pk")


class Variant(models.Model):
    """One pipeline to try. Number 0 is the reference, with which the others are compared."""

    experiment = models.ForeignKey(Experiment, models.CASCADE, related_name="variants", db_index=False)
    number = models.PositiveSmallIntegerField()
    kind = models.CharField(max_length=10)
    config = models.JSONField()
    pipeline = models.ForeignKey(Pipeline, models.SET_NULL, null=True, related_name="+")
    """The saved pipeline that it came from. A point of the grid is saved only when it is promoted."""
    slug = models.CharField(max_length=50)
    run = models.OneToOneField(Run, models.RESTRICT, null=True, related_name="+")
    ended = models.BooleanField(default=False)
    error = models.JSONField(null=True)
    """Why it could not start."""
    seconds = models.FloatField(null=True)
    characters = models.FloatField(null=True)
    compared = models.PositiveIntegerField(default=0)
    differences = models.JSONField(default=dict)
    """From the reference, in `search` and, where they were graded, in `answers`."""

    class Meta:
        ordering = ("number",)
        constraints = (models.UniqueConstraint(fields=("experiment", "number"), name="variant_number"),)

    def __str__(self) -> str:
        return str(_("Variant %(number)s") % {"number": self.number} if self.number else _("Reference"))

    def as_pipeline(self) -> Pipeline:
        """The saved pipeline while it is still what was tried, else an unsaved one."""
        if self.pipeline and self.pipeline.frozen()["config"] == self.config:
            return self.pipeline
        return Pipeline(product=self.experiment.product, slug=self.slug, kind=self.kind, config=self.config)
