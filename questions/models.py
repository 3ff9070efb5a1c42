"""Test questions, their past states, and what is on its way to becoming one."""

import uuid
from collections.abc import Sequence
from typing import Any, NamedTuple

from django.contrib.postgres.fields import ArrayField
from django.db import models
from django.db.models import Q
from django.utils import timezone
from django.utils.translation import gettext_lazy as _

from documents.models import Product
from questions.limits import MAX_KEY_LENGTH
from questions.spec import Evidence, QuestionSpec


class Place(NamedTuple):
    """What the documents say about a piece of evidence."""

    document: str | None = None
    """Where it was last seen; None if it never was."""
    missing: bool = False


class Content(models.Model):
    """The fields that a question shares with its frozen versions."""

    key = models.CharField(_("id"), max_length=MAX_KEY_LENGTH)
    question = models.TextField(_("question"))
    evidence = models.JSONField(_("evidence"), default=list, blank=True)
    reference_answer = models.TextField(_("reference answer"), null=True, blank=True)  # noqa: DJ001
    tags = ArrayField(models.TextField(), verbose_name=_("tags"), default=list, blank=True)
    answerable = models.BooleanField(_("answerable"), default=True)
    record = models.JSONField(_("record"), null=True, blank=True)

    class Meta:
        abstract = True

    def __str__(self) -> str:
        return self.question

    def spec(self) -> QuestionSpec:
        return QuestionSpec(
            key=self.key,
            question=self.question,
            evidence=tuple(Evidence.from_json(piece) for piece in self.evidence),
            reference_answer=self.reference_answer,
            tags=tuple(self.tags),
            active=getattr(self, "active", True),
            answerable=self.answerable,
            record=self.record,
        )

    @staticmethod
    def columns(spec: QuestionSpec) -> dict[str, Any]:
        columns = spec.to_json()
        columns["key"] = columns.pop("id")
        del columns["active"]
        return columns


class Question(Content):
    """Written through `questions.editing` and `questions.importing`, which apply the rules."""

    product = models.ForeignKey(
        Product, models.CASCADE, related_name="questions", verbose_name=_("product"), db_index=False
    )
    active = models.BooleanField(_("active"), default=True)
    draft = models.BooleanField(_("draft"), default=False)
    model_labelled = models.BooleanField(_("model-labelled"), default=False)
    places = models.JSONField(default=list, blank=True)
    """A `Place` for each piece of evidence."""
    evidence_missing = models.BooleanField(_("evidence missing"), default=False)
    revision = models.PositiveIntegerField(default=1)
    created_at = models.DateTimeField(_("created"), default=timezone.now)
    updated_at = models.DateTimeField(_("last change"), default=timezone.now)

    class Meta:
        db_table = "evaluation_questions"
        verbose_name = _("question")
        verbose_name_plural = _("questions")
        constraints = (
            models.UniqueConstraint(fields=("product", "key"), name="question_id_per_product"),
            models.CheckConstraint(condition=~Q(question="") & ~Q(key=""), name="question_given"),
            models.CheckConstraint(condition=~Q(draft=True, active=True), name="draft_is_inactive"),
        )

    def placed_evidence(self) -> dict[Evidence, Place]:
        places = iter(self.places)
        return {Evidence.from_json(piece): Place(*next(places, ())) for piece in self.evidence}

    def assign(self, spec: QuestionSpec, places: Sequence[Place]) -> None:
        """Take on a spec without saving. Switching a draft on approves it."""
        for name, value in self.columns(spec).items():
            setattr(self, name, value)
        self.active = spec.active
        self.draft = self.draft and not spec.active
        self.places = [list(place) for place in places]
        self.evidence_missing = any(place.missing for place in places)


class QuestionVersion(Content):
    """A question as a run saw it. It never changes, and it outlives the question."""

    product = models.ForeignKey(Product, models.CASCADE, related_name="+", db_index=False)
    digest = models.CharField(max_length=32, db_collation="C")
    scoring_digest = models.CharField(max_length=32, db_collation="C")
    """Covers what a retrieval score depends on. Runs are paired on this and the key."""

    class Meta:
        constraints = (
            models.UniqueConstraint(fields=("product", "digest"), name="question_version_content"),
        )


class Edit(models.Model):
    """A line of a question's history. `changes` maps a field to its old and new value."""

    class Origin(models.TextChoices):
        EDITOR = "editor", _("Edited")
        IMPORT = "import", _("Imported")
        DRAFTING = "drafting", _("Drafted by Claude")
        DOCUMENTS = "documents", _("Matched to a new document")

    question = models.ForeignKey(Question, models.CASCADE, related_name="edits")
    revision = models.PositiveIntegerField()
    origin = models.CharField(max_length=9, choices=Origin)
    author = models.CharField(max_length=254, blank=True)
    changes = models.JSONField(default=dict, blank=True)
    created_at = models.DateTimeField(default=timezone.now)

    class Meta:
        ordering = ("-revision",)

    def __str__(self) -> str:
        return f"{self.question_id} r{self.revision}"


class QuestionSet(models.Model):
    """The row that writers of a product's questions lock, one after the other."""

    product = models.OneToOneField(Product, models.CASCADE, primary_key=True, related_name="+")
    checked_version = models.PositiveIntegerField(default=0)
    """The corpus version that the questions' `places` describe."""

    def __str__(self) -> str:
        return f"{self.product_id} v{self.checked_version}"


class PendingImport(models.Model):
    """An uploaded file between its preview and its confirmation."""

    id = models.UUIDField(primary_key=True, default=uuid.uuid4)
    product = models.ForeignKey(Product, models.CASCADE, related_name="+")
    name = models.TextField()
    data = models.BinaryField()
    qrels = models.BinaryField(null=True)
    created_at = models.DateTimeField(default=timezone.now)

    def __str__(self) -> str:
        return self.name


class InboxItem(models.Model):
    """A real user's question or complaint, waiting for an editor."""

    class Status(models.TextChoices):
        OPEN = "open", _("Open")
        CONVERTED = "converted", _("Made a test question")
        DISMISSED = "dismissed", _("Dismissed")

    product = models.ForeignKey(Product, models.CASCADE, related_name="inbox", db_index=False)
    question = models.TextField(_("question"))
    answer = models.TextField(_("answer given"), blank=True)
    comment = models.TextField(_("complaint"), blank=True)
    status = models.CharField(_("status"), max_length=9, choices=Status, default=Status.OPEN)
    test_question = models.ForeignKey(Question, models.SET_NULL, null=True, blank=True, related_name="+")
    created_at = models.DateTimeField(_("received"), default=timezone.now)

    class Meta:
        ordering = ("-id",)
        indexes = (models.Index(fields=("product", "status", "id"), name="inbox_by_status"),)

    def __str__(self) -> str:
        return self.question


class Drafting(models.Model):
    """Claude writing questions for documents that have none."""

    class Status(models.TextChoices):
        RUNNING = "running", _("Running")
        COMPLETED = "completed", _("Completed")
        FAILED = "failed", _("Failed")
        CANCELLED = "cancelled", _("Cancelled")

    product = models.ForeignKey(Product, models.CASCADE, related_name="draftings")
    status = models.CharField(max_length=9, choices=Status, default=Status.RUNNING)
    started_by = models.CharField(max_length=254)
    model = models.CharField(max_length=100)
    remaining = models.JSONField(default=list)
    """The `drafting.excerpts.Excerpt`s that are still to be sent."""
    total = models.PositiveIntegerField()
    drafted = models.PositiveIntegerField(default=0)
    unverified = models.PositiveIntegerField(default=0)
    duplicates = models.PositiveIntegerField(default=0)
    failed = models.PositiveIntegerField(default=0)
    """Excerpts without a usable reply."""
    error = models.JSONField(null=True, blank=True)
    created_at = models.DateTimeField(default=timezone.now)

    class Meta:
        ordering = ("-id",)
        constraints = (
            models.UniqueConstraint(fields=("product",), condition=Q(status="running"), name="one_drafting"),
        )

    def __str__(self) -> str:
        return f"drafting:{self.pk}"

    @property
    def done(self) -> int:
        return self.total - len(self.remaining)
