"""A run is a frozen record of what was measured. A result is one question's part of it."""

import uuid

from django.contrib.postgres.fields import ArrayField
from django.db import models
from django.db.models import F, Q
from django.db.models.lookups import IsNull
from django.utils import timezone
from django.utils.translation import gettext_lazy as _

from documents.models import Product
from pipelines.kinds import Kind
from pipelines.models import Pipeline
from questions.models import QuestionVersion


class Status(models.TextChoices):
    QUEUED = "queued", _("Waiting")
    RUNNING = "running", _("Running")
    GRADING = "grading", _("Grading answers")
    COMPLETED = "completed", _("Completed")
    FAILED = "failed", _("Failed")
    CANCELLED = "cancelled", _("Cancelled")


RETRIEVING = (Status.QUEUED, Status.RUNNING)
SCORED = (Status.GRADING, Status.COMPLETED)
ENDED = (Status.COMPLETED, Status.FAILED, Status.CANCELLED)


class Trigger(models.TextChoices):
    MANUAL = "manual", _("Started by hand")
    UPLOAD = "upload", _("Documents changed")
    SCHEDULE = "schedule", _("Schedule")
    SUBMISSION = "submission", _("Submitted results")


class QuestionSource(models.TextChoices):
    DATABASE = "database", _("The product's active questions")
    FILE = "file", _("A questions file")


class Phase(models.TextChoices):
    """What an unfinished run is busy with."""

    QUESTIONS = "questions", _("Asking the questions")
    UPLOAD = "upload", _("Waiting for an upload to be read")
    INDEXING = "indexing", _("Preparing the documents")


class Level(models.TextChoices):
    OK = "ok", _("OK")
    WARNING = "warning", _("Warning")
    CRITICAL = "critical", _("Critical")


class Run(models.Model):
    """Errors are stored messages. `metrics` is empty until retrieval is scored, and on failure."""

    id = models.UUIDField(primary_key=True, default=uuid.uuid4, editable=False)
    product = models.ForeignKey(Product, models.CASCADE, related_name="runs", db_index=False)
    pipeline = models.ForeignKey(Pipeline, models.SET_NULL, null=True, related_name="runs")
    pipeline_slug = models.CharField(max_length=100)
    pipeline_config = models.JSONField(default=dict)
    model_revisions = models.JSONField(default=dict, blank=True)
    corpus_version = models.PositiveIntegerField(default=0)
    question_source = models.CharField(max_length=8, choices=QuestionSource, default=QuestionSource.DATABASE)
    trigger = models.CharField(max_length=10, choices=Trigger, default=Trigger.MANUAL)
    started_by = models.CharField(max_length=254, blank=True)
    commit = models.CharField(max_length=200, blank=True)
    include_generation = models.BooleanField(default=False)
    live = models.BooleanField(default=False)
    variant = models.BooleanField(default=False)
    """Part of an experiment."""

    status = models.CharField(max_length=9, choices=Status, default=Status.QUEUED)
    holds_slot = models.BooleanField(default=False)
    lease = models.UUIDField(null=True, blank=True)
    phase = models.CharField(max_length=9, choices=Phase, default=Phase.QUESTIONS)
    progress_done = models.PositiveIntegerField(default=0)
    progress_total = models.PositiveIntegerField(default=0)
    indexing_percent = models.PositiveSmallIntegerField(default=0)
    error = models.JSONField(null=True, blank=True)

    question_count = models.PositiveIntegerField(default=0)
    scored_count = models.PositiveIntegerField(default=0)
    error_count = models.PositiveIntegerField(default=0)
    metrics = models.JSONField(default=dict, blank=True)
    intervals = models.JSONField(default=dict, blank=True)
    diagnoses = models.JSONField(default=dict, blank=True)
    """How many scored questions have each diagnosis."""
    thresholds = models.JSONField(default=dict, blank=True)
    alert_level = models.CharField(max_length=8, choices=Level, blank=True)
    grader_metrics = models.JSONField(default=dict, blank=True)
    grading_error = models.JSONField(null=True, blank=True)

    created_at = models.DateTimeField(default=timezone.now)
    started_at = models.DateTimeField(null=True, blank=True)
    published_at = models.DateTimeField(null=True, blank=True)
    """When retrieval was scored. From then on a live run speaks for its product."""
    finished_at = models.DateTimeField(null=True, blank=True)
    details_trimmed = models.BooleanField(default=False)

    class Meta:
        verbose_name = _("run")
        verbose_name_plural = _("runs")
        constraints = (
            models.UniqueConstraint(
                fields=("holds_slot",),
                condition=Q(holds_slot=True, status__in=("queued", "running")),
                name="one_run_slot",
            ),
        )
        indexes = (
            models.Index(fields=("product", "-created_at"), name="run_by_product"),
            models.Index(
                fields=("product", "-published_at"),
                condition=Q(live=True, published_at__isnull=False),
                name="run_published",
            ),
            models.Index(
                fields=("product", "-finished_at"),
                condition=Q(live=True, status="failed"),
                name="run_failed",
            ),
            models.Index(
                fields=("product", "-published_at"),
                condition=Q(live=True) & ~Q(grader_metrics={}),
                name="run_graded",
            ),
        )

    def __str__(self) -> str:
        return str(self.id)

    @property
    def kind(self) -> str:
        return str(self.pipeline_config.get("kind", Kind.BUILTIN))

    @property
    def has_ended(self) -> bool:
        return self.status in ENDED


class Workload(models.Model):
    """What a run has been given to do. It goes when retrieval ends."""

    run = models.OneToOneField(Run, models.CASCADE, primary_key=True)
    version_ids = ArrayField(models.BigIntegerField())
    submitted = models.JSONField(null=True, blank=True)
    """A submission's results, by question id."""

    def __str__(self) -> str:
        return str(self.run_id)


class Breakdown(models.Model):
    """A run's diagnoses by tag and by document, as rows of `name` and `diagnoses`, worst first."""

    run = models.OneToOneField(Run, models.CASCADE, primary_key=True)
    tags = models.JSONField(default=list)
    documents = models.JSONField(default=list)

    def __str__(self) -> str:
        return str(self.run_id)


WORST_FIRST = (
    IsNull(F("error"), True),
    "-scored",
    F("rank").desc(nulls_first=True),
    "scores__ndcg_at_10",
    "pk",
)
"""An order for results: errors, misses, hits from the lowest, and then what was not scored."""


class Result(models.Model):
    """Texts are held by hash, so a result stays small however long its passages are."""

    run = models.ForeignKey(Run, models.CASCADE, related_name="results", db_index=False)
    version = models.ForeignKey(QuestionVersion, models.RESTRICT, related_name="results")
    key = models.TextField()
    scored = models.BooleanField(default=False)
    error = models.JSONField(null=True, blank=True)
    rank = models.PositiveSmallIntegerField(null=True, blank=True)
    scores = models.JSONField(default=dict, blank=True)
    diagnosis = models.CharField(max_length=20, blank=True)
    findings = models.JSONField(default=list, blank=True)
    """One `scoring.assessment.Finding` for each usable piece of evidence, with its `document`."""
    retrieved = models.JSONField(default=list, blank=True)
    """Passages as `document`, `chunk_id`, `hash`, `score` and `pages`, best first."""
    candidates = models.JSONField(default=list, blank=True)
    """The retriever's order: a rank in `retrieved`, or a passage that did not get there."""
    answer = models.CharField(max_length=64, null=True, blank=True)  # noqa: DJ001
    tool_calls = models.JSONField(default=list, blank=True)
    seconds = models.FloatField(default=0)
    characters = models.PositiveIntegerField(default=0)
    """The length of the top five passages together."""

    class Meta:
        verbose_name = _("result")
        verbose_name_plural = _("results")
        constraints = (models.UniqueConstraint(fields=("run", "key"), name="result_per_question"),)

    def __str__(self) -> str:
        return self.key
