"""Users, tokens and the audit log. Each schema has its own; the public one holds AVS-IT's."""

from datetime import timedelta

from django.conf import settings
from django.contrib.auth.base_user import AbstractBaseUser, BaseUserManager
from django.contrib.auth.hashers import UNUSABLE_PASSWORD_PREFIX
from django.core.serializers.json import DjangoJSONEncoder
from django.db import models
from django.db.models.functions import Lower
from django.utils import timezone
from django.utils.translation import gettext_lazy as _

from accounts.roles import Role
from tenants.encryption import EncryptedTextField
from tenants.outbound import validate_url


class UserManager(BaseUserManager["User"]):
    def members(self) -> models.QuerySet["User"]:
        """The site's own users, without visitors from AVS-IT."""
        return self.filter(visit_ends_at=None)

    def get_by_natural_key(self, username: str | None) -> "User":
        return self.members().get(email=User.normalize_username(username))


class User(AbstractBaseUser):
    email = models.EmailField(_("email address"), unique=True, max_length=300)
    role = models.CharField(_("role"), max_length=16, choices=Role, default=Role.VIEWER)
    language = models.CharField(_("language"), max_length=8, choices=settings.LANGUAGES, blank=True)
    # The second factor: the seed of its codes, the last time step used, and hashes of the recovery codes.
    totp_seed = EncryptedTextField(blank=True, editable=False)
    totp_step = models.BigIntegerField(default=0, editable=False)
    recovery_digests = models.JSONField(default=list, blank=True, editable=False)
    # The user's `sub` at the identity provider.
    subject = models.CharField(max_length=255, blank=True, editable=False)
    # Set for someone from AVS-IT who has entered the tenant.
    visit_ends_at = models.DateTimeField(null=True, blank=True, editable=False)

    objects = UserManager()

    USERNAME_FIELD = EMAIL_FIELD = "email"
    # Django's admin asks for this; roles decide what a user may do there.
    is_staff = True

    class Meta:
        ordering = ["email"]
        constraints = [
            models.CheckConstraint(condition=models.Q(email=Lower("email")), name="email_in_lower_case"),
            models.UniqueConstraint(fields=["subject"], condition=~models.Q(subject=""), name="one_subject"),
        ]

    @classmethod
    def normalize_username(cls, username: str | None) -> str:
        return (username or "").strip().lower()

    @property
    def is_active(self) -> bool:  # type: ignore[override]
        return self.visit_ends_at is None or self.visit_ends_at > timezone.now()

    @property
    def has_password(self) -> bool:
        return bool(self.password) and not self.password.startswith(UNUSABLE_PASSWORD_PREFIX)

    @property
    def has_second_factor(self) -> bool:
        return bool(self.totp_seed)

    @property
    def is_invited(self) -> bool:
        """Invited, and not yet able to sign in."""
        return not (self.has_password or self.subject or self.visit_ends_at)


class Link(models.Model):
    """A link that works once. Only the hash of its key is stored."""

    class Purpose(models.TextChoices):
        INVITATION = "invitation"
        RESET = "reset"
        SIGN_IN = "sign-in"

    LIFETIMES = {
        Purpose.INVITATION: timedelta(days=7),
        Purpose.RESET: timedelta(hours=1),
        Purpose.SIGN_IN: timedelta(days=1),
    }

    digest = models.CharField(max_length=64, unique=True)
    user = models.ForeignKey(User, models.CASCADE, related_name="links")
    purpose = models.CharField(max_length=16, choices=Purpose)
    expires_at = models.DateTimeField()


class Attempts(models.Model):
    """How often something was tried in the current window."""

    digest = models.CharField(max_length=64, primary_key=True)
    count = models.IntegerField(default=0)
    ends_at = models.DateTimeField(db_index=True)


class Token(models.Model):
    name = models.CharField(_("name"), max_length=100)
    digest = models.CharField(max_length=64, unique=True, editable=False)
    role = models.CharField(_("role"), max_length=16, choices=Role)
    created_by = models.CharField(max_length=300, editable=False)
    created_at = models.DateTimeField(_("created"), auto_now_add=True)
    expires_at = models.DateTimeField(_("expires"), null=True, blank=True)
    last_used_at = models.DateTimeField(null=True, blank=True, editable=False)

    is_authenticated = True

    class Meta:
        ordering = ["-pk"]

    def __str__(self) -> str:
        return f"{self.name} #{self.pk}"

    @property
    def has_expired(self) -> bool:
        return self.expires_at is not None and self.expires_at <= timezone.now()


class IdentityProvider(models.Model):
    """The tenant's OpenID Connect provider. There is at most one."""

    issuer = models.CharField(_("issuer address"), max_length=500, validators=[validate_url])
    client_id = models.CharField(_("client ID"), max_length=500)
    client_secret = EncryptedTextField(_("client secret"), max_length=2000)
    scopes = models.CharField(_("scopes"), max_length=500, default="openid email profile")
    groups_claim = models.CharField(
        _("claim that lists groups or roles"),
        max_length=200,
        blank=True,
        help_text=_("Leave it empty for groups, roles and realm_access.roles."),
    )
    viewer_groups = models.JSONField(default=list, blank=True)
    editor_groups = models.JSONField(default=list, blank=True)
    admin_groups = models.JSONField(default=list, blank=True)

    class Meta:
        constraints = [models.CheckConstraint(condition=models.Q(id=1), name="one_identity_provider")]


class AuditEntry(models.Model):
    at = models.DateTimeField(_("time"), auto_now_add=True, db_index=True)
    actor = models.CharField(_("who"), max_length=300)
    action = models.CharField(_("action"), max_length=60)
    target = models.TextField(_("target"), blank=True)
    details = models.JSONField(default=dict, encoder=DjangoJSONEncoder)
