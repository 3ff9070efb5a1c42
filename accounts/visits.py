"""AVS-IT enters a tenant: through a link that works once, as an editor, for a limited time."""

from datetime import timedelta

from django.contrib.auth.hashers import make_password
from django.db import transaction
from django.utils import timezone
from django.utils.translation import get_language
from django.utils.translation import gettext as _
from django_tenants.utils import tenant_context

from accounts import audit
from accounts.actors import Actor
from accounts.links import Purpose, issue_link
from accounts.models import User
from accounts.roles import Role
from tenants.context import served_tenants
from tenants.errors import Conflict
from tenants.models import Tenant

VISIT = timedelta(hours=1)
LINK_LIFETIME = timedelta(minutes=5)


def as_visitor(operator: Actor) -> Actor:
    """How an operator appears in a tenant's log. No email address has this form, so no user can."""
    return Actor(f"avs-it:{operator.name}", operator.role)


def require_served(tenant: Tenant) -> None:
    if not served_tenants().filter(pk=tenant.pk).exists():
        raise Conflict(_("This needs an active tenant."))


@transaction.atomic
def open_visit(operator: Actor, tenant: Tenant, reason: str) -> str:
    """The link that starts the visit. An editor can create no user or token that would outlast it."""
    require_served(tenant)
    audit.record(operator, "tenant.enter", tenant.slug, reason=reason)
    visitor = as_visitor(operator)
    with tenant_context(tenant):
        user, _new = User.objects.update_or_create(
            email=visitor.name,
            defaults={
                "role": Role.EDITOR,
                "language": get_language() or "",
                "visit_ends_at": timezone.now() + VISIT,
                # A new random value, which keeps the sessions of earlier visits from coming back to life.
                "password": make_password(None),
            },
        )
        user.links.all().delete()
        audit.record(visitor, "visit.request", reason=reason)
        return issue_link(user, Purpose.SIGN_IN, LINK_LIFETIME)
