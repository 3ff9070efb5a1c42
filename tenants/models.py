"""The public schema: tenants, their domains, their waiting jobs, their usage and their products' state."""

from django.conf import settings
from django.core.validators import MinValueValidator, RegexValidator
from django.db import models
from django.utils.translation import gettext_lazy as _
from django_tenants.models import DomainMixin, TenantMixin


class Tenant(TenantMixin):
    class State(models.TextChoices):
        CREATING = "creating", _("Being created")
        READY = "ready", _("Active")
        SUSPENDED = "suspended", _("Suspended")
        DELETING = "deleting", _("Marked for deletion")

    auto_create_schema = False

    slug = models.CharField(
        _("short name"),
        max_length=40,
        unique=True,
        validators=[
            RegexValidator(
                r"\A[a-z0-9]([a-z0-9-]*[a-z0-9])?\Z",
                _("Use small letters from a to z, digits, and hyphens between them."),
            )
        ],
        help_text=_("The first part of the tenant's address. It cannot be changed later."),
    )
    name = models.CharField(_("name"), max_length=200)
    state = models.CharField(_("state"), max_length=16, choices=State, default=State.CREATING)
    schema_version = models.CharField(max_length=64, blank=True, editable=False)
    granted_hosts = models.JSONField(_("granted hosts"), default=list, blank=True)
    max_documents = models.PositiveIntegerField(_("documents"), default=200_000)
    max_storage_mb = models.PositiveIntegerField(_("storage in MB"), default=10_000)
    max_questions = models.PositiveIntegerField(_("questions"), default=100_000)
    max_requests_per_minute = models.PositiveIntegerField(
        _("requests per minute"), default=60_000, validators=[MinValueValidator(1)]
    )
    created_at = models.DateTimeField(_("created"), auto_now_add=True)
    delete_at = models.DateTimeField(null=True, editable=False)

    objects: models.Manager["Tenant"] = models.Manager()

    class Meta:
        verbose_name = _("tenant")
        verbose_name_plural = _("tenants")

    def __str__(self) -> str:
        return self.name

    def url(self, path: str = "/") -> str:
        return site_url(self.get_primary_domain().domain, path)


class Domain(DomainMixin):
    objects: models.Manager["Domain"] = models.Manager()


class Job(models.Model):
    """Work that a worker still has to finish. The broker only says that there is some."""

    tenant = models.ForeignKey(Tenant, models.CASCADE)
    name = models.CharField(max_length=100)
    args = models.JSONField(default=list)
    queue = models.CharField(max_length=20)
    due_at = models.DateTimeField(db_index=True)
    sent_at = models.DateTimeField(null=True)
    attempts = models.PositiveSmallIntegerField(default=0)


class ProductState(models.Model):
    """A copy of each product's state, so that nothing has to visit every schema."""

    tenant = models.ForeignKey(Tenant, models.CASCADE, related_name="product_states")
    product = models.CharField(max_length=100)
    name = models.CharField(max_length=200)
    alert_level = models.CharField(max_length=16, blank=True)
    recall_at_5 = models.FloatField(null=True)
    mrr = models.FloatField(null=True)
    stale = models.BooleanField(default=False)
    last_run_at = models.DateTimeField(null=True)
    last_failure_at = models.DateTimeField(null=True)
    run_count = models.PositiveIntegerField(default=0)
    failure_count = models.PositiveIntegerField(default=0)
    run_seconds = models.FloatField(default=0)

    class Meta:
        constraints = [models.UniqueConstraint(fields=["tenant", "product"], name="one_state_per_product")]


class Usage(models.Model):
    """What a tenant held when it was last measured."""

    tenant = models.OneToOneField(Tenant, models.CASCADE, primary_key=True)
    documents = models.PositiveBigIntegerField()
    storage_bytes = models.PositiveBigIntegerField()
    questions = models.PositiveBigIntegerField()
    measured_at = models.DateTimeField(auto_now=True)


def site_url(host: str, path: str = "/") -> str:
    port = "" if settings.AVS_PORT in (80, 443) else f":{settings.AVS_PORT}"
    return f"{settings.AVS_SCHEME}://{host}{port}{path}"
