"""Pipelines, and what the built-in one has computed for this tenant."""

from typing import Any

from django.contrib.postgres.fields import ArrayField
from django.db import models
from django.db.models import Q
from django.utils import timezone
from django.utils.translation import gettext_lazy as _

from documents.models import Product, lower_case
from pipelines import catalogue
from pipelines.config import BuiltinConfig
from pipelines.kinds import Kind, checked_config
from pipelines.outside.headers import take_headers
from tenants.encryption import EncryptedTextField


class Pipeline(models.Model):
    """A way to get passages for a question. The live one speaks for its product."""

    product = models.ForeignKey(Product, models.CASCADE, related_name="pipelines", db_index=False)
    slug = models.SlugField(_("short name"), db_index=False, validators=[lower_case])
    kind = models.CharField(_("kind"), max_length=10, choices=Kind, default=Kind.BUILTIN)
    config = models.JSONField(_("settings"), default=dict, blank=True)
    secret_headers = EncryptedTextField(blank=True, editable=False)
    """A JSON object, for a pipeline of kind `http`. It is never shown, frozen or copied."""
    live = models.BooleanField(_("live"), default=False, editable=False)
    created_at = models.DateTimeField(_("created"), default=timezone.now, editable=False)

    class Meta:
        ordering = ("-live", "slug")
        verbose_name = _("pipeline")
        verbose_name_plural = _("pipelines")
        constraints = (
            models.UniqueConstraint(fields=("product", "slug"), name="pipeline_slug_per_product"),
            models.UniqueConstraint(fields=("product",), condition=Q(live=True), name="one_live_pipeline"),
        )

    def __str__(self) -> str:
        return self.slug

    def clean(self) -> None:
        """Write the defaults out, so that a later change of them leaves this pipeline as it is."""
        if self.kind == Kind.HTTP:
            take_headers(self)
        if self.kind in Kind.values:
            self.config = checked_config(Kind(self.kind), self.config)

    def frozen(self) -> dict[str, Any]:
        """All that a run needs to repeat this pipeline, without secrets.

        A revision is null where this host lacks the model; the worker then reports the one it used.
        """
        if self.kind != Kind.BUILTIN:
            return {"kind": str(self.kind), "config": self.config, "revisions": {}}
        config = BuiltinConfig.from_json(self.config)
        revisions = {name: catalogue.current_revision(name) for name in config.models}
        return {
            "kind": str(self.kind),
            "config": config.as_json(),
            "revisions": revisions,
            "language": self.product.language,
        }


def _key(length: int) -> "models.CharField[str, str]":
    return models.CharField(max_length=length, db_collation="C")


class Split(models.Model):
    """Where a document's text was cut. It is also the trail by which erasure finds the pieces."""

    pk = models.CompositePrimaryKey("text_hash", "chunking")
    text_hash = _key(64)
    chunking = _key(48)
    spans = models.BinaryField()
    """Start and end of each passage, as little-endian 32-bit integers."""
    pieces = ArrayField(_key(64))
    """The hashes of the passages, and of any sentences that were embedded to find them."""


class Embedding(models.Model):
    pk = models.CompositePrimaryKey("text_hash", "model")
    text_hash = _key(64)
    model = _key(36)
    """Stands for the model's name, its revision and the prefix."""
    vector = models.BinaryField()
    """Little-endian float32."""
    seconds = models.FloatField()
    stored_on = models.DateField()


class RankerScore(models.Model):
    pk = models.CompositePrimaryKey("text_hash", "question_hash", "model")
    text_hash = _key(64)
    question_hash = _key(64)
    model = _key(36)
    logit = models.FloatField()
    seconds = models.FloatField()
    stored_on = models.DateField()


class Erasure(models.Model):
    """Tells the workers that indexes built before it may hold text that is gone."""

    created_at = models.DateTimeField(default=timezone.now)
