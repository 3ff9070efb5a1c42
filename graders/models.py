"""A product's graders as they are set now, and each form in which one has graded."""

from django.contrib.postgres.fields import ArrayField
from django.core.exceptions import ValidationError
from django.core.validators import MaxValueValidator, MinValueValidator
from django.db import models
from django.utils.translation import gettext_lazy as _

from documents.models import Product, lower_case
from graders.judges.judge import Judge
from graders.kinds import KINDS, Kind, name_of


class Configured(models.Model):
    product = models.ForeignKey(Product, models.CASCADE, db_index=False)
    slug = models.SlugField(_("short name"), db_index=False, validators=[lower_case])
    name = models.CharField(_("name"), max_length=100, blank=True)
    kind = models.CharField(max_length=20)
    options = models.JSONField(default=dict, blank=True)

    class Meta:
        abstract = True

    def __str__(self) -> str:
        return self.slug

    @property
    def definition(self) -> Kind:
        return KINDS[self.kind]

    @property
    def title(self) -> str:
        return name_of(self.kind, self.name)


class Grader(Configured):
    """It applies to questions with one of `tags` or `questions`, and with neither set to all."""

    active = models.BooleanField(_("switched on"), default=True)
    tags = ArrayField(models.TextField(), default=list, blank=True)
    questions = ArrayField(models.TextField(), default=list, blank=True)
    threshold = models.FloatField(
        null=True, blank=True, validators=[MinValueValidator(0), MaxValueValidator(1)]
    )
    """A failure rate above it raises a warning and fails the gate."""

    class Meta:
        verbose_name = _("grader")
        verbose_name_plural = _("graders")
        ordering = ("pk",)
        constraints = (models.UniqueConstraint(fields=("product", "slug"), name="grader_slug"),)

    @property
    def built_in(self) -> bool:
        return self.slug == self.kind and self.definition.built_in

    def clean(self) -> None:
        if self.kind not in KINDS:
            raise ValidationError({"kind": _("Choose one of: %(kinds)s.") % {"kinds": ", ".join(KINDS)}})
        try:
            self.options = self.definition.clean(self.options)
        except ValidationError as error:
            raise ValidationError({"options": error.messages}) from error


class GraderVersion(Configured):
    """All that decides a grader's verdicts: its options and, for a judge, its prompt and its model.

    Only its name ever changes, and it outlives its grader.
    """

    digest = models.CharField(primary_key=True, max_length=16)
    number = models.PositiveIntegerField()
    model = models.CharField(max_length=100, blank=True)
    """Empty for a code check."""
    language = models.CharField(max_length=8)
    created_at = models.DateTimeField(auto_now_add=True)

    class Meta:
        constraints = (models.UniqueConstraint(fields=("product", "slug", "number"), name="grader_version"),)

    @property
    def judge(self) -> Judge | None:
        """None for a code check."""
        return self.definition.judge(**self.options) if self.model and self.definition.judge else None
