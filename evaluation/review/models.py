"""People's labels, and the judges' verdicts that they are compared with."""

from django.db import models

from documents.models import Product
from evaluation.runs.models import Result
from graders.models import GraderVersion


class Case(models.Model):
    """A judged answer. Equal answers with equal sources have one digest, so they share their labels."""

    result = models.OneToOneField(Result, models.CASCADE, primary_key=True)
    digest = models.CharField(max_length=64, db_index=True)
    answer_key = models.CharField(max_length=64)
    """Recognises the answer among a judge's examples."""
    drawn = models.BooleanField(default=False)
    """In its run's random sample."""

    def __str__(self) -> str:
        return self.digest


class Label(models.Model):
    """A person's verdict on one case by one judge's criterion. It holds for all of the judge's versions."""

    product = models.ForeignKey(Product, models.CASCADE, db_index=False)
    grader = models.CharField(max_length=50)
    case = models.CharField(max_length=64)
    answer_key = models.CharField(max_length=64)
    question_key = models.TextField()
    failed = models.BooleanField()
    score = models.PositiveSmallIntegerField(null=True, blank=True)
    note = models.CharField(max_length=200, blank=True)
    """The kind of failure, in the reviewer's words."""
    reviewer = models.CharField(max_length=254)
    created_at = models.DateTimeField(auto_now_add=True)

    class Meta:
        constraints = (models.UniqueConstraint(fields=("product", "grader", "case"), name="label_per_case"),)

    def __str__(self) -> str:
        return f"{self.grader}: {self.question_key}"


class Pair(models.Model):
    """A version's verdict on a labelled case. It is a copy, so that it outlasts retention."""

    label = models.ForeignKey(Label, models.CASCADE, related_name="pairs", db_index=False)
    version = models.ForeignKey(GraderVersion, models.CASCADE, related_name="pairs")
    result = models.ForeignKey(Result, models.SET_NULL, null=True)
    failed = models.BooleanField()
    score = models.FloatField(null=True, blank=True)

    class Meta:
        constraints = (models.UniqueConstraint(fields=("label", "version"), name="pair_per_version"),)

    def __str__(self) -> str:
        return f"{self.label_id}, {self.version_id}"
