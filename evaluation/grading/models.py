"""What a run's answers are graded with, and each grader's verdict on each answer."""

from django.db import models
from django.utils.translation import gettext_lazy as _
from django.utils.translation import pgettext_lazy

from evaluation.runs.models import Result, Run
from graders.models import GraderVersion
from graders.samples import Outcome
from tenants.messages import show

OUTCOMES = {
    Outcome.PASS.value: pgettext_lazy("verdict", "Passed"),
    Outcome.FAIL.value: pgettext_lazy("verdict", "Failed"),
    Outcome.ERROR.value: _("Not judged"),
    Outcome.NOT_APPLICABLE.value: _("Not applicable"),
}


class Grading(models.Model):
    """Frozen when grading begins, so that an edit meanwhile does not split a run in two."""

    run = models.OneToOneField(Run, models.CASCADE, primary_key=True)
    graders = models.JSONField()
    """For each grader: `version`, `name`, `tags`, `questions` and `threshold`."""
    generator_model = models.CharField(max_length=100, blank=True)
    """Empty where the pipeline brings its own answers."""
    judge_model = models.CharField(max_length=100, blank=True)
    """Empty where there was no API key."""
    prompt_version = models.CharField(max_length=8, blank=True)
    done_through = models.BigIntegerField(default=0)
    """Results up to this id have all their grades."""
    stopped = models.JSONField(null=True, blank=True)
    """Why Claude is no longer asked. Code checks go on."""

    def __str__(self) -> str:
        return str(self.run_id)


class Grade(models.Model):
    run = models.ForeignKey(Run, models.CASCADE, related_name="grades", db_index=False)
    """That of the result. Without it, finding a run's failures reads the grades of every run."""
    result = models.ForeignKey(Result, models.CASCADE, related_name="grades", db_index=False)
    grader = models.CharField(max_length=50)
    version = models.ForeignKey(GraderVersion, models.RESTRICT, related_name="grades")
    outcome = models.CharField(max_length=14, choices=OUTCOMES)
    score = models.FloatField(null=True, blank=True)
    reason = models.JSONField(null=True, blank=True)
    """A judge's text or a stored message, with personal data masked. Null once erased."""
    marks = models.JSONField(default=list, blank=True)
    """The spans of the answer that are at fault."""
    details = models.JSONField(default=list, blank=True)
    """`text`, `holds` and `reason` for each claim, statement or passage."""

    class Meta:
        constraints = (models.UniqueConstraint(fields=("result", "grader"), name="grade_per_grader"),)
        indexes = (models.Index(fields=("run", "outcome", "grader"), name="grade_by_run"),)

    def __str__(self) -> str:
        return f"{self.grader}: {self.outcome}"

    @property
    def explanation(self) -> str:
        return self.reason if isinstance(self.reason, str) else show(self.reason) or ""
