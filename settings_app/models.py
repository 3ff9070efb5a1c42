"""A tenant's settings: one row in its schema."""

from decimal import Decimal
from typing import Any

from django.conf import settings
from django.core.exceptions import ValidationError
from django.core.validators import MaxValueValidator, MinValueValidator, RegexValidator
from django.db import models
from django.utils.translation import gettext_lazy as _

from settings_app.model_ids import undated
from tenants.encryption import EncryptedTextField

SHARE = [MinValueValidator(0), MaxValueValidator(1)]
MODEL_ID = [RegexValidator(r"\A[\w.:@/-]+\Z", _("Enter a model id such as claude-sonnet-5-6."))]


class TenantSettings(models.Model):
    eval_recall_warning_threshold = models.FloatField(
        _("Warning when Recall@5 is below"), default=0.85, validators=SHARE
    )
    eval_recall_critical_threshold = models.FloatField(
        _("Critical when Recall@5 is below"), default=0.70, validators=SHARE
    )
    eval_mrr_warning_threshold = models.FloatField(
        _("Warning when MRR is below"), default=0.60, validators=SHARE
    )
    eval_mrr_critical_threshold = models.FloatField(
        _("Critical when MRR is below"), default=0.40, validators=SHARE
    )
    eval_auto_after_upload = models.BooleanField(_("Evaluate after every change of documents"), default=True)
    eval_gate_ratio = models.FloatField(
        _("Share of the baseline that a change must reach"),
        default=0.95,
        validators=SHARE,
        help_text=_("At 0.95, a change fails when Recall@5 or MRR loses more than a twentieth."),
    )
    eval_gate_require_significance = models.BooleanField(
        _("Fail only when the drop cannot be chance"), default=False
    )
    anthropic_api_key = EncryptedTextField(
        _("Anthropic API key"),
        blank=True,
        validators=[RegexValidator(r"\A[!-~]{8,500}\Z", _("This does not look like an API key."))],
    )
    eval_monthly_budget = models.DecimalField(
        _("Monthly budget in US dollars"),
        max_digits=9,
        decimal_places=2,
        default=Decimal(50),
        validators=[MinValueValidator(Decimal(0))],
        help_text=_("No request goes to Claude that could exceed it."),
    )
    eval_generator_model = models.CharField(
        _("Model that writes answers"), max_length=100, default="claude-haiku-5-5", validators=MODEL_ID
    )
    eval_judge_model = models.CharField(
        _("Model that judges answers"), max_length=100, default="claude-sonnet-5-6", validators=MODEL_ID
    )
    eval_review_share = models.FloatField(
        _("Share of answers drawn for review"),
        default=0.15,
        validators=[MinValueValidator(0.1), MaxValueValidator(0.2)],
    )
    eval_judge_min_kappa = models.FloatField(
        _("Trust a judge when kappa is above"), default=0.8, validators=SHARE
    )
    eval_judge_min_labels = models.PositiveIntegerField(
        _("Labels needed to trust a judge"), default=100, validators=[MinValueValidator(1)]
    )
    retention_days = models.PositiveIntegerField(
        _("Days to keep the details of a run"),
        default=180,
        validators=[MinValueValidator(1), MaxValueValidator(36500)],
        help_text=_("Figures, the trend and baselines are always kept."),
    )
    language = models.CharField(
        _("Language of notifications"), max_length=8, choices=settings.LANGUAGES, default="de"
    )

    def save(self, *args: Any, **kwargs: Any) -> None:
        self.pk = 1
        super().save(*args, **kwargs)

    @classmethod
    def load(cls) -> "TenantSettings":
        return cls.objects.first() or cls()

    @property
    def thresholds(self) -> dict[str, dict[str, float]]:
        return {
            "recall_at_5": {
                "warning": self.eval_recall_warning_threshold,
                "critical": self.eval_recall_critical_threshold,
            },
            "mrr": {"warning": self.eval_mrr_warning_threshold, "critical": self.eval_mrr_critical_threshold},
        }

    def clean(self) -> None:
        errors = {
            field: _("The critical threshold cannot be above the warning threshold.")
            for field, levels in zip(
                ["eval_recall_critical_threshold", "eval_mrr_critical_threshold"],
                self.thresholds.values(),
                strict=True,
            )
            if levels["critical"] > levels["warning"]
        }
        if undated(self.eval_judge_model) == undated(self.eval_generator_model):
            errors["eval_judge_model"] = _("A model cannot judge its own answers. Choose another one.")
        if errors:
            raise ValidationError(errors)
