"""What AVS-IT does to a tenant, from opening it to deleting it. Each step is in AVS-IT's audit log."""

from collections.abc import Callable, Sequence
from datetime import timedelta

from django.conf import settings
from django.core.exceptions import ValidationError
from django.db import transaction
from django.utils import timezone
from django.utils.translation import gettext as _
from django_tenants.utils import schema_context, tenant_context

from accounts import audit, second_factor
from accounts.actors import SYSTEM, Actor
from accounts.users import Invitation, invite_admin
from accounts.visits import as_visitor, require_served
from tenants.addresses import clean_grant
from tenants.errors import Conflict
from tenants.models import Tenant
from tenants.provisioning import domains_of, provision, set_domains

State = Tenant.State
QUOTAS = ["max_documents", "max_storage_mb", "max_questions", "max_requests_per_minute"]
EDITABLE = ["name", "granted_hosts", *QUOTAS]


def open_tenant(
    operator: Actor,
    tenant: Tenant,
    admin_email: str,
    *,
    domains: Sequence[str] = (),
    language: str = "",
    furnish: Callable[[Actor], object] | None = None,
) -> Invitation:
    """Create a tenant with its domains and first admin, or nothing. `furnish` runs in the new schema."""
    _clean_grants(tenant)
    with provision(tenant, domains):
        invitation = invite_admin(as_visitor(operator), admin_email, language)
        if furnish:
            furnish(as_visitor(operator))
        with schema_context("public"):
            audit.record(operator, "tenant.create", tenant.slug, admin=invitation.user.email)
    return invitation


@transaction.atomic
def change_tenant(operator: Actor, tenant: Tenant, domains: Sequence[str]) -> None:
    """Save the tenant's name, quotas and granted hosts, and give it these domains."""
    _clean_grants(tenant)
    before = Tenant.objects.select_for_update(no_key=True).get(pk=tenant.pk)
    changes = {
        name: getattr(tenant, name) for name in EDITABLE if getattr(tenant, name) != getattr(before, name)
    }
    old_domains = domains_of(tenant)
    tenant.save(update_fields=EDITABLE)
    set_domains(tenant, domains)
    if (new_domains := domains_of(tenant)) != old_domains:
        changes["domains"] = new_domains
    if changes:
        audit.record(operator, "tenant.change", tenant.slug, **changes)


@transaction.atomic
def readmit_admin(operator: Actor, tenant: Tenant, email: str, *, lost_device: bool = False) -> Invitation:
    """Invite an admin to a tenant that has lost its own. Both audit logs show it."""
    require_served(tenant)
    with tenant_context(tenant):
        invitation = invite_admin(as_visitor(operator), email)
        if lost_device:
            second_factor.disable(as_visitor(operator), invitation.user)
    audit.record(operator, "tenant.invite", tenant.slug, admin=invitation.user.email)
    return invitation


def suspend(operator: Actor, tenant: Tenant) -> None:
    """Its requests are refused and its jobs wait. Nothing is lost."""
    _move(operator, tenant, "tenant.suspend", [State.READY], State.SUSPENDED)


def resume(operator: Actor, tenant: Tenant) -> None:
    """Also calls off a deletion."""
    _move(operator, tenant, "tenant.resume", [State.SUSPENDED, State.DELETING], State.READY)


def schedule_deletion(operator: Actor, tenant: Tenant, confirmation: str) -> None:
    if confirmation != tenant.slug:
        raise ValidationError({"confirmation": _("This is not the tenant's short name.")})
    _move(operator, tenant, "tenant.delete", [State.READY, State.SUSPENDED], State.DELETING)


def purge_due() -> None:
    """Drop the tenants whose grace period is over."""
    due = Tenant.objects.filter(state=State.DELETING, delete_at__lte=timezone.now())
    for pk in list(due.values_list("pk", flat=True)):
        with transaction.atomic():
            # Read again under a lock, in case someone resumes it at the last moment.
            if tenant := due.select_for_update().filter(pk=pk).first():
                audit.record(SYSTEM, "tenant.purge", tenant.slug)
                tenant.delete(force_drop=True)


@transaction.atomic
def _move(operator: Actor, tenant: Tenant, action: str, sources: list[State], state: State) -> None:
    grace = timedelta(days=settings.AVS_DELETION_GRACE_DAYS)
    delete_at = timezone.now() + grace if state == State.DELETING else None
    if not Tenant.objects.filter(pk=tenant.pk, state__in=sources).update(state=state, delete_at=delete_at):
        raise Conflict(_("This is not possible in the tenant's present state."))
    tenant.state, tenant.delete_at = state, delete_at
    audit.record(operator, action, tenant.slug)


def _clean_grants(tenant: Tenant) -> None:
    try:
        tenant.granted_hosts = sorted(set(map(clean_grant, tenant.granted_hosts)))
    except ValidationError as error:
        raise ValidationError({"granted_hosts": error.messages}) from None
